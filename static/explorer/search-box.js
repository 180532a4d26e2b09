// The search box for nodes.

import { counted, fill, h } from "../common/dom.js";

const MAX_MATCHES = 10;

/** A combobox for finding a node. It does no matching of its own: `source.find` does. */
export function searchBox(input, list, explorer, selectNode) {
  const { source, showErrors } = explorer;
  let found = [];
  let activeIndex = 0;
  // The search that is under way.
  let searching = null;

  function draw() {
    const { graph } = explorer;
    const options = found.map(({ node, alias, degree }, index) =>
      h(
        "li",
        { id: `${list.id}-${index}`, role: "option", "aria-selected": String(index === activeIndex), onclick: () => pick(index) },
        h("span", {}, graph.nameOf(node.id), alias && h("span.hint", {}, ` · ${alias}`)),
        h("span.hint.nowrap", {}, counted(degree, "relation")),
      ),
    );
    const none = h("li.hint", { role: "option", "aria-disabled": "true" }, `No ${graph.data.noun} with that name has a relation.`);
    fill(list, found.length ? options : none);
    show(Boolean(input.value.trim()) && document.activeElement === input);
  }

  function show(open) {
    list.hidden = !open;
    input.setAttribute("aria-expanded", String(open));
    if (open && found.length) input.setAttribute("aria-activedescendant", `${list.id}-${activeIndex}`);
    else input.removeAttribute("aria-activedescendant");
  }

  function pick(index) {
    const { node } = found[index];
    [input.value, found] = ["", []];
    draw();
    selectNode(node.id);
  }

  function closeOnError(error) {
    found = [];
    show(false);
    throw error;
  }

  /** One request at a time, and only the answer to what the box now holds is shown. */
  async function search() {
    let asked, matches;
    while (asked !== input.value) {
      asked = input.value;
      matches = asked.trim() ? await source.find(asked).catch(closeOnError) : [];
    }
    [found, activeIndex] = [explorer.graph.rankMatches(matches, MAX_MATCHES), 0];
    draw();
  }

  const update = () => (searching ??= showErrors(search).finally(() => (searching = null)));

  input.addEventListener("input", update);
  input.addEventListener("focus", update);
  input.addEventListener("blur", () => show(false));
  // Otherwise the box would lose the focus, and close, before the click.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  input.addEventListener("keydown", async (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || !(step || event.key === "Enter")) return;
    event.preventDefault();
    // Otherwise Enter would open a match for the first few letters.
    await searching;
    if (!found.length) return;
    if (!step) return pick(activeIndex);
    activeIndex = (activeIndex + step + found.length) % found.length;
    draw();
  });
}
