// Looking up one model, and comparing it with another.

const { names: modelNames } = data.models;
const modelLevels = data.models.levels.map(({ level, se }) => ({ level: reader(level), se: reader(se) }));
const strength = modelLevels[data.general ?? 0].level;
const ablestFirst = modelNames.map((_, m) => m).sort((a, b) => strength(b) - strength(a));

const withInterval = (value, low, high, format) => [
  format(value),
  Number.isFinite(low) && html("small", { class: "interval" }, ` (${format(low)} to ${format(high)})`),
];
const threeDigits = (value) => fixed(value, 3);

function scoreTable(m) {
  const all = data.models.benchmarks;
  const of = (benchmark, column) => reader(benchmark[column])(m);
  const rank = (benchmark, column) => fixed(of(benchmark, column), 0);
  const unexpected = (b) => badge("part", of(b, "score") < of(b, "expected") ? "Far below" : "Far above", "!");
  const columns = [
    ["score", "Score (95%)", (b) => withInterval(of(b, "score"), of(b, "low"), of(b, "high"), threeDigits)],
    ["rank", "Rank", (b) => rank(b, "rank")],
    ["purifiedRank", "Purified rank", (b) => `${rank(b, "purifiedRank")}${b.doubt && " *"}`],
    ["balanced", "Balanced score (rank)", (b) => (b.balanced ? `${threeDigits(of(b, "balanced"))} (${rank(b, "balancedRank")})` : "–")],
    ["expected", "Expected score", (b) => [b.odd.includes(m) && unexpected(b), ` ${fixed(of(b, "expected"))}`]],
  ].filter(([name]) => all.some((benchmark) => benchmark[name]));
  const doubts = all.filter((b) => b.doubt).map((b) => html("p", { class: "note" }, `On ${b.name}, ${b.doubt}.`));
  const why = html("details", { class: "cases" }, html("summary", {}, "* Why a purified rank is missing or doubtful"), ...doubts);
  const headings = [["Benchmark"], ...columns.map(([, title]) => [title, "number"])];
  const lines = all.map((b) => [b.name, ...columns.map(([, , cell]) => cell(b))]);
  return html("div", { id: "scores" }, table(`Scores, ranked among ${count(modelNames.length, "model")}`, headings, lines), doubts.length > 0 && why);
}

function levelTable(m) {
  const line = ({ level, se }, axis) => [
    axisName(axis),
    withInterval(level(m), level(m) - 1.96 * se(m), level(m) + 1.96 * se(m), fixed),
    thousands(1 + ablestFirst.filter((other) => level(other) > level(m)).length),
  ];
  return table("Levels, in standard deviations", [["Skill"], ["Level (95%)", "number"], ["Rank", "number"]], modelLevels.map(line));
}

function profile(m) {
  const odd = data.models.unexpected.filter(([name]) => name === modelNames[m]);
  return [
    html("h3", {}, modelNames[m]),
    ...odd.map(([, detail]) => html("p", { class: "alert" }, detail)),
    html("div", { class: "profile" }, scoreTable(m), levelTable(m)),
  ];
}

function comparison(model, baseline) {
  const [own, other] = [modelNames[model], modelNames[baseline]];
  const found = differences(model, baseline);
  if (!found) {
    const command = html("code", {}, `mirtle versus --baseline ${other}`);
    return [html("p", { class: "alert" }, "The page has no room for all the answers of these two. ", command, " compares them."), ...profile(baseline)];
  }
  const [whole] = found.gaps;
  if (!whole.n) return [html("p", { class: "alert" }, "No item was answered by both.")];
  const status = ({ real, value }) => (!real ? badge("open", "Unresolved") : value > 0 ? badge("good", "Better") : badge("bad", "Worse"));
  const standing = !whole.real ? "cannot be told from" : whole.value > 0 ? "is better than" : "is worse than";
  const columns = [["Benchmark"], ["Items", "number minor"], ["First", "number minor"], ["Second", "number minor"], ["Difference (95%)", "number"], ["The first is"]];
  const line = (one) => [one.name, thousands(one.n), threeDigits(one.own), threeDigits(one.other), withInterval(one.value, one.low, one.high, signed), status(one)];
  const caveats = [
    "Better and worse allow for the number of benchmarks. Unresolved does not mean equal: any gap inside the interval is possible.",
    data.clusters && "Items are clustered as in the audit.",
    found.rounded && "The page rounds each answer to a sixtieth of its scale; mirtle versus does not.",
  ];
  return [
    html("h3", {}, `${own} ${standing} ${other}${found.gaps.length > 1 ? " overall" : ""}`),
    table("The first model's score less the second's, on the items that both answered", columns, found.gaps.map(line)),
    html("p", { class: "note" }, caveats.filter(Boolean).join(" ")),
  ];
}

const [chosenModel, chosenBaseline] = ["model", "against"].map((name) => modelSearch("models", name, () => ablestFirst.map((m) => modelNames[m])));
address.watch(["model", "against"], () => {
  const [model, baseline] = [chosenModel(), chosenBaseline()].map((name) => modelNames.indexOf(name));
  show("comparison", ...(model >= 0 && baseline >= 0 && model !== baseline ? comparison(model, baseline) : []));
  show("profile", ...(Math.max(model, baseline) >= 0 ? profile(model >= 0 ? model : baseline) : []));
});
for (const link of document.querySelectorAll("a[data-model]")) {
  link.href = `#models?${new URLSearchParams({ model: link.dataset.model, against: "" })}`;
}
