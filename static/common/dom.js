// Small helpers for building pages, shared by the editor and the explorer.

/** An element. Children that are strings become text, so nothing that a user wrote is ever read as markup. */
export function h(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "span");
  element.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(3).filter((child) => child !== false && child != null && child !== ""));
  return element;
}

export const byId = (id) => document.getElementById(id);
export const kbd = (keys) => h("kbd", {}, keys.replace("Shift+", "⇧").replace("ArrowLeft", "←").replace("ArrowRight", "→"));
export const excerpt = ({ id, text }) => (text ? `“${text.replace(/^(.{70}).+/su, "$1…")}”` : `Sentence ${id}.`);
export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** The class that gives a label or a type its colour. */
export function hueOf(terms, name) {
  const index = terms.findIndex((term) => term.name === name);
  return index < 0 || name === "no-relation" ? "hue-none" : `hue-${index % 6}`;
}
