// What every report does: build elements, switch between figures, and unfold for printing.

/** Strings among `children` become text, never markup. */
function fill(node, attributes, children) {
  Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, value));
  node.append(...children.filter(Boolean));
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const show = (id, ...children) => byId(id).replaceChildren(...children.filter(Boolean));

const SYMBOLS = { bad: "✕", part: "◐", open: "?", good: "✓" };
const badge = (tone, words, symbol = SYMBOLS[tone]) =>
  html("span", { class: `badge ${tone}` }, html("span", { "aria-hidden": true }, `${symbol} `), words);

/** `columns` are [heading, class] pairs, and each row starts with its own heading. */
function table(caption, columns, rows) {
  const kind = (k) => ({ class: columns[k][1] ?? "" });
  const head = html("tr", {}, ...columns.map(([title], k) => html("th", { scope: "col", ...kind(k) }, title)));
  const cell = (content, k) => html(k ? "td" : "th", k ? kind(k) : { scope: "row" }, ...[content].flat());
  const body = html("tbody", {}, ...rows.map((cells) => html("tr", {}, ...cells.map(cell))));
  const whole = html("table", {}, html("caption", {}, caption), html("thead", {}, head), body);
  return html("div", { class: "scroll", tabindex: 0, role: "group", "aria-label": caption }, whole);
}

const fixed = (value, digits = 2) => (Number.isFinite(value) ? value.toFixed(digits) : "–");
const signed = (value) => (value > 0 ? "+" : "") + fixed(value, 3);
const thousands = (n) => n.toLocaleString("en");
const count = (n, noun) => `${thousands(n)} ${noun}${n === 1 ? "" : "s"}`;
const wordsOf = (text) => text.toLowerCase().split(/\s+/).filter(Boolean);

for (const menu of document.querySelectorAll("select[data-gallery]")) {
  const holder = menu.closest("figure, section");
  const choices = [...menu.options].map((option) => option.value);
  menu.addEventListener("change", () => address.set(holder.id, { [holder.id]: menu.selectedIndex ? menu.value : "" }));
  address.watch([holder.id], () => {
    menu.selectedIndex = Math.max(0, choices.indexOf(address.get(holder.id)));
    holder.querySelectorAll(".picture").forEach((picture, k) => (picture.hidden = k !== menu.selectedIndex));
  });
}

addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details.more:not([open])");
  folded.forEach((part) => (part.open = true));
  addEventListener("afterprint", () => folded.forEach((part) => (part.open = false)), { once: true });
});
