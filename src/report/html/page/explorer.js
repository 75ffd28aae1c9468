// The list of items on the page: its menus and pages, and opening, picking and marking items.

const PAGE = 15;
const rows = byId("list").tBodies[0];
const detail = byId("detail");
const narrow = matchMedia("screen and (max-width: 1000px)");
/** `at` is the open item's place among those `matching`, and `anchor` is where a range of picks starts. */
const view = { matching: [], at: 0, anchor: 0, picked: new Set(), cleared: null };
const NO_FILTERS = Object.fromEntries(["search", "item", ...FILTERS.map(({ name }) => name)].map((name) => [name, ""]));
const itemName = (item) => `${item.benchmark}::${item.id}`;

function drawMenus(counts) {
  byId("which").value = reviewing() ? "" : "all";
  if (byId("search").value !== address.get("search")) byId("search").value = address.get("search");
  const said = FILTERS.map(({ name, words, offered }, k) => {
    const chosen = address.get(name);
    const present = new Set([...counts[k].keys(), chosen].filter(Boolean));
    const place = (choice) => Object.keys(words).indexOf(choice);
    const choices = [...present].sort(words ? (a, b) => place(a) - place(b) : collator.compare);
    const option = (choice) => new Option(`${words?.[choice] ?? choice} (${thousands(counts[k].get(choice) ?? 0)})`, choice);
    show(name, new Option("All", ""), ...choices.map(option));
    byId(name).value = chosen;
    byId(name).parentNode.hidden = !chosen && (choices.length < 2 || offered?.() === false);
    return chosen && `${name}: ${words?.[chosen] ?? chosen}`;
  });
  const { name, sign } = order();
  Object.values(COLUMNS).forEach((column) => column.header.removeAttribute("aria-sort"));
  COLUMNS[name].header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const search = address.get("search") && `search: ${address.get("search")}`;
  const parts = [reviewing() ? "The review list" : "All items", ...said, search, `sorted by ${name}`];
  byId("filters").textContent = `${parts.filter(Boolean).join("; ")}.`;
}

/** Picks never outlast the list that they were made in, so that no unseen item is marked. */
function refilter() {
  const { matching, counts } = matches();
  view.matching = matching;
  view.picked = new Set(view.picked.size ? matching.filter((item) => view.picked.has(item)) : []);
  drawMenus(counts);
}

function drawList() {
  const { matching, at } = view;
  const first = at - (at % PAGE);
  const page = matching.slice(first, first + PAGE);
  const focused = rows.contains(document.activeElement) && !detail.contains(document.activeElement);
  byId("beside").append(detail);
  rows.replaceChildren(...page.map((item, k) => row(item, first + k)));
  if (narrow.matches && page.length) {
    const colspan = Object.values(COLUMNS).filter((column) => column.header.offsetWidth).length + 1;
    rows.children[at - first].after(html("tr", { class: "opened" }, html("td", { colspan }, detail)));
  }
  if (focused) focusRow();
  const range = `${thousands(first + 1)} to ${thousands(first + page.length)} of ${thousands(matching.length)}`;
  byId("count").textContent = page.length ? range : "No items";
  // Not `disabled`, which would drop the keyboard's focus on reaching the last page.
  byId("previous").setAttribute("aria-disabled", first === 0);
  byId("next").setAttribute("aria-disabled", first + PAGE >= matching.length);
  showDetail(matching[at]);
  drawMarking();
}

function drawMarking() {
  const { matching, picked, at } = view;
  byId("target").textContent = picked.size ? `Mark ${count(picked.size, "picked item")}` : "Mark the open item";
  byId("pick-all").checked = picked.size > 0 && picked.size === matching.length;
  byId("pick-all").indeterminate = picked.size > 0 && picked.size < matching.length;
  byId("download").textContent = picked.size ? `Download the ${thousands(picked.size)} picked` : "Download this list";
  const likely = !picked.size && matching[at] && field(matching[at], "belongs_with");
  if (likely) byId("destination").value = likely;
  byId("save").textContent = `Download ${count(marks.size(), "decision")}`;
  byId("save").setAttribute("aria-disabled", marks.size() === 0);
  byId("forget").textContent = view.cleared ? "Restore the marks" : "Clear all marks";
  byId("forget").hidden = !marks.size() && !view.cleared;
  byId("unsaved").hidden = marks.saved();
}

function row(item, at) {
  const box = html("input", { type: "checkbox", tabindex: -1, "aria-label": `Pick ${item.id}` });
  box.checked = view.picked.has(item);
  const cells = Object.values(COLUMNS).map((column) => html("td", { class: column.kind }, ...column.cell(item)));
  const node = html("tr", {}, html("td", { class: "pick" }, box), ...cells);
  if (at === view.at) node.setAttribute("aria-current", true);
  // The list is one stop for the Tab key, and the arrows move within it.
  node.querySelector("button").tabIndex = at === view.at ? 0 : -1;
  node.addEventListener("click", (event) => {
    if (event.shiftKey) pickRange(at);
    else if (event.ctrlKey || event.metaKey || event.target.closest(".pick")) toggle(at);
    else view.anchor = at;
    openItem(at);
    focusRow();
    if (narrow.matches) rows.querySelector("[aria-current]").scrollIntoView({ block: "nearest" });
  });
  return node;
}

const focusRow = () => rows.querySelector("[aria-current] button")?.focus({ preventScroll: true });
const within = (at) => Math.max(0, Math.min(at, view.matching.length - 1));

function openItem(at) {
  view.at = within(at);
  const name = view.at ? itemName(view.matching[view.at]) : "";
  if (name === address.get("item")) drawList();
  else address.set("items", { item: name });
}

function toggle(at) {
  view.anchor = at;
  if (!view.picked.delete(view.matching[at])) view.picked.add(view.matching[at]);
}

function pickRange(at) {
  view.matching.slice(Math.min(at, view.anchor), Math.max(at, view.anchor) + 1).forEach((item) => view.picked.add(item));
}

/** Marks the picked items, or else the open one and opens the next. */
function mark(verb) {
  const current = view.matching[view.at];
  if (!current) return;
  const destination = byId("destination");
  const some = view.picked.size ? [...view.picked] : [current];
  if (verb === "move" && some.every((item) => [item.benchmark, ""].includes(destination.value))) {
    byId("target").textContent = "Choose another benchmark";
    return destination.focus();
  }
  marks.set(some, verb === "move" ? `move:${destination.value}` : verb);
  const advance = verb !== "" && !view.picked.size;
  Object.assign(view, { picked: new Set(), cleared: null });
  refilter();
  const still = view.matching.indexOf(current);
  view.anchor = within(still < 0 ? view.at : still + advance);
  openItem(view.anchor);
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || detail.contains(event.target)) return;
  const step = { ArrowDown: 1, ArrowUp: -1, PageDown: PAGE, PageUp: -PAGE, End: Infinity, Home: -Infinity }[event.key];
  const verb = { k: "keep", d: "drop", m: "move", u: "" }[event.key.toLowerCase()];
  if (step) {
    if (event.shiftKey) pickRange(within(view.at + step));
    else view.anchor = within(view.at + step);
    openItem(view.at + step);
  } else if (event.key === " ") {
    toggle(view.at);
    drawList();
  } else if (verb !== undefined) mark(verb);
  else return;
  event.preventDefault();
  (rows.querySelector(".opened") ?? byId("beside")).scrollIntoView({ block: "nearest" });
  rows.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
}

function setUpList() {
  for (const [name, column] of Object.entries(COLUMNS)) {
    const button = html("button", { type: "button", title: column.hint }, column.title);
    const turned = () => order().name === name && order().sign === column.sign;
    button.addEventListener("click", () => address.set("items", { sort: turned() ? `-${name}` : name, item: "" }));
    column.header = html("th", { class: column.kind, scope: "col" }, button);
    byId("list").tHead.rows[0].append(column.header);
  }
  rows.addEventListener("keydown", onKey);
  // Space would otherwise also click the button that has the focus when it is let go.
  rows.addEventListener("keyup", (event) => event.key === " " && event.preventDefault());
  rows.addEventListener("mousedown", (event) => event.shiftKey && event.preventDefault());
  narrow.addEventListener("change", drawList);
  onClick("previous", () => openItem(view.at - (view.at % PAGE) - PAGE));
  onClick("next", () => openItem(view.at - (view.at % PAGE) + PAGE));
  onClick("pick-all", () => {
    view.picked = new Set(view.picked.size ? [] : view.matching);
    drawList();
  });
  onClick("download", () => {
    const some = view.matching.filter((item) => !view.picked.size || view.picked.has(item));
    const line = (item) => [...report.values()].map((get) => get(item.index));
    download("selected_items.csv", [[...report.keys()], ...some.map(line)]);
  });
}

function setUpMarking() {
  benchmarks.forEach((name) => byId("destination").add(new Option(name, name)));
  byId("moving").hidden = benchmarks.length < 2;
  ["keep", "drop", "move"].forEach((verb) => onClick(verb, () => mark(verb)));
  onClick("unmark", () => mark(""));
  onClick("save", () => download("decisions.csv", marks.rows()));
  const redraw = () => {
    refilter();
    openItem(view.at);
  };
  onClick("forget", () => {
    const before = marks.replace(view.cleared ?? new Map());
    view.cleared = view.cleared ? null : before;
    redraw();
  });
  // Another tab has the same report open.
  addEventListener("storage", () => {
    marks.load();
    redraw();
  });
}

function setUpFilters() {
  const set = (changes) => address.set("items", { ...changes, item: "" });
  byId("which").addEventListener("change", () => set({ list: byId("which").value, suspicion: "", sort: "" }));
  byId("search").addEventListener("input", () => set({ search: byId("search").value }));
  for (const { name } of FILTERS) {
    const narrower = name === "benchmark" ? { subset: "", block: "" } : {};
    byId(name).addEventListener("change", () => set({ ...narrower, [name]: byId(name).value }));
  }
  for (const link of document.querySelectorAll("a[data-benchmark]")) {
    link.href = `#items?${new URLSearchParams({ ...NO_FILTERS, list: "all", sort: "", ...link.dataset })}`;
  }
  byId("cuts").hidden = !data.notes.length;
  byId("cuts").textContent = `This suite is large. ${data.notes.join(" ")} The tables beside this report have everything in full.`;
}

function onClick(id, act) {
  byId(id).addEventListener("click", () => byId(id).getAttribute("aria-disabled") !== "true" && act());
}

setUpList();
setUpMarking();
setUpFilters();
const VIEW_NAMES = ["list", "sort", "search", ...FILTERS.map(({ name }) => name)];
address.watch(VIEW_NAMES, refilter);
address.watch([...VIEW_NAMES, "item"], () => {
  const name = address.get("item");
  view.at = name ? Math.max(0, view.matching.findIndex((item) => itemName(item) === name)) : 0;
  if (!view.picked.size) view.anchor = view.at;
  drawList();
});
