// Lets the reader choose the item map's axes and benchmark, and pick an item from it.

function setUpMap(figure) {
  const picture = figure.querySelector("svg");
  const layers = picture.querySelector("[data-frame]");
  const [left, right, bottom, top] = layers.dataset.frame.split(" ").map(Number);
  const colours = new Map(data.colours);
  const menu = (names, selected) => Object.assign(html("select", {}, ...names.map((name) => new Option(name))), { selectedIndex: selected });
  const [across, up] = data.map.map((axis) => menu(data.axes, axis));
  const only = menu(["All", ...colours.keys()], 0);
  const labels = [["Across", across], ["Up", up], ["Benchmark", only]].map(([name, select]) => html("label", {}, name, select));
  const controls = html("div", { class: "controls" }, ...labels);
  figure.querySelector(".picture").before(controls);

  function points() {
    const benchmark = data.colours[only.selectedIndex - 1]?.[0];
    const pixel = (r, from, to) => Math.round(from + ((to - from) * (r + 1)) / 2);
    const place = (item) => ({
      item,
      x: pixel(correlation(item, across.selectedIndex), left, right),
      y: pixel(correlation(item, up.selectedIndex), bottom, top),
    });
    return items.filter((item) => !benchmark || item.benchmark === benchmark).map(place).filter(({ x, y }) => !Number.isNaN(x + y));
  }

  controls.addEventListener("change", () => {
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
    showOnly(nearest.item.benchmark);
    selectAndFocus(view.matching.indexOf(nearest.item));
    byId("detail").scrollIntoView({ block: "nearest" });
  });
  figure.querySelector("figcaption p").append(" Click one to read it.");
}

if (data.axes.length > 1) setUpMap(byId("item-map"));
