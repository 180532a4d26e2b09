// The editor's one dialog, and the three things that it can hold: a panel, a list to choose from, and a note.

import { fill, h, kbd } from "../../common/dom.js";

const dialog = document.querySelector("#dialog");
// A click on the backdrop closes the dialog, unless it is the second half of the double click that opened it.
dialog.addEventListener(
  "mousedown",
  (event) => event.target === dialog && event.detail < 2 && !dialog.querySelector("textarea") && close(),
);

export const isOpen = () => dialog.open;
export function close() {
  dialog.close();
  // Otherwise Enter would press the button that opened the dialog.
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

/** A searchable list. `search(query)` returns items of {title, note, keys, run}, or a promise of them. `run` gets the event. */
export function choose(title, search, query = "", footer = null) {
  let items = [];
  let activeIndex = 0;
  let latestRequest = 0;
  let pending;
  const list = h("div.choices", { id: "choices", role: "listbox", "aria-label": title });
  const runItem = (item, event) => {
    close();
    item.run(event);
  };
  const show = () => {
    const option = (item, index) =>
      h(
        "div",
        { id: `choice-${index}`, role: "option", "aria-selected": String(index === activeIndex), onclick: (event) => runItem(item, event) },
        h(".grow", {}, item.title, " ", h(".hint", {}, item.note)),
        item.keys && kbd(item.keys),
      );
    fill(list, items.map(option));
    input.setAttribute("aria-activedescendant", items.length ? `choice-${activeIndex}` : "");
    list.children[activeIndex]?.scrollIntoView({ block: "nearest" });
  };
  const refresh = async () => {
    const request = ++latestRequest;
    const found = await search(input.value.trim());
    if (request !== latestRequest) return;
    [items, activeIndex] = [found, 0];
    show();
  };
  const onkeydown = async (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step && event.key !== "Enter") return;
    event.preventDefault();
    event.stopPropagation();
    await pending;
    if (step) activeIndex = Math.max(0, Math.min(items.length - 1, activeIndex + step));
    if (step) show();
    else if (items[activeIndex] && dialog.open) runItem(items[activeIndex], event);
  };
  const combobox = { role: "combobox", "aria-expanded": "true", "aria-controls": "choices", "aria-label": "Search" };
  const input = h("input", { ...combobox, value: query, placeholder: "Type to search", oninput: () => (pending = refresh()), onkeydown });
  panel(title, input, list, footer);
  input.select();
  pending = refresh();
}

/** A search over a fixed list. */
export const searchIn = (items) => (query) =>
  items.filter((item) =>
    query
      .toLowerCase()
      .split(/\s+/)
      .every((word) => item.title.toLowerCase().includes(word)),
  );

/** A text box. `save` is called on each keystroke, so the text is kept however the dialog is closed. */
export function write(title, text, save) {
  const onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    event.stopPropagation();
    close();
  };
  const area = h("textarea", { rows: 4, maxlength: 5000, "aria-label": title, onkeydown, oninput: () => save(area.value) }, text);
  panel(
    title,
    area,
    h("div.row", {}, h(".hint.grow", {}, "Shift+Enter starts a new line."), h("button.primary", { onclick: close }, "Done")),
  );
  area.setSelectionRange(text.length, text.length);
}
