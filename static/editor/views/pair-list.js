// The list of pairs or, in a project without labels, the list of mentions.

import { counted, fill, h, hueOf, kbd } from "../../common/dom.js";
import { NO_RELATION, pairKey } from "../state/annotation.js";
import { isNegated } from "../state/attributes.js";
import { FOLD_ABOVE } from "../state/controller.js";
import { attributeTags, suggestedTags } from "./attributes.js";
import { describeEntity, nameOf } from "./entity-list.js";

export function renderPairList(root, editor) {
  const { controller } = editor;
  const activePairs = new Set(controller.activePairs.map((ends) => pairKey(...ends)));
  const { shownPairs, currentPair } = controller;
  const rows = controller.mentionsOnly
    ? controller.annotation.mentions.map((mention) => mentionRow(editor, mention))
    : shownPairs.map((pair) => pairRow(editor, pair, activePairs.has(pair.key), pair === currentPair));
  const caption = h("caption.visually-hidden", {}, controller.mentionsOnly ? "Mentions" : "Pairs");
  fill(
    root,
    rows.length
      ? h("table", {}, caption, !controller.mentionsOnly && editor.columns?.head(), bodies(controller, shownPairs, rows))
      : h("p.none", {}, `${whyEmpty(controller)} Select words in the text to add a mention, or press `, kbd("Shift+N"), "."),
    controller.pairs.length > FOLD_ABOVE && foldButton(editor, controller.pairs.length - rows.length),
  );
  // The label that was just given stays in view if there is room, since an attribute's key applies to it.
  const [inHand] = controller.relationsInHand.map(({ head, tail }) => pairKey(head, tail));
  if (inHand) rows[shownPairs.findIndex(({ key }) => key === inHand)]?.scrollIntoView({ block: "nearest" });
  root.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
}

/** An abstract's pairs stand under two headings. */
function bodies(controller, pairs, rows) {
  if (controller.schema.unit !== "document" || controller.mentionsOnly) return h("tbody", {}, rows);
  const countNear = (some) => some.filter((pair) => controller.sharedSentences(pair).length).length;
  const all = controller.anchor && pairs !== controller.pairs ? pairs : controller.pairs;
  const [near, allNear] = [countNear(pairs), countNear(all)];
  const body = (title, some, total) => {
    const text = `${title} (${some.length < total ? `${some.length} of ${total}` : total})`;
    return some.length > 0 && h("tbody", {}, h("tr.group", {}, h("th", { colspan: rows[0].cells.length, scope: "rowgroup" }, text)), some);
  };
  return [
    body("In the same sentence", rows.slice(0, near), allNear),
    body("Never in the same sentence", rows.slice(near), all.length - allNear),
  ];
}

function whyEmpty({ mentionsOnly, annotation, pairs }) {
  if (pairs.length) return "No label joins this entity to another.";
  if (mentionsOnly) return "No mentions.";
  if (annotation.mentions.length < 2) return "With fewer than two mentions, there is no pair to judge.";
  return "There is no pair to judge: no label joins these mentions' types, or they name one concept.";
}

function pairRow(editor, pair, activePairs, current) {
  const { controller } = editor;
  const wholeDocuments = controller.schema.unit === "document";
  // Down the list of one entity's pairs, that entity keeps to the left.
  const [first, second] = pair.second === controller.anchor && !editor.columns ? [pair.second, pair.first] : [pair.first, pair.second];
  const relation = controller.annotation.label(pair.key);
  const suggestion = !relation && controller.suggestionOf(pair);
  const problem = controller.problemOf(pair);
  const shown = relation || suggestion;
  const arrow = controller.schema.directed.includes(shown?.label) && (shown.head === first.id ? "→" : "←");
  const onThisPair = (action) => (event) => {
    event.stopPropagation();
    editor.act(() => {
      controller.goToRow(pair.key);
      action();
    });
  };
  const flip = h("button.arrow", { tabindex: -1, title: "Flip the direction", onclick: onThisPair(() => controller.flip()) }, arrow);
  // Beside an abstract, the rows have no room for a button for each label.
  const allowed = controller.schema.labels.filter(
    ({ name, digit }) => !wholeDocuments && digit < 10 && controller.rules.orient(name, first, second),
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
    { "aria-current": String(current), "data-pair": pair.key, onclick: onThisPair(() => {}) },
    h("td.name", {}, entityName(editor, first)),
    h("td.direction", {}, arrow && (relation && controller.canFlip(relation) ? flip : arrow)),
    h("td.name", {}, entityName(editor, second)),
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
  h(".letter", {}, annotation.letter(annotation.entitiesWith(id)[0].id) || "·"),
  h("span", { title: text.surface(spans) }, text.surface(spans)),
];

function entityName(editor, entity) {
  const { annotation, schema } = editor.controller;
  if (schema.unit !== "document") return mentionName(editor, entity);
  const letter = h(`.letter.${hueOf(schema.types, entity.type)}`, {}, annotation.letter(entity.id) || "·");
  return [letter, h("span", { title: describeEntity(editor, entity) }, nameOf(editor, entity))];
}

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
