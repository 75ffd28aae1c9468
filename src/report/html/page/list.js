// Which items the address asks for, and in what order.

const verdictOrder = Object.keys(VERDICTS);
const collator = new Intl.Collator("en", { numeric: true });
const reviewing = () => data.review.length > 0 && address.get("list") !== "all";

/** Items without a figure come last in either direction. */
const byNumber = (get) => (a, b, sign) => Number.isNaN(get(a)) - Number.isNaN(get(b)) || sign * (get(a) - get(b));
const figureColumn = (title, hint, get, kind = "minor") => ({
  title,
  hint,
  kind: `number ${kind}`,
  sign: -1,
  compare: byNumber(get),
  cell: (item) => [fixed(get(item))],
});
const chanceOfFlag = (item) => Math.max(field(item, "p_confounded"), field(item, "p_reversed"));
const rivalsLead = (item) => Math.abs(correlation(item, item.rival)) - correlation(item, item.own) || 0;

/** A name that a line may break after its punctuation, and not inside a word. */
const breakable = (name) => name.split(/(?<=[_./:])/).flatMap((part) => [part, html("wbr", {})]);

function markOf(item) {
  const [, verb, target] = marks.of(item).match(/^([^:]*):?(.*)$/s);
  return verb && html("b", { class: `mark ${verb}` }, target ? `move to ${target}` : verb);
}

/** By the name that the address gives them. */
const COLUMNS = {
  rank: {
    title: "#",
    hint: "Place on the review list",
    kind: "number rank minor",
    sign: 1,
    compare: byNumber((item) => item.rank ?? NaN),
    cell: (item) => [item.rank && thousands(item.rank)],
  },
  item: {
    title: "Item",
    hint: "Sorts by benchmark, then id",
    kind: "",
    sign: 1,
    compare: (a, b, sign) =>
      sign * (a.benchmark === b.benchmark ? collator.compare(a.id, b.id) : collator.compare(a.benchmark, b.benchmark)),
    cell: (item) => [
      html("button", { type: "button", title: item.id }, ...breakable(item.id)),
      html("small", {}, markOf(item), item.text.slice(0, 120) || item.benchmark),
    ],
  },
  verdict: {
    title: "Verdict",
    hint: "Sorts the surest flags first",
    kind: "verdict",
    sign: 1,
    compare: (a, b, sign) =>
      sign *
      (verdictOrder.indexOf(a.verdict) - verdictOrder.indexOf(b.verdict) ||
        chanceOfFlag(b) - chanceOfFlag(a) ||
        rivalsLead(b) - rivalsLead(a)),
    cell: (item) => [verdictBadge(item), item.suspect && item.suspect !== item.verdict && html("small", {}, SUSPECTS[item.suspect])],
  },
  chance: figureColumn("Chance", "The probability that it is confounded or, if higher, reversed", chanceOfFlag, ""),
  own: figureColumn("Own skill", "Correlation with its own skill", (item) => correlation(item, item.own)),
  other: figureColumn("Other skill", "Correlation with its rival, or the nearest other skill", (item) => correlation(item, item.rival)),
  mean: figureColumn("Mean score", "The mean score of the models that answered it", (item) => field(item, "mean")),
  key: figureColumn("Key doubt", "From 0 to 1: how strongly good models dispute its answer key", (item) => field(item, "key_suspicion")),
};

/** The column to sort by and the direction. A leading minus in the address turns the column's own round. */
function order() {
  const asked = address.get("sort").replace(/^-/, "");
  const name = Object.hasOwn(COLUMNS, asked) ? asked : reviewing() ? "rank" : "verdict";
  return { name, sign: COLUMNS[name].sign * (address.get("sort").startsWith("-") ? -1 : 1) };
}

const withinBenchmark = () => benchmarks.length === 1 || address.get("benchmark") !== "";
const verdictWords = Object.fromEntries(verdictOrder.map((name) => [name, VERDICTS[name].words]));

/** The menus. `of` gives the choices that keep an item, and `words` names them where they are fixed. */
const FILTERS = [
  { name: "benchmark", of: (item) => [item.benchmark] },
  { name: "subset", of: (item) => [item.subset], offered: withinBenchmark },
  { name: "block", of: (item) => [item.group], offered: withinBenchmark },
  { name: "suspicion", of: (item) => [item.suspect], words: SUSPECTS, offered: reviewing },
  {
    name: "verdict",
    of: (item) => (VERDICTS[item.verdict].flagged ? ["flagged", item.verdict] : [item.verdict]),
    words: { flagged: "Flagged", ...verdictWords },
  },
  {
    name: "decision",
    of: (item) => [marks.of(item).split(":")[0] || "none"],
    words: { none: "Not marked", keep: "Keep", drop: "Drop", move: "Move" },
  },
];

const sorted = new Map();
let haystacks;

/** The items that match, and for each menu how many each choice would leave, given the other menus. */
function matches() {
  const { name, sign } = order();
  const key = `${reviewing()} ${name} ${sign}`;
  if (!sorted.has(key)) {
    sorted.set(key, items.filter((item) => item.rank || !reviewing()).sort((a, b) => COLUMNS[name].compare(a, b, sign)));
  }
  const words = wordsOf(address.get("search"));
  if (words.length) {
    const texts = [...report.values()].filter((get) => typeof get(0) === "string");
    haystacks ??= items.map((item) => [item.why, ...texts.map((get) => get(item.index))].join(" ").toLowerCase());
  }
  const chosen = FILTERS.map((filter) => address.get(filter.name));
  const counts = FILTERS.map(() => new Map());
  const matching = sorted.get(key).filter((item) => {
    if (!words.every((word) => haystacks[item.index].includes(word))) return false;
    const choices = FILTERS.map((filter) => filter.of(item));
    const fails = choices.map((own, k) => chosen[k] !== "" && !own.includes(chosen[k]));
    const failed = fails.filter(Boolean).length;
    choices.forEach((own, k) => {
      if (failed === Number(fails[k])) own.forEach((choice) => choice && counts[k].set(choice, (counts[k].get(choice) ?? 0) + 1));
    });
    return failed === 0;
  });
  return { matching, counts };
}
