// The list of pairs or, in a project without labels, the list of mentions.

import { counted, fill, h, hueOf, kbd } from "../../common/dom.js";
import { NO_RELATION, pairKey } from "../state/annotation.js";
import { isNegated } from "../state/attributes.js";
import { FOLD_ABOVE } from "../state/controller.js";
import { attributeTags, suggestedTags } from "./attributes.js";

export function renderPairList(root, editor) {
  const { controller } = editor;
  const activePairs = new Set(controller.activePairs.map((ends) => pairKey(...ends)));
  const rows = controller.mentionsOnly
    ? controller.annotation.mentions.map((mention) => mentionRow(editor, mention))
    : controller.shownPairs.map((pair) => pairRow(editor, pair, activePairs.has(pair.key)));
  const caption = h("caption.visually-hidden", {}, controller.mentionsOnly ? "Mentions" : "Pairs");
  fill(
    root,
    rows.length
      ? h("table", {}, caption, !controller.mentionsOnly && editor.columns?.head(), h("tbody", {}, rows))
      : h("p.none", {}, `${whyEmpty(controller)} Select words in the sentence to add a mention, or press `, kbd("Shift+N"), "."),
    controller.pairs.length > FOLD_ABOVE && foldButton(editor, controller.pairs.length - rows.length),
  );
  // The label that was just given stays in view if there is room, since an attribute's key applies to it.
  const [inHand] = controller.relationsInHand.map(({ head, tail }) => pairKey(head, tail));
  if (inHand) rows[controller.shownPairs.findIndex(({ key }) => key === inHand)]?.scrollIntoView({ block: "nearest" });
  root.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
}

function whyEmpty({ mentionsOnly, annotation }) {
  if (mentionsOnly) return "No mentions.";
  if (annotation.mentions.length < 2) return "With fewer than two mentions, there is no pair to judge.";
  return "There is no pair to judge: no label joins these mentions' types, or they name one concept.";
}

function pairRow(editor, pair, activePairs) {
  const { controller } = editor;
  const relation = controller.annotation.label(pair.key);
  const suggestion = !relation && controller.suggestionOf(pair);
  const problem = controller.problemOf(pair);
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
  const allowed = controller.schema.labels.filter(
    ({ name, digit }) => digit < 10 && controller.rules.orient(name, pair.first, pair.second),
  );
  const labelButtons = [...allowed, { name: null }].map(({ name, digit }) =>
    h(
      `button.${hueOf(controller.schema.labels, name)}`,
      { tabindex: -1, title: name ?? "Clear", onclick: onThisPair(() => controller.label(name)) },
      digit ?? "×",
    ),
  );
  return h(
    `tr.${activePairs ? "active" : ""}.${relation?.label === NO_RELATION ? "unrelated" : ""}.${isNegated(controller.schema, relation) ? "negated" : ""}`,
    { "aria-current": String(pair === controller.currentPair), onclick: onThisPair(() => {}) },
    h("td.name", {}, mentionName(editor, pair.first)),
    h("td.direction", {}, arrow && (relation && controller.canFlip(relation) ? flip : arrow)),
    h("td.name", {}, mentionName(editor, pair.second)),
    editor.columns?.cells(pair),
    h(
      "td.verdict",
      {},
      relation && h(`.label.${hueOf(controller.schema.labels, relation.label)}`, {}, labelText(controller, relation)),
      suggestion &&
        suggestionButton(
          controller,
          suggestion,
          onThisPair(() => controller.accept([suggestion], [])),
        ),
      shown?.attributes && h(".tags", {}, attributeTags(editor, "relation", shown.attributes, relation && onThisPair)),
      !shown && h(".open", {}, "not judged"),
      problem && h("div.not-allowed", {}, `⚠ Not allowed. ${problem}`),
    ),
    h("td.label-buttons", {}, labelButtons),
  );
}

/** A label's name. If the sentence denies the relation, "NOT" comes first. */
export const labelText = ({ schema }, relation) => [isNegated(schema, relation) && [h("b.not", {}, "NOT"), " "], relation.label];

function suggestionButton(controller, suggestion, onclick) {
  const { label, confidence } = suggestion;
  const properties = { tabindex: -1, title: `${controller.suggestionOrigin}. Click to accept it.`, onclick };
  const doubt = confidence == null ? "?" : `? ${Math.round(confidence * 100)}%`;
  return h(`button.label.suggested.${hueOf(controller.schema.labels, label)}`, properties, labelText(controller, suggestion), doubt);
}

function mentionRow(editor, mention) {
  const { controller } = editor;
  const current = mention === controller.selectedMention;
  return h(
    `tr.${current ? "active" : ""}`,
    { "aria-current": String(current), onclick: () => editor.act(() => controller.selectMention(mention.id)) },
    h("td.name", {}, mentionName(editor, mention)),
    h("td.verdict", {}, h(`.label.${hueOf(controller.schema.types, mention.type)}`, {}, mention.type)),
    h("td.name.hint", {}, mention.concept && editor.conceptNames.of(mention.concept)),
  );
}

export const mentionWords = ({ annotation, text }, { id, spans }) => [
  h(".letter", {}, annotation.letter(id) || "·"),
  h("span", { title: text.surface(spans) }, text.surface(spans)),
];

function mentionName(editor, mention) {
  const { controller } = editor;
  const typed = controller.schema.types.length > 1 && !controller.mentionsOnly;
  return [
    mentionWords(controller, mention),
    typed && [" ", h(".hint.type", { title: mention.type }, mention.type)],
    attributeTags(editor, "mention", mention.attributes),
    suggestedTags(editor, mention),
  ];
}

function foldButton(editor, folded) {
  const text = editor.controller.unfolded ? "Fold the other pairs away " : `Show ${counted(folded, "more pair")} `;
  return h("button.fold", { onclick: () => editor.run("fold") }, text, kbd("Shift+A"));
}
