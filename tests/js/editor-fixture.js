import { Keyboard } from "../../static/editor/state/keyboard.js";
import { Sheet } from "../../static/editor/state/controller.js";

const LABELS = ["anatomical", "functional", "causes", "no-relation"].map((name, index) => ({ name, digit: index + 1 }));
export const SCHEMA = { labels: LABELS, directed: ["causes"], types: [{ name: "structure" }], maxMentions: 100 };

/** A sheet for text with [mentions] in brackets, and short ways to type at it and read it. */
export function typist(marked, { schema = SCHEMA, ...more } = {}) {
  const mentions = [];
  let text = "";
  for (const part of marked.split("]")) {
    const [plain, name = ""] = part.split("[");
    const start = [...text, ...plain].length;
    text += plain + name;
    if (name) mentions.push({ id: `m${mentions.length + 1}`, spans: [[start, [...text].length]], type: schema.types[0].name });
  }
  const sheet = new Sheet({ text, mentions, ...more }, schema);
  const keyboard = new Keyboard(sheet);
  const { work } = sheet;
  return {
    sheet,
    keyboard,
    type(keys) {
      for (const chord of keys.split(" ")) {
        const held = chord.split("+");
        keyboard.press({ key: held.pop(), shiftKey: held.includes("Shift"), altKey: held.includes("Alt") });
      }
    },
    labels: () => work.content().relations.map(({ head, tail, label }) => `${work.letter(head)}${work.letter(tail)} ${label}`),
    words: () => work.mentions.map(({ id, spans }) => `${work.letter(id)} ${sheet.text.surface(spans)}`),
    current: () => work.letter(sheet.current.first.id) + work.letter(sheet.current.second.id),
  };
}
