// The line under the sentence: the tools for the selected mention, or a hint about the next key.

import { counted, fill, h, hueOf, kbd } from "../../common/dom.js";
import { attributeTags, suggestedTags } from "./attributes.js";
import { nameOf } from "./entity-list.js";
import { mentionWords } from "./pair-list.js";

const MARKING_TITLES = {
  add: "New mention",
  redraw: "Redraw",
  togglePart: "Add a part, or cut a gap",
};

export function renderMentionTools(root, editor) {
  const { controller, keyboard } = editor;
  if (keyboard.marking) return fill(root, markingPrompt(editor));
  if (controller.selectedMention) return fill(root, tools(editor, controller.selectedMention));
  if (controller.schema.unit === "document") return fill(root, entityTools(editor));
  if (controller.selectedIds.length) {
    const ends = controller.activePairs.map((ids) => controller.ends(...ids));
    const offered = ends.filter((each) => controller.rules.offers(...each));
    if (!offered.length) return fill(root, h(".hint", {}, controller.rules.whyNoPair(...ends[0])));
    const pairs = counted(offered.length, "pair");
    return fill(
      root,
      h(".hint", {}, `A digit labels ${pairs}. `, kbd(","), " or Ctrl-click adds a mention, ", kbd("-"), " all up to one."),
    );
  }
  const tip = controller.mentionsOnly
    ? "Select words to add a mention."
    : "Select words to add a mention. Type two letters to select a pair.";
  const { comment } = controller.annotation.snapshot;
  return fill(root, h(".hint.grow.cut", {}, comment ? `Your comment: ${comment}` : `${tip} One letter picks a mention to edit.`));
}

function entityTools(editor) {
  const { controller } = editor;
  const entities = controller.ends(...controller.selectedIds);
  const letGo = h("button.small", { onclick: () => editor.act(() => controller.clearSelection()) }, "Let go ", kbd("Esc"));
  const hint = (...text) => h(".hint.grow", {}, text);
  if (entities.length === 1)
    return [
      hint(h("b", {}, nameOf(editor, entities[0])), " stays chosen. Choose its next partner, or two entities for another pair."),
      letGo,
    ];
  if (!entities.length) {
    const { comment } = controller.annotation.snapshot;
    const tip = "Type the letters of two entities, or click them, and then give a label. Select words to add a mention.";
    return comment ? h(".hint.grow.cut", {}, `Your comment: ${comment}`) : hint(tip);
  }
  const [anchor, ...others] = entities;
  const offered = others.filter((each) => controller.rules.offers(anchor, each)).length;
  const how = [`A digit labels ${counted(offered, "pair")}. `, kbd(","), " or Ctrl-click adds an entity."];
  const groupable =
    entities.filter(({ concept }) => concept).length < 2 && others.every((each) => each.type === anchor.type && each !== anchor);
  return [
    hint(offered ? how : controller.rules.whyNoPair(anchor, others[0])),
    groupable &&
      h("button.small", { title: editor.titleOf("group"), onclick: () => editor.run("group") }, "Group as one entity ", kbd("+")),
    letGo,
  ];
}

function markingPrompt(editor) {
  const { marking, hints } = editor.keyboard;
  const more = hints.length < editor.controller.text.words.length;
  return [
    h("b", {}, MARKING_TITLES[marking.action]),
    h(".hint", {}, marking.first ? "Now the key of its last word." : "Select the words, or press the key of the first one."),
    more && h(".hint", {}, kbd("Space"), " more words"),
    h("button.small", { onclick: () => editor.act(() => (editor.keyboard.marking = null)) }, "Cancel ", kbd("Esc")),
  ];
}

function tools(editor, mention) {
  const { controller } = editor;
  const { types } = controller.schema;
  const button = (id, text) => h("button.small", { title: editor.titleOf(id), onclick: () => editor.run(id) }, text);
  const [entity] = controller.ends(...controller.selectedIds);
  const concept = mention.concept && editor.conceptNames.withId(mention.concept);
  return [
    h("b.cut", {}, mentionWords(controller, mention)),
    attributeTags(editor, "mention", mention.attributes, (action) => () => editor.act(action)),
    suggestedTags(editor, mention),
    (types.length > 1 || mention.type !== types[0].name) && button("type", h(`.label.cut.${hueOf(types, mention.type)}`, {}, mention.type)),
    button("concept", h(".cut", { title: concept || null }, concept ? `Concept: ${concept}` : "No concept")),
    !entity.concept && entity.mentions.length > 1 && button("group", "Ungroup"),
    h(".grow"),
    edgeButtons(editor, 0),
    edgeButtons(editor, 1),
    button("gap", "Part or gap"),
    button("delete", "Delete"),
  ];
}

function edgeButtons(editor, edge) {
  const name = edge ? "end" : "start";
  const steps = [
    ["«", -1, "words"],
    ["‹", -1, "characters"],
    ["›", 1, "characters"],
    ["»", 1, "words"],
  ];
  const buttons = steps.map(([sign, direction, unit]) => {
    const title = `Move the ${name} one ${unit.slice(0, -1)} ${direction < 0 ? "left" : "right"}`;
    const onclick = () => editor.act(() => editor.controller.mentionEditor.stepEdge(edge, direction, unit));
    return h("button.small", { title, "aria-label": title, "data-repeats": true, onclick }, sign);
  });
  return h(".edge-buttons", {}, h(".hint", {}, name), buttons);
}
