// The view, kept in the address as #SECTION?name=value, so that it can be shared and survives Back.
"use strict";

const byId = (id) => document.getElementById(id);

const address = (() => {
  const watchers = [];
  let section, view;

  function follow(hash) {
    const [, name, query = ""] = hash.match(/^#?([^?]*)\??(.*)$/s);
    [section, view] = [name, new URLSearchParams(query)];
    watchers.forEach((draw) => draw());
  }

  function write(how) {
    const query = view.toString();
    try {
      history[how](null, "", `#${section}${query && "?"}${query}`);
    } catch {
      // A sandboxed frame has no address to write to, and the view still holds while it is open.
    }
  }

  addEventListener("hashchange", () => follow(location.hash));
  addEventListener("DOMContentLoaded", () => view.toString() && byId(section)?.scrollIntoView());
  // A link changes the names that it has, and leaves the rest of the view as it is.
  addEventListener("click", (event) => {
    const link = event.target.closest?.("a[href^='#']");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const [name, query] = link.getAttribute("href").slice(1).split("?");
    address.set(name, Object.fromEntries(new URLSearchParams(query)), "pushState");
    byId(name).tabIndex = -1;
    byId(name).focus({ preventScroll: true });
    byId(name).scrollIntoView();
  });
  follow(location.hash);

  return {
    get: (name) => view.get(name) ?? "",
    /** An empty value takes its name out of the address. */
    set(place, changes, how = "replaceState") {
      section = place;
      Object.entries(changes).forEach(([name, value]) => (value === "" ? view.delete(name) : view.set(name, value)));
      write(how);
      watchers.forEach((draw) => draw());
    },
    /** Calls `draw` now, and whenever one of `names` changes. */
    watch(names, draw) {
      let drawn;
      const check = () => {
        const state = JSON.stringify(names.map(address.get));
        if (state === drawn) return;
        drawn = state;
        draw();
      };
      watchers.push(check);
      check();
    },
  };
})();

