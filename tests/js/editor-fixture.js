import { EditorController } from "../../static/editor/state/controller.js";
import { DocumentController } from "../../static/editor/state/document-controller.js";
import { Keyboard } from "../../static/editor/state/keyboard.js";

const LABELS = ["anatomical", "functional", "causes", "no-relation"].map((name, index) => ({ name, digit: index + 1 }));
export const SCHEMA = {
  unit: "sentence",
  labels: LABELS,
  directed: ["causes"],
  types: [{ name: "structure" }],
  pairs: { structure: { structure: { anatomical: "both", functional: "both", causes: "both" } } },
  noConcept: ["-"],
  attributes: [],
  negating: [],
  maxMentions: 100,
};

/** A controller and keyboard for text with [mentions|type|concept] in brackets, and short ways to type at it and read it. */
export function editorWith(marked, { schema = SCHEMA, recall, ...more } = {}) {
  const mentions = [];
  let text = "";
  for (const part of marked.split("]")) {
    const [plain, marking = ""] = part.split("[");
    const [name, type = schema.types[0].name, concept] = marking.split("|");
    const start = [...text, ...plain].length;
    text += plain + name;
    if (name) mentions.push({ id: `m${mentions.length + 1}`, spans: [[start, [...text].length]], type, ...(concept && { concept }) });
  }
  const controller = new (schema.unit === "document" ? DocumentController : EditorController)({ text, mentions, ...more }, schema, recall);
  const keyboard = new Keyboard(controller);
  const { annotation } = controller;
  return {
    controller,
    keyboard,
    type(keys) {
      for (const chord of keys.split(" ")) {
        const held = chord.split(/\+(?=.)/);
        keyboard.press({ key: held.pop(), shiftKey: held.includes("Shift"), altKey: held.includes("Alt") });
      }
    },
    labels: () =>
      annotation.content().relations.map(({ head, tail, label }) => `${annotation.letter(head)}${annotation.letter(tail)} ${label}`),
    words: () => annotation.mentions.map(({ id, spans }) => `${annotation.letter(id)} ${controller.text.surface(spans)}`),
    current: () => annotation.letter(controller.currentPair.first.id) + annotation.letter(controller.currentPair.second.id),
  };
}
