// The selected item: its text, its reason, and the models' answers against two traits.

const PLOT = { width: 360, height: 150, left: 36, right: 352, top: 18, bottom: 114, jitter: 14, groups: 5 };

function showDetail(item) {
  if (!item) return byId("detail").replaceChildren(html("p", {}, "No item matches."));
  const filed = [item.benchmark, item.subset !== item.benchmark && item.subset, item.construct && `claims ${item.construct}`];
  const parts = [
    html("h3", {}, item.id),
    html("p", {}, html("small", {}, filed.filter(Boolean).join(" · "))),
    html("p", {}, badge(item.verdict, "words")),
    html("p", {}, item.reason),
    item.likelyAnswer && html("p", {}, `Strong models agree on an answer that the key marks wrong: ${item.likelyAnswer}`),
    item.text && html("blockquote", { tabindex: 0 }, item.text),
    ...answerPlots(item),
  ];
  byId("detail").replaceChildren(...parts.filter(Boolean));
}

function answerPlots(item) {
  const answers = answersTo(item);
  if (!answers) return [html("p", { class: "note" }, "The answers to this item were left out to keep the file small.")];
  const answered = answers.scores.filter((score) => !Number.isNaN(score)).length;
  if (!answered) return [];
  const against = (axis, role) => {
    if (axis < 0) return [];
    const r = correlation(item, axis);
    const title = `Against ${data.axes[axis]}, ${role}${Number.isNaN(r) ? "" : ` (r = ${fixed(r)})`}`;
    return [html("h4", {}, title), answerPlot(answers, axis, title)];
  };
  const key = `Each dot is one of ${thousands(answered)} models. The line joins the mean scores of groups of them, and climbs if the item follows the skill.`;
  return [
    ...against(item.own, item.construct ? "which it claims" : "the main trait"),
    ...against(item.rival, item.verdict === "confounded" ? "its rival" : "the nearest other"),
    html("p", { class: "note" }, key),
  ];
}

function answerPlot({ low, high, scores }, axis, title) {
  const { width, height, left, right, top, bottom, jitter } = PLOT;
  const levels = data.answers.traits[axis];
  const points = scores
    .map((score, m) => ({ m, score, level: levels[m] }))
    .filter(({ score, level }) => !Number.isNaN(score) && level !== null)
    .sort((a, b) => a.level - b.level);
  const [least, most] = [Math.min(...levels), Math.max(...levels)];
  const x = (level) => left + 6 + ((right - left - 12) * (level - least)) / (most - least || 1);
  const y = (score) => bottom + ((top - bottom) * (score - low)) / (high - low);
  const label = (x, y, anchor, text) => svg("text", { x, y, "text-anchor": anchor, fill: "#59636e", "font-size": 11 }, text);
  const dot = ({ m, score, level }) => {
    // Multiples of the golden ratio scatter equal scores evenly, and alike in every plot.
    const cy = y(score) + jitter * (((m * 0.618) % 1) - 0.5);
    const tip = svg("title", {}, `${data.answers.models[m]}: ${+score.toFixed(2)}`);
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
    ...points.map(dot),
    svg("polyline", { points: trend.join(" "), fill: "none", stroke: "#d55e00", "stroke-width": 2.5, "stroke-linejoin": "round" }),
    label(left, height - 10, "start", "← weaker models"),
    label(right, height - 10, "end", "stronger models →"),
  );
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
