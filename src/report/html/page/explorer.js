// The list of items: searching, filtering, sorting, paging, selecting and downloading.

const PAGE = 15;
const verdictOrder = Object.keys(VERDICTS);
const collator = new Intl.Collator("en", { numeric: true });

/** Items without a figure come last in either direction. */
const numeric = (field) => (a, b, sign) =>
  Number.isNaN(a[field]) - Number.isNaN(b[field]) || sign * (a[field] - b[field]);
const figureColumn = (title, field, hint, kind) => ({
  title,
  hint,
  kind: `number ${kind}`,
  sign: -1,
  compare: numeric(field),
  cell: (item) => [fixed(item[field])],
});
const lead = (item) => Math.abs(item.rRival) - item.rOwn || 0;

const COLUMNS = [
  {
    title: "Item",
    hint: "Sorts by benchmark, then id",
    kind: "",
    sign: 1,
    compare: (a, b, sign) =>
      sign * (a.benchmark === b.benchmark ? collator.compare(a.id, b.id) : collator.compare(a.benchmark, b.benchmark)),
    cell: (item) => [html("button", { type: "button" }, item.id), html("small", {}, item.text.slice(0, 120) || item.benchmark)],
  },
  {
    title: "Verdict",
    hint: "Sorts the surest flags first",
    kind: "verdict",
    sign: 1,
    compare: (a, b, sign) =>
      sign * (verdictOrder.indexOf(a.verdict) - verdictOrder.indexOf(b.verdict) || b.pConfounded - a.pConfounded || lead(b) - lead(a)),
    cell: (item) => [badge(item.verdict, "short")],
  },
  figureColumn("Own skill", "rOwn", "Correlation with the skill that it claims", ""),
  figureColumn("Other skill", "rRival", "Correlation with its rival, or the nearest other skill", "minor"),
  figureColumn("Mean score", "mean", "The mean score of the models that answered it", "minor"),
  figureColumn("Key doubt", "keySuspicion", "From 0 to 1: how strongly good models dispute its answer key", "minor"),
];

const view = { column: COLUMNS[1], sign: 1, sorted: [], matching: [], at: 0 };
const rows = byId("list").tBodies[0];
let haystacks;

function sortBy(column, sign) {
  Object.assign(view, { column, sign, sorted: [...items].sort((a, b) => column.compare(a, b, sign)) });
  COLUMNS.forEach((each) => each.header.removeAttribute("aria-sort"));
  column.header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  filter();
}

function filter() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const [benchmark, verdict] = [byId("benchmark").value, byId("verdict").value];
  if (words.length) {
    haystacks ??= items.map((item) => [item.id, item.benchmark, item.subset, item.text, item.reason].join(" ").toLowerCase());
  }
  view.matching = view.sorted.filter(
    (item) =>
      (!benchmark || item.benchmark === benchmark) &&
      (!verdict || item.verdict === verdict || (verdict === "flagged" && VERDICTS[item.verdict].flagged)) &&
      words.every((word) => haystacks[item.index].includes(word)),
  );
  select(0);
}

/** Selects the match at position `at`, and shows its page. */
function select(at) {
  const total = view.matching.length;
  view.at = Math.max(0, Math.min(at, total - 1));
  const first = view.at - (view.at % PAGE);
  const page = view.matching.slice(first, first + PAGE);
  rows.replaceChildren(...page.map((item, k) => row(item, first + k)));
  byId("count").textContent = total ? `${thousands(first + 1)} to ${thousands(first + page.length)} of ${thousands(total)}` : "No items";
  // Not `disabled`, which would drop the keyboard's focus on reaching the last page.
  byId("previous").setAttribute("aria-disabled", first === 0);
  byId("next").setAttribute("aria-disabled", first + PAGE >= total);
  showDetail(view.matching[view.at]);
}

function row(item, at) {
  const node = html("tr", {}, ...COLUMNS.map((column) => html("td", { class: column.kind }, ...column.cell(item))));
  if (at === view.at) node.setAttribute("aria-current", true);
  // The list is one stop for the Tab key, and the arrows move within it.
  node.querySelector("button").tabIndex = at === view.at ? 0 : -1;
  node.addEventListener("click", () => {
    selectAndFocus(at);
    byId("detail").scrollIntoView({ block: "nearest" });
  });
  return node;
}

function selectAndFocus(at) {
  select(at);
  rows.querySelector("[aria-current] button")?.focus();
}

/** Replaces every filter. */
function showOnly(benchmark) {
  byId("search").value = byId("verdict").value = "";
  byId("benchmark").value = benchmark;
  filter();
}

/** As in mirtle's own tables, an apostrophe keeps a spreadsheet from running text as a formula. */
function csvCell(value) {
  if (typeof value === "number") return Number.isNaN(value) ? "" : value;
  const guarded = /^'*[=+\-@\t\r]/.test(value) && !/^'*-[\d.]*$/.test(value) ? `'${value}` : value;
  return /[",;\t\r\n]/.test(guarded) ? `"${guarded.replaceAll('"', '""')}"` : guarded;
}

function download() {
  const fields = [
    ["item", (item) => item.id],
    ...["benchmark", "subset", "construct", "mean", "verdict"].map((name) => [name, (item) => item[name]]),
    ["confounded_with", (item) => (item.verdict === "confounded" && data.axes[item.rival]) || ""],
    ["p_confounded", (item) => item.pConfounded],
    ["key_suspicion", (item) => item.keySuspicion],
    ...data.axes.map((name, axis) => [`r_${name}`, (item) => correlation(item, axis)]),
    ...["reason", "text"].map((name) => [name, (item) => item[name]]),
  ];
  const table = [fields.map(([name]) => name), ...view.matching.map((item) => fields.map(([, get]) => get(item)))];
  const lines = table.map((cells) => `${cells.map(csvCell).join(",")}\n`);
  const href = URL.createObjectURL(new Blob(lines, { type: "text/csv" }));
  html("a", { href, download: "selected_items.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function setUpFilters() {
  const benchmarks = [...data.columns.benchmark.values].sort(collator.compare);
  benchmarks.forEach((name) => byId("benchmark").add(new Option(name, name)));
  const option = (value, words, test) => new Option(`${words} (${thousands(items.filter(test).length)})`, value);
  byId("verdict").append(
    option("flagged", "Flagged", (item) => VERDICTS[item.verdict].flagged),
    ...verdictOrder.map((name) => option(name, VERDICTS[name].words, (item) => item.verdict === name)),
  );
  ["search", "benchmark", "verdict"].forEach((id) => byId(id).addEventListener("input", filter));
  for (const link of document.querySelectorAll("[data-benchmark]")) {
    link.addEventListener("click", () => showOnly(link.dataset.benchmark));
  }
}

function setUpList() {
  for (const column of COLUMNS) {
    const button = html("button", { type: "button", title: column.hint }, column.title);
    button.addEventListener("click", () => sortBy(column, column === view.column ? -view.sign : column.sign));
    column.header = html("th", { class: column.kind, scope: "col" }, button);
    byId("list").tHead.rows[0].append(column.header);
  }
  rows.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: PAGE, PageUp: -PAGE, End: Infinity, Home: -Infinity }[event.key];
    if (!step) return;
    event.preventDefault();
    selectAndFocus(view.at + step);
  });
  for (const [id, step] of [["previous", -PAGE], ["next", PAGE]]) {
    byId(id).addEventListener("click", () => {
      if (byId(id).getAttribute("aria-disabled") === "false") select(view.at - (view.at % PAGE) + step);
    });
  }
  byId("download").addEventListener("click", download);
  byId("cuts").hidden = !data.notes.length;
  byId("cuts").textContent = `This suite is large. ${data.notes.join(" ")} Search and download cover what is in this page; the item_report table has every item in full.`;
}

setUpFilters();
setUpList();
sortBy(view.column, view.sign);
