// The commands that all three editors have. Each page adds its own, and the keys, toolbar, palette and help follow.

import { A_NOUN, NOUN } from "./noun.js";
import { InputError } from "./state/annotation.js";
import { stepAttribute } from "./state/attributes.js";
import { chooseConcept } from "./views/concept-picker.js";
import * as dialogs from "./views/dialogs.js";
import { showKeys, showPalette } from "./views/palette.js";

export const UNUSABLE = { "not-a-sentence": `Not ${A_NOUN}`, "bad-split": "Badly split" };

export const remotePanel = (title, path) => (editor) =>
  dialogs.remote(title, `${editor.settings.pages}sentences/${editor.controller.sentence.id}/${path}/`);

/** `button` puts a command on the toolbar, and `idle` lets it run with no sentence on screen. */
export const COMMANDS = [
  { id: "submit", keys: ["Enter"], title: "Mark the rest no-relation, and submit", run: (editor) => editor.submit() },
  { id: "accept", keys: ["Space"], title: "Accept the suggestions", run: ({ controller }) => controller.accept() },
  { id: "flip", keys: ["Shift+F"], title: "Flip the direction", run: ({ controller }) => controller.flip() },
  {
    id: "fold",
    keys: ["Shift+A"],
    title: "Show all pairs, or fold them",
    run: ({ controller }) => (controller.unfolded = !controller.unfolded),
  },
  { id: "add", keys: ["Shift+N"], title: "New mention", run: ({ keyboard }) => keyboard.startMarking("add") },
  {
    id: "redraw",
    keys: ["Shift+R"],
    title: "Redraw a mention, in place of those under it",
    run: ({ keyboard }) => keyboard.startMarking("redraw"),
  },
  {
    id: "gap",
    keys: ["Shift+G"],
    title: "Add a part to the mention, or cut a gap in it",
    run: ({ keyboard }) => keyboard.startMarking("togglePart"),
  },
  { id: "delete", keys: ["Delete"], title: "Delete the mention", run: ({ controller }) => controller.mentionEditor.remove() },
  { id: "type", keys: ["Shift+T"], title: "Give the mention the next type", run: ({ controller }) => controller.mentionEditor.stepType() },
  { id: "concept", keys: ["Shift+L"], title: "Link the mention to a concept", run: chooseConcept },
  { id: "undo", keys: ["Ctrl+Z"], title: "Undo", button: "Undo", run: ({ controller }) => controller.undo() },
  { id: "redo", keys: ["Ctrl+Shift+Z", "Ctrl+Y"], title: "Redo", button: "Redo", run: ({ controller }) => controller.redo() },
  { id: "unusable", keys: ["Shift+X"], title: `Mark the ${NOUN} unusable`, button: "Unusable", run: chooseUnusable },
  {
    id: "context",
    keys: ["Shift+C"],
    title: "Show or hide the context: the paragraph, beside the pairs",
    button: "Context",
    pressed: ({ paragraph }) => paragraph.isOpen,
    run: ({ paragraph }) => paragraph.toggle(),
  },
  { id: "read", keys: [], title: "Read the whole paper, with its mentions and relations", button: "Paper", run: readPaper },
  { id: "paper", keys: ["Shift+O"], title: "Open the paper in PubMed, or at its DOI", run: openPaper },
  {
    id: "guidelines",
    keys: ["Shift+D"],
    title: "Show the definitions and guidelines",
    button: "Guidelines",
    idle: true,
    run: (editor) => dialogs.remote("Definitions and guidelines", `${editor.settings.pages}guidelines/`),
  },
  { id: "palette", keys: ["/"], title: "Search every command and label", idle: true, run: showPalette },
  { id: "keys", keys: ["?"], title: "Show the keys", idle: true, run: showKeys },
];

export const DOCUMENT_COMMANDS = [
  {
    id: "group",
    keys: ["+"],
    title: "Group the chosen entities, or take a mention out of its group",
    run: ({ controller }) => controller.group(),
  },
  { id: "text-down", keys: ["PageDown"], title: "Scroll the text down", run: ({ sentenceView }) => sentenceView.turnPage(1) },
  { id: "text-up", keys: ["PageUp"], title: "Scroll the text up", run: ({ sentenceView }) => sentenceView.turnPage(-1) },
];

/** The command that edits the annotation's comment. */
export const noteCommand = (title, button) => ({
  id: "comment",
  keys: ["Shift+M"],
  title,
  button,
  pressed: ({ controller }) => Boolean(controller.annotation.snapshot.comment),
  run(editor) {
    const { annotation } = editor.controller;
    const before = annotation.snapshot;
    dialogs.write(title, before.comment, (comment) =>
      editor.act(() => annotation.change({ comment }, { amend: annotation.snapshot !== before })),
    );
  },
});

const OWNERS = { relation: "the label's", mention: "the mention's", document: "the paper's" };

/** The command that sets an attribute. */
export const attributeCommand = (attribute) => ({
  id: `attribute:${attribute.on}:${attribute.name}`,
  keys: attribute.key ? [attribute.key] : [],
  title: `Set ${OWNERS[attribute.on]} “${attribute.name}”${attribute.values.length ? " to its next value" : ", or take it off"}`,
  run: ({ controller }) => stepAttribute(controller, attribute),
});

function chooseUnusable(editor) {
  const items = Object.entries(UNUSABLE).map(([reason, title]) => ({ title, run: () => editor.act(() => editor.finish(reason)) }));
  dialogs.choose("Why is it unusable?", dialogs.searchIn(items));
}

function readPaper({ settings, controller }) {
  window.open(`${settings.pages}sentences/${controller.sentence.id}/paper/`, "_blank", "noopener");
}

function openPaper({ controller }) {
  if (!controller.sentence.link) throw new InputError("This document has no PMID, PMCID or DOI to link to.");
  window.open(controller.sentence.link, "_blank", "noopener");
}
