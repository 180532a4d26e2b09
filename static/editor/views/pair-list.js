// The list of pairs or, in a project without labels, of mentions; and the legend beside it.

import { counted, fill, h, hueOf, kbd } from "../../common/dom.js";
import { FOLD_ABOVE } from "../state/controller.js";
import { NO_RELATION, keyOf } from "../state/annotation.js";

export function renderList(root, bench) {
  const { sheet } = bench;
  const aimed = new Set(sheet.aimed.map((ends) => keyOf(...ends)));
  const rows = sheet.mentionsOnly
    ? sheet.work.mentions.map((mention) => mentionRow(bench, mention))
    : sheet.shownPairs.map((pair) => pairRow(bench, pair, aimed.has(pair.key)));
  const nothing = sheet.mentionsOnly ? "No mentions." : "With fewer than two mentions, there is no pair to judge.";
  const caption = h("caption.unseen", {}, sheet.mentionsOnly ? "Mentions" : "Pairs");
  fill(
    root,
    rows.length
      ? h("table", {}, caption, !sheet.mentionsOnly && bench.columns?.head(), h("tbody", {}, rows))
      : h("p.none", {}, `${nothing} Select words in the sentence to add one, or press `, kbd("Shift+N"), "."),
    sheet.pairs.length > FOLD_ABOVE && foldButton(bench, sheet.pairs.length - rows.length),
  );
  root.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
}

function pairRow(bench, pair, aimed) {
  const { sheet } = bench;
  const relation = sheet.work.label(pair.key);
  const suggestion = !relation && sheet.suggestions.get(pair.key);
  const shown = relation || suggestion;
  const arrow = sheet.schema.directed.includes(shown?.label) && (shown.head === pair.first.id ? "→" : "←");
  const here = (action) => (event) => {
    event.stopPropagation();
    bench.act(() => {
      sheet.narrowTo(pair.key);
      action();
    });
  };
  const flip = h("button.arrow", { tabindex: -1, title: "Flip the direction", onclick: here(() => sheet.flip()) }, arrow);
  const quick = [...sheet.schema.labels.filter(({ digit }) => digit < 10), { name: null }].map(({ name, digit }) =>
    h(
      `button.${hueOf(sheet.schema.labels, name)}`,
      { tabindex: -1, title: name ?? "Clear", onclick: here(() => sheet.label(name)) },
      digit ?? "×",
    ),
  );
  return h(
    `tr.${aimed ? "aimed" : ""}.${relation?.label === NO_RELATION ? "unrelated" : ""}`,
    { "aria-current": String(pair === sheet.current), onclick: here(() => {}) },
    h("td.name", {}, named(sheet, pair.first)),
    h("td.way", {}, arrow && (relation ? flip : arrow)),
    h("td.name", {}, named(sheet, pair.second)),
    bench.columns?.cells(pair),
    h(
      "td.verdict",
      {},
      relation && h(`.label.${hueOf(sheet.schema.labels, relation.label)}`, {}, relation.label),
      suggestion && suggested(sheet, suggestion, here(() => sheet.accept([suggestion]))),
      !shown && h(".open", {}, "not judged"),
    ),
    h("td.quick", {}, quick),
  );
}

function suggested(sheet, { label, confidence }, onclick) {
  const properties = { tabindex: -1, title: "The model's suggestion. Click to accept it.", onclick };
  const text = `${label}? ${Math.round(confidence * 100)}%`;
  return h(`button.label.suggested.${hueOf(sheet.schema.labels, label)}`, properties, text);
}

function mentionRow(bench, mention) {
  const { sheet } = bench;
  const current = mention === sheet.selected;
  return h(
    `tr.${current ? "aimed" : ""}`,
    { "aria-current": String(current), onclick: () => bench.act(() => sheet.pick(mention.id)) },
    h("td.name", {}, named(sheet, mention)),
    h("td.verdict", {}, h(`.label.${hueOf(sheet.schema.types, mention.type)}`, {}, mention.type)),
    h("td.name.hint", {}, mention.concept),
  );
}

export function named(sheet, mention) {
  const typed = sheet.schema.types.length > 1 && !sheet.mentionsOnly;
  const surface = sheet.text.surface(mention.spans);
  return [
    h(".letter", {}, sheet.work.letter(mention.id) || "·"),
    h("span", { title: surface }, surface),
    typed && h(".hint", {}, ` ${mention.type}`),
  ];
}

function foldButton(bench, folded) {
  const text = bench.sheet.unfolded ? "Fold the other pairs away " : `Show ${counted(folded, "more pair")} `;
  return h("button.fold", { onclick: () => bench.run("fold") }, text, kbd("Shift+A"));
}

/** What the colours in the sentence mean. With no labels, the legend lists the types itself. */
export function renderColourKey(root, { labels, types, directed }) {
  const entry = (colour, meaning) => h(`.swatch.${colour}`, {}, meaning);
  if (!labels.length) return fill(root, entry("head", "picked mention"));
  const [head, tail] = directed.length ? ["from", "to"] : ["first", "second"];
  fill(
    root,
    h("span", {}, "Current pair: ", entry("head", head), entry("tail", tail)),
    types.length > 1 && h("span", {}, "Other mentions: ", types.map(({ name }) => entry(hueOf(types, name), name))),
  );
}

export function renderLegend(root, bench) {
  const { labels, types } = bench.settings;
  const terms = labels.length ? labels : types;
  const entries = terms.map(({ name, definition, example, directed, digit }) =>
    h(
      `button.${hueOf(terms, name)}`,
      { title: `${definition}${example && ` For example: ${example}`}`, onclick: () => bench.act(() => bench.keyboard.digit(digit)) },
      digit < 10 ? kbd(String(digit)) : h("span"),
      h("span", {}, h("b", {}, name, directed && " →"), " ", h(".hint", {}, definition)),
    ),
  );
  fill(root, entries);
}
