// The reader's decisions: kept in the browser, and downloaded as a file for --decisions.

const marks = (() => {
  // By the responses, so that an audit with these decisions applied still knows them.
  const store = `mirtle decisions ${data.key ?? location.pathname}`;
  const key = (benchmark, id) => JSON.stringify([benchmark, id]);
  let all = new Map();
  let moved = new Map();
  let saved = true;

  function withStorage(use) {
    try {
      use(localStorage);
    } catch {
      saved = false;
    }
  }

  function load() {
    if (saved) withStorage((storage) => (all = new Map(JSON.parse(storage.getItem(store)))));
    // An item that an earlier round moved is still decided under the benchmark that it came from.
    const here = new Set(all.size ? items.map((item) => key(item.benchmark, item.id)) : []);
    moved = new Map();
    for (const [from, decision] of all) {
      if (here.has(from) || !decision.startsWith("move:")) continue;
      const [benchmark, id] = JSON.parse(from);
      const [renamed, same] = [`${benchmark}/${id}`, id].map((name) => key(decision.slice("move:".length), name));
      moved.set(here.has(renamed) ? renamed : same, from);
    }
  }

  function keyOf(item) {
    item.key ??= key(item.benchmark, item.id);
    return moved.get(item.key) ?? item.key;
  }

  const save = () => withStorage((storage) => storage.setItem(store, JSON.stringify([...all])));
  load();

  return {
    load,
    of: (item) => (all.size && all.get(keyOf(item))) || "",
    size: () => all.size,
    saved: () => saved,
    /** An empty decision clears the mark. */
    set(some, decision) {
      for (const item of some) {
        if (!decision) all.delete(keyOf(item));
        else if (decision !== `move:${item.benchmark}`) all.set(keyOf(item), decision);
      }
      save();
    },
    /** Replaces every mark, and returns those that there were. */
    replace(others) {
      const before = all;
      all = others;
      save();
      return before;
    },
    rows: () => [["benchmark", "item", "decision"], ...[...all].map(([at, decision]) => [...JSON.parse(at), decision])],
  };
})();

/** As in mirtle's own tables, an apostrophe keeps a spreadsheet from running text as a formula. */
function csvCell(value) {
  if (typeof value === "number") return Number.isNaN(value) ? "" : value;
  const guarded = /^'*[=+\-@\t\r]/.test(value) && !/^'*-[\d.]*$/.test(value) ? `'${value}` : value;
  return /[",;\t\r\n]/.test(guarded) ? `"${guarded.replaceAll('"', '""')}"` : guarded;
}

function download(name, rows) {
  const lines = rows.map((cells) => `${cells.map(csvCell).join(",")}\n`);
  const href = URL.createObjectURL(new Blob(lines, { type: "text/csv" }));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
