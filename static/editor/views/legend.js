// The list of labels beside the pairs, and the colour key above the sentence.

import { fill, h, hueOf, kbd } from "../../common/dom.js";

/** What the colours in the sentence mean. With no labels, the legend lists the types itself. */
export function renderColourKey(root, { labels, types, directed }) {
  const entry = (colour, meaning) => h(`.swatch.${colour}`, {}, meaning);
  if (!labels.length) return fill(root, entry("head", "picked mention"));
  const [head, tail] = directed.length ? ["from", "to"] : ["first", "second"];
  fill(
    root,
    h("span", {}, "Current pair: ", entry("head", head), entry("tail", tail)),
    types.length > 1 &&
      h(
        "span",
        {},
        "Other mentions: ",
        types.map(({ name }) => entry(hueOf(types, name), name)),
      ),
  );
}

export function renderLegend(root, editor) {
  const { labels, types } = editor.settings;
  const terms = labels.length ? labels : types;
  const entries = terms.map(({ name, definition, example, directed, digit }) =>
    h(
      `button.${hueOf(terms, name)}`,
      { title: `${definition}${example && ` For example: ${example}`}`, onclick: () => editor.act(() => editor.keyboard.digit(digit)) },
      digit < 10 ? kbd(String(digit)) : h("span"),
      h("span", {}, h("b", {}, name, directed && " →"), " ", h(".hint", {}, definition)),
    ),
  );
  fill(root, entries);
}
