import { fill, h } from "../common/dom.js";
import { count } from "./widgets.js";

const MOST = 10;

/** A combobox over the nodes' names. The source says which of them match. */
export function searchBox(input, list, { network, source, attempt }, choose) {
  let found = [];
  let at = 0;
  // The search that is under way.
  let searching = null;

  function draw() {
    const options = found.map(({ node, alias, degree }, index) =>
      h(
        "li",
        { id: `${list.id}-${index}`, role: "option", "aria-selected": String(index === at), onclick: () => pick(index) },
        h("span", {}, network.nameOf(node.id), alias && h("span.hint", {}, ` · ${alias}`)),
        h("span.hint.nowrap", {}, count(degree, "relation")),
      ),
    );
    const none = h("li.hint", { role: "option", "aria-disabled": "true" }, `No ${network.graph.noun} with that name has a relation.`);
    fill(list, found.length ? options : none);
    show(Boolean(input.value.trim()) && document.activeElement === input);
  }

  function show(open) {
    list.hidden = !open;
    input.setAttribute("aria-expanded", String(open));
    if (open && found.length) input.setAttribute("aria-activedescendant", `${list.id}-${at}`);
    else input.removeAttribute("aria-activedescendant");
  }

  function pick(index) {
    const { node } = found[index];
    [input.value, found] = ["", []];
    draw();
    choose(node.id);
  }

  function forget(error) {
    found = [];
    show(false);
    throw error;
  }

  /** One request at a time, and only the answer to what the box now holds is shown. */
  async function search() {
    let asked, matches;
    while (asked !== input.value) {
      asked = input.value;
      matches = asked.trim() ? await source.find(asked).catch(forget) : [];
    }
    [found, at] = [network.best(matches, MOST), 0];
    draw();
  }

  const update = () => (searching ??= attempt(search).finally(() => (searching = null)));

  input.addEventListener("input", update);
  input.addEventListener("focus", update);
  input.addEventListener("blur", () => show(false));
  // Or else the box would lose the focus, and close, before the click.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  input.addEventListener("keydown", async (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || !(step || event.key === "Enter")) return;
    event.preventDefault();
    // Or else Enter would open a match of the first few letters.
    await searching;
    if (!found.length) return;
    if (!step) return pick(at);
    at = (at + step + found.length) % found.length;
    draw();
  });
}
