// Lets the reader choose the item map's axes and benchmark, and pick an item from it.

function setUpMap(figure) {
  const picture = figure.querySelector("svg");
  const layers = picture.querySelector("[data-frame]");
  const [left, right, bottom, top] = layers.dataset.frame.split(" ").map(Number);
  const colours = new Map(data.colours);
  const menu = (names) => html("select", { autocomplete: "off" }, ...names.map((name) => new Option(name, name)));
  const [across, up, only] = [menu(data.axes), menu(data.axes), menu([...colours.keys()])];
  only.prepend(new Option("All", ""));
  const labels = [["Across", across], ["Up", up], ["Benchmark", only]].map(([name, select]) => html("label", {}, name, select));
  labels[2].hidden = colours.size < 2;
  const controls = html("div", { class: "controls" }, ...labels);
  figure.querySelector(".picture").before(controls);

  function points() {
    const benchmark = only.value;
    const pixel = (r, from, to) => Math.round(from + ((to - from) * (r + 1)) / 2);
    const place = (item) => ({
      item,
      x: pixel(correlation(item, across.selectedIndex), left, right),
      y: pixel(correlation(item, up.selectedIndex), bottom, top),
    });
    return items.filter((item) => !benchmark || item.benchmark === benchmark).map(place).filter(({ x, y }) => !Number.isNaN(x + y));
  }

  controls.addEventListener("change", () => address.set("item-map", { across: across.value, up: up.value, only: only.value }));
  address.watch(["across", "up", "only"], () => {
    const choose = (select, name, usual) => (select.value = [...select.options].some(({ value }) => value === address.get(name)) ? address.get(name) : usual);
    choose(across, "across", data.axes[data.map[0]]);
    choose(up, "up", data.axes[data.map[1]]);
    choose(only, "only", "");
    const all = points();
    for (const path of layers.children) {
      const { colour, flagged, shape } = path.dataset;
      const belongs = ({ item }) => colours.get(item.benchmark) === +colour && !VERDICTS[item.verdict].flagged === !+flagged;
      path.setAttribute("d", [...new Set(all.filter(belongs).map(({ x, y }) => `M${x} ${y}${shape}`))].join(""));
    }
    picture.querySelector(".x-title").textContent = `Correlation with ${across.value}`;
    picture.querySelector(".y-title text").textContent = `Correlation with ${up.value}`;
  });

  picture.addEventListener("click", (event) => {
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(picture.getScreenCTM().inverse());
    const distance = ({ x, y }) => Math.hypot(x - at.x, y - at.y);
    const [nearest] = points().filter((point) => distance(point) < 6).sort((a, b) => distance(a) - distance(b));
    if (!nearest) return;
    address.set("items", { ...NO_FILTERS, list: "all", benchmark: nearest.item.benchmark, item: itemName(nearest.item) }, "pushState");
    focusRow();
    rows.querySelector("[aria-current]").scrollIntoView({ block: "center" });
  });
  figure.querySelector("figcaption p").append(" Click one to read it.");
}

if (data.axes.length > 1) setUpMap(byId("item-map"));
