// The list of pairs or, in a project without labels, the list of mentions.

import { counted, fill, h, hueOf, kbd } from "../../common/dom.js";
import { NO_RELATION, pairKey } from "../state/annotation.js";
import { FOLD_ABOVE } from "../state/controller.js";

export function renderPairList(root, editor) {
  const { controller } = editor;
  const activePairs = new Set(controller.activePairs.map((ends) => pairKey(...ends)));
  const rows = controller.mentionsOnly
    ? controller.annotation.mentions.map((mention) => mentionRow(editor, mention))
    : controller.shownPairs.map((pair) => pairRow(editor, pair, activePairs.has(pair.key)));
  const nothing = controller.mentionsOnly ? "No mentions." : "With fewer than two mentions, there is no pair to judge.";
  const caption = h("caption.visually-hidden", {}, controller.mentionsOnly ? "Mentions" : "Pairs");
  fill(
    root,
    rows.length
      ? h("table", {}, caption, !controller.mentionsOnly && editor.columns?.head(), h("tbody", {}, rows))
      : h("p.none", {}, `${nothing} Select words in the sentence to add one, or press `, kbd("Shift+N"), "."),
    controller.pairs.length > FOLD_ABOVE && foldButton(editor, controller.pairs.length - rows.length),
  );
  root.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
}

function pairRow(editor, pair, activePairs) {
  const { controller } = editor;
  const relation = controller.annotation.label(pair.key);
  const suggestion = !relation && controller.suggestions.get(pair.key);
  const shown = relation || suggestion;
  const arrow = controller.schema.directed.includes(shown?.label) && (shown.head === pair.first.id ? "→" : "←");
  const onThisPair = (action) => (event) => {
    event.stopPropagation();
    editor.act(() => {
      controller.goToRow(pair.key);
      action();
    });
  };
  const flip = h("button.arrow", { tabindex: -1, title: "Flip the direction", onclick: onThisPair(() => controller.flip()) }, arrow);
  const labelButtons = [...controller.schema.labels.filter(({ digit }) => digit < 10), { name: null }].map(({ name, digit }) =>
    h(
      `button.${hueOf(controller.schema.labels, name)}`,
      { tabindex: -1, title: name ?? "Clear", onclick: onThisPair(() => controller.label(name)) },
      digit ?? "×",
    ),
  );
  return h(
    `tr.${activePairs ? "active" : ""}.${relation?.label === NO_RELATION ? "unrelated" : ""}`,
    { "aria-current": String(pair === controller.currentPair), onclick: onThisPair(() => {}) },
    h("td.name", {}, mentionName(controller, pair.first)),
    h("td.direction", {}, arrow && (relation ? flip : arrow)),
    h("td.name", {}, mentionName(controller, pair.second)),
    editor.columns?.cells(pair),
    h(
      "td.verdict",
      {},
      relation && h(`.label.${hueOf(controller.schema.labels, relation.label)}`, {}, relation.label),
      suggestion &&
        suggestionButton(
          controller,
          suggestion,
          onThisPair(() => controller.accept([suggestion])),
        ),
      !shown && h(".open", {}, "not judged"),
    ),
    h("td.label-buttons", {}, labelButtons),
  );
}

function suggestionButton(controller, { label, confidence }, onclick) {
  const properties = { tabindex: -1, title: `${controller.suggestionOrigin}. Click to accept it.`, onclick };
  const text = confidence == null ? `${label}?` : `${label}? ${Math.round(confidence * 100)}%`;
  return h(`button.label.suggested.${hueOf(controller.schema.labels, label)}`, properties, text);
}

function mentionRow(editor, mention) {
  const { controller } = editor;
  const current = mention === controller.selectedMention;
  return h(
    `tr.${current ? "active" : ""}`,
    { "aria-current": String(current), onclick: () => editor.act(() => controller.selectMention(mention.id)) },
    h("td.name", {}, mentionName(controller, mention)),
    h("td.verdict", {}, h(`.label.${hueOf(controller.schema.types, mention.type)}`, {}, mention.type)),
    h("td.name.hint", {}, mention.concept),
  );
}

export function mentionName(controller, mention) {
  const typed = controller.schema.types.length > 1 && !controller.mentionsOnly;
  const surface = controller.text.surface(mention.spans);
  return [
    h(".letter", {}, controller.annotation.letter(mention.id) || "·"),
    h("span", { title: surface }, surface),
    typed && h(".hint", {}, ` ${mention.type}`),
  ];
}

function foldButton(editor, folded) {
  const text = editor.controller.unfolded ? "Fold the other pairs away " : `Show ${counted(folded, "more pair")} `;
  return h("button.fold", { onclick: () => editor.run("fold") }, text, kbd("Shift+A"));
}
