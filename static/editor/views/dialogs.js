// The editor's one dialog, and the three things that it can hold: a panel, a list to choose from, and a note.

import { fill, h, kbd } from "../../common/dom.js";

const dialog = document.querySelector("#dialog");
// Not on the second half of the double click that opened it.
dialog.addEventListener("mousedown", (event) => event.target === dialog && event.detail < 2 && !dialog.querySelector("textarea") && close());

export const isOpen = () => dialog.open;
export function close() {
  dialog.close();
  // Or Enter would press the button that opened it.
  document.activeElement?.blur();
}

export function panel(title, ...content) {
  const body = h("div.body", { tabindex: 0, role: "group", "aria-label": title }, ...content);
  const heading = h("div.heading", {}, h("h2", { id: "dialog-title" }, title), h("button.small", { onclick: close }, "Close ", kbd("Esc")));
  fill(dialog, heading, body).showModal();
  (body.querySelector("input, textarea") ?? body).focus();
  return body;
}

/** A panel whose content the server renders. */
export async function remote(title, url) {
  const body = panel(title, h("p.hint", {}, "Loading…"));
  const failed = () => fill(body, h("p.problem", {}, "This could not be loaded. Check the connection, and that you are signed in."));
  body.addEventListener("htmx:responseError", failed);
  await htmx.ajax("GET", url, { source: body, target: body }).catch(failed);
  return body;
}

/** `search(query)` gives, or promises, items of {title, note, keys, run}. */
export function choose(title, search, query = "") {
  let items = [];
  let at = 0;
  let asked = 0;
  let answered;
  const list = h("div.choices", { id: "choices", role: "listbox", "aria-label": title });
  const take = (item) => {
    close();
    item.run();
  };
  const show = () => {
    const option = (item, index) =>
      h(
        "div",
        { id: `choice-${index}`, role: "option", "aria-selected": String(index === at), onclick: () => take(item) },
        h(".grow", {}, item.title, " ", h(".hint", {}, item.note)),
        item.keys && kbd(item.keys),
      );
    fill(list, items.map(option));
    input.setAttribute("aria-activedescendant", items.length ? `choice-${at}` : "");
    list.children[at]?.scrollIntoView({ block: "nearest" });
  };
  const refresh = async () => {
    const mine = ++asked;
    const found = await search(input.value.trim());
    if (mine !== asked) return;
    [items, at] = [found, 0];
    show();
  };
  const onkeydown = async (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step && event.key !== "Enter") return;
    event.preventDefault();
    event.stopPropagation();
    await answered;
    if (step) at = Math.max(0, Math.min(items.length - 1, at + step));
    if (step) show();
    else if (items[at] && dialog.open) take(items[at]);
  };
  const combobox = { role: "combobox", "aria-expanded": "true", "aria-controls": "choices", "aria-label": "Search" };
  const input = h("input", { ...combobox, value: query, placeholder: "Type to search", oninput: () => (answered = refresh()), onkeydown });
  panel(title, input, list);
  input.select();
  answered = refresh();
}

/** A search over a fixed list. */
export const among = (items) => (query) =>
  items.filter((item) => query.toLowerCase().split(/\s+/).every((word) => item.title.toLowerCase().includes(word)));

/** However it is closed, what was typed is kept. */
export function write(title, text, save) {
  const onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    event.stopPropagation();
    close();
  };
  const area = h("textarea", { rows: 4, maxlength: 5000, "aria-label": title, onkeydown, oninput: () => save(area.value) }, text);
  panel(title, area, h("div.row", {}, h(".hint.grow", {}, "Shift+Enter starts a new line."), h("button.primary", { onclick: close }, "Done")));
  area.setSelectionRange(text.length, text.length);
}
