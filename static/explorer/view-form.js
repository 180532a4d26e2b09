// The Knowledge page's controls that the server applies: attribute filters, and parent concepts to gather by.
// They live in the address's query, as the API takes them. The explorer's own settings live in its fragment.

import { fill, h } from "../common/dom.js";

export class ViewForm {
  /** `findParents(name)` gives a promise of [{concept, name}]. `onChange(view)` is given the new query. */
  constructor(root, { findParents, onChange }) {
    Object.assign(this, { root, onChange, menus: [...root.querySelectorAll("select")], parents: [] });
    const [input, list] = [root.querySelector("input"), root.querySelector("datalist")];
    for (const menu of this.menus) menu.addEventListener("change", () => onChange(this.view()));
    const gather = async () => {
      const name = input.value.trim();
      if (name && (await onChange(this.view([...new Set([...this.parents, name])])))) input.value = "";
    };
    root.addEventListener("submit", (event) => (event.preventDefault(), gather()));
    input.addEventListener("input", async ({ inputType }) => {
      // A choice from the list, and not a key.
      if (!inputType || inputType === "insertReplacementText") return gather();
      const typed = input.value;
      const found = await findParents(typed).catch(() => []);
      const isShared = (name) => found.filter((each) => each.name === name).length > 1;
      const option = ({ concept, name }) =>
        isShared(name) ? h("option", { value: concept }, name) : h("option", { value: name }, concept);
      if (typed === input.value) fill(list, found.map(option));
    });
  }

  view(parents = this.parents) {
    const filters = this.menus.filter((menu) => menu.value).map((menu) => ["attribute", menu.value]);
    return new URLSearchParams([...filters, ...parents.map((name) => ["gather", name])]);
  }

  show(view) {
    const filters = view.getAll("attribute");
    for (const menu of this.menus) menu.value = [...menu.options].find(({ value }) => filters.includes(value))?.value ?? "";
    this.parents = view.getAll("gather");
    const without = (name) => () => this.onChange(this.view(this.parents.filter((each) => each !== name)));
    const chip = (name) =>
      h("button.chip", { type: "button", "aria-label": `Stop gathering by ${name}`, onclick: without(name) }, `${name} ×`);
    fill(this.root.querySelector(".gathered"), this.parents.map(chip));
    this.root.hidden = false;
  }
}
