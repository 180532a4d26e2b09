// Attributes on the page: tags on what has them, and the legend that lists their keys and sets them by mouse.

import { fill, h, kbd } from "../../common/dom.js";
import {
  attributeNamed,
  describeValue,
  isOffered,
  negates,
  setAttribute,
  stepAttribute,
  suggestedValues,
  targetsOf,
  valueOf,
} from "../state/attributes.js";
import * as dialogs from "./dialogs.js";

// A longer list is chosen from in a dialog, so that the legend stays on one line.
const MAX_INLINE_VALUES = 4;
// A value this short, such as "No" or "2", means nothing without its attribute's name.
const MAX_TERSE_VALUE = 3;
const HEADINGS = { relation: "Label", mention: "Mention", document: "Paper" };

/** A tag for each value. With `onClick(action)`, which makes a handler, a click steps the value or takes a retired one off. */
export function attributeTags({ controller }, on, values = {}, onClick = null) {
  const { schema } = controller;
  return Object.entries(values).map(([name, value]) => {
    const classes = `.tag.attribute.${on === "relation" && negates(schema, name, value) ? "negating" : ""}`;
    const whole = describeValue(name, value);
    const text = value.length > MAX_TERSE_VALUE ? value : whole;
    if (!onClick) return h(classes, { title: whole }, text);
    const offered = isOffered(schema, on, name, value);
    const change = () => (offered ? stepAttribute(controller, attributeNamed(schema, on, name)) : setAttribute(controller, { on, name }));
    const title = `${whole}. ${offered ? "Click for the next value." : "It is retired. Click to take it off."}`;
    return h(`button${classes}`, { tabindex: -1, title, "data-repeats": true, onclick: onClick(change) }, text);
  });
}

export function suggestedTags(editor, mention) {
  const { controller } = editor;
  const onclick = (event) => {
    event.stopPropagation();
    editor.act(() => controller.accept([], [mention]));
  };
  const properties = { tabindex: -1, title: `${controller.suggestionOrigin}. Click to accept it.`, onclick };
  return suggestedValues(controller, mention).map((each) => h("button.tag.attribute.suggested", properties, `${describeValue(...each)}?`));
}

/** An item for each way to set the attribute, for the palette or a list to choose from. */
export function valueItems(editor, attribute) {
  const item = (text, value) => ({
    title: `${attribute.name}: ${text}`,
    note: `of the ${HEADINGS[attribute.on].toLowerCase()}`,
    run: () => editor.act(() => setAttribute(editor.controller, attribute, value)),
  });
  if (!attribute.values.length) return [item("yes", true), item("no")];
  return [...attribute.values.map((value) => item(value, value)), item("not set")];
}

export function renderAttributeLegend(root, editor) {
  const { controller } = editor;
  const absent = { relation: controller.mentionsOnly, document: !controller.sentence.document };
  const groups = Object.entries(HEADINGS).map(([on, heading]) => {
    const attributes = editor.settings.attributes.filter((each) => each.on === on);
    if (!attributes.length || absent[on]) return false;
    const entries = attributes.map((attribute) => legendEntry(editor, attribute));
    return h(
      "div.level",
      { role: "group", "aria-label": heading },
      h(".hint", {}, heading, on !== "document" && h(".target", {}, targetLetters(controller, on))),
      entries,
    );
  });
  fill(root, groups);
}

/** What a key would apply to, such as "a–c". It is not always the current pair, as labelling moves on. */
function targetLetters(controller, on) {
  const targets = targetsOf(controller, on);
  if (targets.length > 1) return `×${targets.length}`;
  const ids = targets.flatMap((each) => (on === "mention" ? controller.selectedIds[0] : [each.head, each.tail]));
  return ids.map((id) => controller.annotation.letter(id)).join("–");
}

function legendEntry(editor, attribute) {
  const { controller } = editor;
  const { name, key, values, definition } = attribute;
  const [target] = targetsOf(controller, attribute.on);
  const now = valueOf(target?.attributes, name);
  const button = (text, pressed, onclick) =>
    h("button.small", { "aria-pressed": String(pressed), "aria-label": text === name ? null : `${name}: ${text}`, onclick }, text);
  const toggle = (value) =>
    button(value === true ? name : value, now === value, () =>
      editor.act(() => setAttribute(controller, attribute, now === value ? undefined : value)),
    );
  const choose = () => dialogs.choose(name, dialogs.searchIn(valueItems(editor, attribute)));
  const controls = values.length > MAX_INLINE_VALUES ? button(now ?? "not set", Boolean(now), choose) : values.map(toggle);
  return h(".entry", { title: definition || null }, key && kbd(key), values.length ? [h("b", {}, name), controls] : toggle(true));
}
