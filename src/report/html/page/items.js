// The embedded data as columns, and as a list of items.
"use strict";

const data = JSON.parse(byId("data").textContent);

/** Undoes `Packed` in columns.rs: a function from a row to its text, or to its number or NaN. */
function reader(column) {
  if (!column) return () => NaN;
  const { values, codes, numbers, per } = column;
  if (numbers) return (row) => (numbers[row] ?? NaN) / per;
  return codes ? (row) => values[codes[row] ?? 0] : (row) => values[row];
}

/** The columns of the item report, by name and in its order. */
const report = new Map(data.columns.map(([name, column]) => [name, column ? reader(column) : (row) => data.texts[row]]));
const correlations = data.axes.map((name) => report.get(`r_${name}`));
const correlation = (item, axis) => correlations[axis]?.(item.index) ?? NaN;
const field = (item, name) => report.get(name)(item.index);

/** In the order in which they sort, the most pressing first. */
const VERDICTS = {
  confounded: { words: "Confounded", tone: "bad", flagged: true },
  reversed: { words: "Reversed", tone: "part", symbol: "↓", flagged: true },
  undetermined: { words: "Cannot tell", tone: "open" },
  uninformative: { words: "Uninformative", tone: "open", symbol: "–" },
  on_construct: { words: "As claimed", tone: "good" },
  on_trait: { words: "Main trait", tone: "good" },
};

/** Why an item is on the review list. */
const SUSPECTS = {
  wrong_key: "Wrong key?",
  unsolved: "Unsolved",
  misfiled: "Misfiled?",
  duplicate: "Duplicate",
  broken_grader: "Broken grader?",
  block: "Block example",
  confounded: "Confounded",
  reversed: "Reversed",
};

const ownAxis = reader(data.own);
const items = data.texts.map((text, index) => {
  const item = { index, text, own: ownAxis(index) };
  for (const name of ["benchmark", "subset", "group", "construct", "verdict"]) item[name] = field(item, name);
  item.id = field(item, "item");
  // An item that states no construct has claimed nothing.
  if (item.verdict === "on_construct" && !item.construct) item.verdict = "on_trait";
  // An item that is not confounded is shown against the other axis that it is nearest to.
  item.rival = data.axes.indexOf(field(item, "confounded_with"));
  if (item.rival < 0) {
    const strength = (axis) => (axis < 0 || axis === item.own || axis === data.general ? -1 : Math.abs(correlation(item, axis)));
    item.rival = data.axes.reduce((best, _, axis) => (strength(axis) > strength(best) ? axis : best), -1);
  }
  return item;
});
data.review.forEach(([index, suspect, why], place) => Object.assign(items[index], { rank: place + 1, suspect, why }));

const benchmarks = [...new Set(items.map((item) => item.benchmark))].sort();
const axisName = (axis) => (axis === data.general ? "general ability" : data.axes[axis]);
const verdictBadge = ({ verdict }) => badge(VERDICTS[verdict].tone, VERDICTS[verdict].words, VERDICTS[verdict].symbol);

/** Undoes `pack` in answers.rs: the ends of the scale, and the score or NaN of the `k`th model held. Null if left out. */
function answersTo(item) {
  const packed = data.answers.packed[item.index];
  if (!packed) return null;
  const parts = packed.split(" ");
  const digits = parts.pop();
  const digit = (at) => (digits[at] === "!" ? 92 : digits.charCodeAt(at)) - 63;
  const [low = 0, high = 1] = parts.map(Number);
  const binary = (k) => [0, 1, NaN][(digit(Math.floor(k / 3)) >> (2 * (k % 3))) & 3];
  const stepped = (k) => (digit(k) > 60 ? NaN : low + ((high - low) * digit(k)) / 60);
  return { low, high, rounded: parts.length > 0, score: parts.length ? stepped : binary };
}
