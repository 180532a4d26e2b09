// The list of labels beside the pairs, and the colour key above the sentence, which also sets a mention's type.

import { fill, h, hueOf, kbd } from "../../common/dom.js";

/** What the colours in the sentence mean. With no labels, the legend lists the types itself. */
export function renderColourKey(root, editor) {
  const { labels, types, directed } = editor.settings;
  const entry = (colour, meaning) => h(`.swatch.${colour}`, {}, meaning);
  if (!labels.length) return fill(root, entry("head", "picked mention"));
  const [head, tail] = directed.length ? ["from", "to"] : ["first", "second"];
  const typeButton = ({ name, definition, digit }) =>
    h(
      "button.type",
      {
        title: `Give the picked mention this type. ${definition}`,
        onclick: () => editor.act(() => editor.controller.mentionEditor.setType(name)),
      },
      digit < 10 && kbd(`Shift+${digit}`),
      entry(hueOf(types, name), name),
    );
  fill(
    root,
    h("span", {}, "Current pair: ", entry("head", head), entry("tail", tail)),
    types.length > 1 && h("span", { role: "group", "aria-label": "Mention types" }, types.map(typeButton)),
  );
}

export function renderLegend(root, editor) {
  const { controller } = editor;
  const { labels, types } = editor.settings;
  const terms = labels.length ? labels : types;
  const pairs = controller.activePairs.map((ids) => controller.ends(...ids));
  const ruledOut = (name) => pairs.length > 0 && !pairs.some((ends) => controller.rules.orient(name, ...ends));
  const entries = terms.map(({ name, definition, example, directed, digit }) =>
    h(
      `button.${hueOf(terms, name)}`,
      {
        title: `${definition}${example && ` For example: ${example}`}`,
        "aria-disabled": labels.length > 0 && ruledOut(name) && "true",
        onclick: () => editor.act(() => editor.keyboard.digit(digit)),
      },
      digit < 10 ? kbd(String(digit)) : h("span"),
      h("span", {}, h("b", {}, name, directed && " →"), " ", h(".hint", {}, definition)),
    ),
  );
  fill(root, entries);
}
