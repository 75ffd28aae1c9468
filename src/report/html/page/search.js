// A box that finds a model by any words of its name.

const MOST_SUGGESTED = 6;

/** Ties the box `name` to the address, and returns a function that gives the name it has found, if any. */
function modelSearch(section, name, allNames) {
  const box = byId(name);
  const matching = () => {
    const [typed, names] = [address.get(name), allNames()];
    const words = wordsOf(typed);
    return names.includes(typed) ? [typed] : names.filter((one) => words.every((word) => one.toLowerCase().includes(word)));
  };
  const suggestion = (model) => {
    const button = html("button", { type: "button" }, model);
    button.addEventListener("click", () => {
      address.set(section, { [name]: model });
      box.focus();
    });
    return button;
  };
  box.addEventListener("input", () => address.set(section, { [name]: box.value }));
  return () => {
    const [typed, found] = [address.get(name), matching()];
    if (box.value !== typed) box.value = typed;
    const chosen = typed && found.length === 1 ? found[0] : undefined;
    const rest = found.length - MOST_SUGGESTED;
    const remark = !found.length ? "No model has these words in its name." : rest > 0 && `and ${thousands(rest)} more: type to narrow them`;
    const offered = chosen ? [] : found.slice(0, MOST_SUGGESTED);
    show(`${name}-matches`, ...offered.map(suggestion), remark && html("small", {}, remark));
    return chosen;
  };
}
