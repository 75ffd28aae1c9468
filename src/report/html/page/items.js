// The embedded data as a list of items, and the helpers that the other scripts share.
"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

/** In the order in which they sort, the most pressing first. */
const VERDICTS = {
  confounded: { words: "Follows another skill", short: "Other skill", tone: "bad", symbol: "✕", flagged: true },
  reversed: { words: "Stronger models do worse", short: "Reversed", tone: "part", symbol: "↓", flagged: true },
  undetermined: { words: "Cannot tell", short: "Cannot tell", tone: "open", symbol: "?" },
  uninformative: { words: "Uninformative", short: "Uninformative", tone: "open", symbol: "–" },
  on_construct: { words: "Measures what it claims", short: "As claimed", tone: "good", symbol: "✓" },
};

const items = data.columns.id.map((id, index) => {
  const { columns } = data;
  const text = (column) => column.values[column.codes[index]];
  const number = (column) => (column?.[index] ?? NaN) / 100;
  const own = columns.own[index];
  // An item that is not confounded is shown against the other axis that it is nearest to.
  let rival = columns.rival[index];
  if (rival < 0) {
    const strength = (axis) => (axis < 0 || axis === own ? -1 : Math.abs(columns.r[axis][index]));
    rival = data.axes.reduce((best, _, axis) => (strength(axis) > strength(best) ? axis : best), -1);
  }
  return {
    index,
    id,
    own,
    rival,
    benchmark: text(columns.benchmark),
    subset: text(columns.subset),
    construct: text(columns.construct),
    verdict: text(columns.verdict),
    reason: text(columns.reason),
    likelyAnswer: text(columns.likely_answer),
    text: data.texts[index],
    mean: number(columns.mean),
    pConfounded: number(columns.p_confounded),
    keySuspicion: number(columns.key_suspicion),
    rOwn: number(columns.r[own]),
    rRival: number(columns.r[rival]),
  };
});

/** An item's correlation with an axis, or NaN. */
const correlation = (item, axis) => (data.columns.r[axis][item.index] ?? NaN) / 100;

/** Undoes `pack` in answers.rs: each model's score or NaN, and the ends of the scale. Null if left out. */
function answersTo(item) {
  const packed = data.answers.packed[item.index];
  if (!packed) return null;
  const parts = packed.split(" ");
  const digits = [...parts.pop().replaceAll("!", "\\")].map((digit) => digit.charCodeAt(0) - 63);
  const [low = 0, high = 1] = parts.map(Number);
  const binary = (m) => [0, 1, NaN][(digits[Math.floor(m / 3)] >> (2 * (m % 3))) & 3];
  const stepped = (m) => (digits[m] > 60 ? NaN : low + ((high - low) * digits[m]) / 60);
  return { low, high, scores: data.answers.models.map((_, m) => (parts.length ? stepped : binary)(m)) };
}

/** Strings among `children` become text, never markup. */
function fill(node, attributes, children) {
  Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, value));
  node.append(...children.filter(Boolean));
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function badge(verdict, length) {
  const { tone, symbol, [length]: words } = VERDICTS[verdict];
  return html("span", { class: `badge ${tone}` }, html("span", { "aria-hidden": true }, `${symbol} `), words);
}

const fixed = (value) => (Number.isNaN(value) ? "–" : value.toFixed(2));
const thousands = (n) => n.toLocaleString("en");
