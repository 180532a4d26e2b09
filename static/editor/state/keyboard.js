// Turns letters, digits and arrows into controller actions. Other keys belong to commands.js. No DOM here.

import { InputError } from "./annotation.js";
import { startOf } from "./spans.js";

const HINTS = [..."abcdefghijklmnopqrstuvwxyz1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZ"];
const JOINS = { ",": "and", "-": "to" };
const STEPS = { ArrowUp: -1, ArrowDown: 1 };
const DIRECTIONS = { ArrowLeft: -1, ArrowRight: 1 };
const NAMES = { " ": "Space", Backspace: "Delete" };

/** A key event's name as commands.js spells it, such as "Shift+F". Caps Lock makes no difference. */
export function keyName({ key, shiftKey, ctrlKey, metaKey, altKey }) {
  // AltGr, which some keyboards need for signs, arrives as Ctrl and Alt together.
  const control = (ctrlKey || metaKey) && !altKey;
  if (!/^[a-z]$/i.test(key)) return (control ? "Ctrl+" : "") + (NAMES[key] ?? key);
  const held = (control ? "Ctrl+" : "") + (altKey ? "Alt+" : "") + (shiftKey ? "Shift+" : "");
  return held ? held + key.toUpperCase() : key.toLowerCase();
}

/** The number on a key of the top row, if the key typed something else: Shift+2 is @ on one keyboard, and " on another. */
function shiftedDigit({ code = "", key, ctrlKey, metaKey, altKey }) {
  return /^Digit[1-9]$/.test(code) && !/^\d$/.test(key) && !(ctrlKey || metaKey || altKey) ? Number(code.at(-1)) : undefined;
}

export class Keyboard {
  // Set while a span is being marked: {action: the MentionEditor's method, first: the first word, page: the page of hints}.
  marking = null;
  join = null;
  // The first letter of an entity's two, until the second is typed.
  prefix = "";
  // True after a letter that no entity has. In an abstract, a digit would then label a pair that was not meant.
  #mistyped = false;

  constructor(controller) {
    this.controller = controller;
  }

  /** The key hints shown over the words while marking, each as {key, span}. */
  get hints() {
    if (!this.marking) return [];
    const from = this.marking.page * HINTS.length;
    return this.controller.text.words.slice(from, from + HINTS.length).map((span, index) => ({ key: HINTS[index], span }));
  }

  startMarking(action) {
    if (action === "togglePart" && !this.controller.selectedMention) throw new InputError("First pick the mention to give a gap.");
    // In an abstract the hints start at the picked mention's page, as there are many pages.
    const { selectedMention, schema, text } = this.controller;
    const word =
      schema.unit === "document" && selectedMention ? text.words.findIndex(([, end]) => end > startOf(selectedMention.spans)) : 0;
    this.marking = { action, first: null, page: Math.floor(Math.max(0, word) / HINTS.length) };
  }

  /** Finishes marking with this span. If no marking is under way, the span becomes a new mention. */
  mark(span) {
    const { action = "add" } = this.marking ?? {};
    this.marking = null;
    this.controller.mentionEditor[action](span);
  }

  /** Handles a key press. Returns false if the key should go to the commands instead. */
  press(event) {
    if (["Shift", "Control", "Alt", "Meta"].includes(event.key)) return false;
    const { controller, join, prefix } = this;
    const chord = keyName(event);
    if (this.marking) return this.#choose(chord);
    const mistyped = this.#mistyped;
    [this.join, this.prefix, this.#mistyped] = [null, "", false];
    const type = controller.schema.types.find(({ digit }) => digit && digit === shiftedDigit(event));
    if (type && controller.selectedMention) controller.mentionEditor.setType(type.name);
    else if (/^[a-z]$/.test(chord)) this.#letters(prefix + chord, join);
    else if (prefix && chord !== "Escape") throw new InputError(`No entity has the letter ${prefix} alone. Type both of its letters.`);
    else if (mistyped && /^\d$/.test(chord)) throw new InputError("No entity has the letter that you typed, so nothing was labelled.");
    else if (/^\d$/.test(chord)) this.digit(Number(chord));
    else if (chord in JOINS) this.join = JOINS[chord];
    else if (chord in STEPS) controller.move(STEPS[chord]);
    else if (event.key in DIRECTIONS && controller.selectedMention) {
      const unit = event.altKey || event.ctrlKey ? "characters" : "words";
      controller.mentionEditor.stepEdge(event.shiftKey ? 0 : 1, DIRECTIONS[event.key], unit);
    } else if (chord === "Escape") controller.clearSelection();
    else return false;
    return true;
  }

  #letters(typed, join) {
    const { annotation } = this.controller;
    const entity = annotation.entities.find(({ id }) => annotation.letter(id).startsWith(typed));
    this.#mistyped = !entity && annotation.schema.unit === "document";
    if (!entity) throw new InputError(`No mention has the letter ${typed}. Press ? for the keys.`);
    if (annotation.letter(entity.id) === typed) this.controller.selectEntity(entity.id, join);
    else [this.join, this.prefix] = [join, typed];
  }

  digit(number) {
    const { controller } = this;
    const term = (controller.mentionsOnly ? controller.schema.types : controller.schema.labels).find(({ digit }) => digit === number);
    if (number && !term) throw new InputError(`Nothing has the number ${number}.`);
    if (!controller.mentionsOnly) controller.label(term?.name ?? null);
    else if (term) controller.mentionEditor.setType(term.name);
    else controller.mentionEditor.remove();
  }

  #choose(chord) {
    const { marking } = this;
    const word = this.hints.find((hint) => hint.key === chord.replace("Shift+", ""))?.span;
    if (chord === "Escape") this.marking = null;
    else if (chord === "Space") marking.page = (marking.page + 1) % Math.ceil(this.controller.text.words.length / HINTS.length);
    else if (chord === "Enter" && marking.first) this.mark(marking.first);
    else if (word && marking.first) this.mark([Math.min(word[0], marking.first[0]), Math.max(word[1], marking.first[1])]);
    else if (word) marking.first = word;
    return !/^(Ctrl|Tab|F\d)/.test(chord);
  }
}
