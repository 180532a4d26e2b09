import { fill, h } from "../editor/dom.js";
import { count } from "./parts.js";

const MOST = 10;

/** A combobox over the nodes' names and aliases. */
export function searchBox(input, list, network, choose) {
  let found = [];
  let at = 0;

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
    show(Boolean(input.value.trim()));
  }

  function show(open) {
    list.hidden = !open;
    input.setAttribute("aria-expanded", String(open));
    if (open && found.length) input.setAttribute("aria-activedescendant", `${list.id}-${at}`);
    else input.removeAttribute("aria-activedescendant");
  }

  function pick(index) {
    const { node } = found[index];
    input.value = "";
    update();
    choose(node.id);
  }

  function update() {
    [found, at] = [network.search(input.value, MOST), 0];
    draw();
  }

  input.addEventListener("input", update);
  input.addEventListener("focus", update);
  input.addEventListener("blur", () => show(false));
  // Or else the box would lose the focus, and close, before the click.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!found.length || event.isComposing || !(step || event.key === "Enter")) return;
    event.preventDefault();
    if (!step) return pick(at);
    at = (at + step + found.length) % found.length;
    draw();
  });
}
