// The open item: its text, its reason, and the models' answers against two traits.

const PLOT = { width: 360, height: 150, left: 36, right: 352, top: 18, bottom: 114, jitter: 14, groups: 5, dots: 500 };

function showDetail(item) {
  if (!item) return detail.replaceChildren(html("p", {}, reviewing() ? "No item on the review list matches." : "No item matches."));
  const filed = [benchmarks.length > 1 && item.benchmark, item.subset !== item.benchmark && item.subset, item.group, item.construct && `claims ${item.construct}`];
  const [reason, likely] = [field(item, "reason"), field(item, "likely_answer")];
  const parts = [
    html("h3", {}, item.id),
    html("p", {}, html("small", {}, filed.filter(Boolean).join(" · "))),
    html("p", {}, verdictBadge(item), " ", markOf(item)),
    item.why && html("p", {}, item.why, " ", restOfBlock(item)),
    !item.why?.includes(reason) && html("p", {}, reason),
    likely && item.suspect !== "wrong_key" && html("p", {}, `Strong models agree on an answer that the key marks wrong: ${likely}`),
    item.text && html("blockquote", { tabindex: 0 }, item.text),
    ...answerPlots(item),
  ];
  detail.replaceChildren(...parts.filter(Boolean));
}

/** A link from an example on the review list to all the items that it stands for. */
function restOfBlock(item) {
  const { benchmark, subset, group: block } = item;
  const wider = { benchmark: { verdict: "flagged" }, subset: { subset, verdict: "flagged" }, group: { block } };
  const filters = ["block", "broken_grader"].includes(item.suspect) ? { block } : wider[field(item, "scope")];
  const query = new URLSearchParams({ ...NO_FILTERS, list: "all", sort: "", benchmark, ...filters });
  return filters && html("a", { href: `#items?${query}` }, "See them all");
}

function answerPlots(item) {
  const answers = answersTo(item);
  if (!answers) return [html("p", { class: "note" }, "The answers to this item were left out to keep the file small.")];
  const all = data.answers.models.map((m, k) => ({ m, score: answers.score(k) })).filter(({ score }) => !Number.isNaN(score));
  if (!all.length) return [];
  const against = (axis, role) => {
    if (axis < 0) return [];
    const r = correlation(item, axis);
    const title = `By ${axisName(axis)}, ${role}${Number.isNaN(r) ? "" : ` (r = ${fixed(r)})`}`;
    return [html("h4", {}, title), answerPlot(answers, all, axis, title)];
  };
  const dots = all.length > PLOT.dots ? `Of ${count(all.length, "model")}, up to ${PLOT.dots / 2} with low scores and as many with high ones are drawn` : `Each dot is one of ${count(all.length, "model")}`;
  const key = `${dots}. The line joins the mean scores of groups of them, and climbs if the item follows the skill.`;
  const rival = correlation(item, item.rival) < 0 ? "which it runs against" : "which it follows";
  return [
    ...against(item.own, item.construct ? "which it claims" : "the main trait"),
    ...against(item.rival, item.verdict === "confounded" ? rival : "the nearest other"),
    html("p", { class: "note" }, key),
  ];
}

function answerPlot({ low, high }, all, axis, title) {
  const { width, height, left, right, top, bottom, jitter } = PLOT;
  const level = reader(data.models.levels[axis].level);
  const points = all.map((one) => ({ ...one, level: level(one.m) })).sort((a, b) => a.level - b.level);
  const [least, most] = [points[0].level, points.at(-1).level];
  const x = (level) => left + 6 + ((right - left - 12) * (level - least)) / (most - least || 1);
  const y = (score) => bottom + ((top - bottom) * (score - low)) / (high - low);
  const label = (x, y, anchor, text) => svg("text", { x, y, "text-anchor": anchor, fill: "#59636e", "font-size": 12 }, text);
  const dot = ({ m, score, level }) => {
    // Multiples of the golden ratio scatter equal scores evenly, and alike in every plot.
    const cy = y(score) + jitter * (((m * 0.618) % 1) - 0.5);
    const tip = svg("title", {}, `${data.models.names[m]}: ${+score.toFixed(2)}`);
    return svg("circle", { cx: x(level), cy, r: 3, fill: "#0072b2", "fill-opacity": 0.45 }, tip);
  };
  const trend = groupMeans(points).map(({ level, score }) => `${x(level)},${y(score)}`);
  return svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title },
    ...[low, high].flatMap((score) => [
      svg("path", { d: `M${left} ${y(score)}H${right}`, stroke: "#dfe3e8" }),
      label(left - 6, y(score) + 4, "end", `${score}`),
    ]),
    label(0, (top + bottom) / 2 + 4, "start", "score"),
    ...sample(points, (low + high) / 2).map(dot),
    svg("polyline", { points: trend.join(" "), fill: "none", stroke: "#d55e00", "stroke-width": 2.5, "stroke-linejoin": "round" }),
    label(left, height - 10, "start", "← weaker models"),
    label(right, height - 10, "end", "stronger models →"),
  );
}

/** Thins the scores on each side of `middle` apart, so that a rare one is not lost. */
function sample(points, middle) {
  if (points.length <= PLOT.dots) return points;
  const sides = [points.filter(({ score }) => score < middle), points.filter(({ score }) => score >= middle)];
  return sides.flatMap((side) => side.filter((_, k) => k % Math.ceil((2 * side.length) / PLOT.dots) === 0));
}

/** The mean level and score of equal runs of `points`, each of at least four. */
function groupMeans(points) {
  const groups = Math.min(PLOT.groups, Math.floor(points.length / 4));
  return Array.from({ length: groups }, (_, k) => {
    const group = points.slice((k * points.length) / groups, ((k + 1) * points.length) / groups);
    const mean = (field) => group.reduce((sum, point) => sum + point[field], 0) / group.length;
    return { level: mean("level"), score: mean("score") };
  });
}
