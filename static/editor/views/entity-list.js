// The entities of an abstract, each with its letter. Choosing two of them chooses their pair.

import { counted, fill, h, hueOf } from "../../common/dom.js";
import { conceptsOf } from "../state/entities.js";

export const joinOf = (event) => (event.shiftKey ? "to" : event.ctrlKey || event.metaKey ? "and" : null);

/** What the text calls an entity. If those words name other concepts too, only its concept tells it from them. */
export function nameOf({ controller: { text, schema }, conceptNames }, { concept, spans, mentions }) {
  const own = mentions.find((mention) => conceptsOf(mention, schema).length < 2);
  return own ? text.surface(own.spans) : `${conceptNames.of(concept)} (${text.surface(spans)})`;
}

/** The entity's spellings, type and concept, a line each. */
export function describeEntity({ controller: { text }, conceptNames }, { type, concept, mentions }) {
  const spellings = [...new Set(mentions.map(({ spans }) => text.surface(spans)))].join(" · ");
  const names = concept ? [...new Set([conceptNames.of(concept), concept])].join(", ") : "No concept";
  return `${spellings}\n${type}, ${counted(mentions.length, "mention")}\n${names}`;
}

/** "head" or "tail", by the id of each entity that is lit. */
export function rolesOf(controller) {
  const pairs = controller.selectedMention && controller.selectionEdited ? [] : controller.activePairs;
  const roles = new Map(
    pairs.flatMap(([head, tail]) => [
      [tail, "tail"],
      [head, "head"],
    ]),
  );
  if (controller.selectedMention) roles.set(controller.selectedIds[0], "head");
  return roles;
}

export function renderEntityList(root, editor) {
  const { controller } = editor;
  const { annotation, schema } = controller;
  const roles = rolesOf(controller);
  const anchor = !controller.mentionsOnly && controller.anchor;
  const button = (entity) => {
    const unpaired = anchor && entity !== anchor && !controller.rules.offers(anchor, entity);
    return h(
      `button.entity.${hueOf(schema.types, entity.type)}.${roles.get(entity.id) ?? ""}.${unpaired ? "unpaired" : ""}`,
      {
        tabindex: -1,
        title: describeEntity(editor, entity),
        "aria-pressed": String(controller.selectedIds.includes(entity.id)),
        "data-repeats": true,
        onclick: (event) => editor.act(() => controller.selectEntity(entity.id, joinOf(event))),
      },
      h(".letter", {}, annotation.letter(entity.id) || "·"),
      h(".cut", {}, nameOf(editor, entity)),
      entity.mentions.length > 1 && h(".hint", {}, `×${entity.mentions.length}`),
    );
  };
  fill(root, annotation.entities.map(button));
  root.querySelector(".tail, .head")?.scrollIntoView({ block: "nearest" });
}
