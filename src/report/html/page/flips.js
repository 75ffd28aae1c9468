// The pairs of models that swap places between variants: a list, and a look-up of any pair.

const compared = JSON.parse(byId("data").textContent);
const MOST_FLIPS_SHOWN = 15;
const flipsOn = () => compared.find(({ name }) => name === address.get("flips")) ?? compared[0];
const [firstModel, secondModel] = ["model", "against"].map((name) => modelSearch("flips", name, () => flipsOn().models));
const leadsOf = ({ scores }, a, b) => scores.map((under) => under[a] - under[b]);
const flipBadge = (sure) => (sure ? badge("bad", "Beyond noise") : badge("open", "Within noise"));

function onePair(on, a, b) {
  const leads = leadsOf(on, a, b);
  const flip = on.flips.find((pair) => pair.slice(0, 2).includes(a) && pair.slice(0, 2).includes(b));
  const swaps = flip || (leads.some((lead) => lead > 0) && leads.some((lead) => lead < 0));
  const line = (variant, v) => [variant, fixed(on.scores[v][a], 3), fixed(on.scores[v][b], 3), signed(leads[v])];
  return [
    html("h3", {}, `${on.models[a]} and ${on.models[b]} ${swaps ? "swap" : "never swap"} places `, flip && flipBadge(flip[2])),
    table("Their scores under each variant", [["Variant"], ["First", "number"], ["Second", "number"], ["Difference", "number"]], on.variants.map(line)),
  ];
}

function manyPairs(on, model, most) {
  const own = on.flips.filter((pair) => model < 0 || pair.slice(0, 2).includes(model));
  const line = ([x, y, sure]) => {
    const [a, b] = y === model ? [y, x] : [x, y];
    const leads = leadsOf(on, a, b);
    const under = (lead) => [signed(lead), html("small", {}, ` ${on.variants[leads.indexOf(lead)]}`)];
    const href = `#flips?${new URLSearchParams({ model: on.models[a], against: on.models[b] })}`;
    return [html("a", { href }, `${on.models[a]} and ${on.models[b]}`), under(Math.max(...leads)), under(Math.min(...leads)), flipBadge(sure)];
  };
  const more = html("button", { type: "button", id: "more-flips" }, "Show more");
  more.addEventListener("click", () => {
    show("pairs", ...manyPairs(on, model, 4 * most));
    byId("more-flips")?.focus({ preventScroll: true });
  });
  const caption = `${count(own.length, "pair")} that swap${own.length === 1 ? "s" : ""}, ${thousands(own.filter((pair) => pair[2]).length)} beyond noise`;
  const columns = [["Models"], ["The first at its best"], ["At its worst"], ["The swap is"]];
  return [
    own.length ? table(caption, columns, own.slice(0, most).map(line)) : html("p", {}, "No pair swaps."),
    own.length > most && more,
    on.flipped > on.flips.length && html("p", { class: "note" }, `The page holds ${thousands(on.flips.length)} of the ${thousands(on.flipped)} pairs that swap. The pipeline_pairs table has them all.`),
  ];
}

address.watch(["flips", "model", "against"], () => {
  const on = flipsOn();
  const [a, b] = [firstModel(), secondModel()].map((name) => on.models.indexOf(name));
  show("pairs", ...(a >= 0 && b >= 0 && a !== b ? onePair(on, a, b) : manyPairs(on, Math.max(a, b), MOST_FLIPS_SHOWN)));
});
