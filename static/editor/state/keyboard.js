// What each key does to a sheet. Like the sheet, it runs without a page.

import { Refusal } from "./annotation.js";

const HINTS = [..."abcdefghijklmnopqrstuvwxyz1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZ"];
const JOINS = { ",": "and", "-": "to" };
const STEPS = { ArrowUp: -1, ArrowDown: 1 };
const DIRECTIONS = { ArrowLeft: -1, ArrowRight: 1 };
const NAMES = { " ": "Space", Backspace: "Delete" };

/** A key as the list of commands spells it. Caps Lock makes no difference. */
export function chordOf({ key, shiftKey, ctrlKey, metaKey, altKey }) {
  // AltGr, which some keyboards need for signs, arrives as Ctrl and Alt together.
  const control = (ctrlKey || metaKey) && !altKey;
  if (!/^[a-z]$/i.test(key)) return (control ? "Ctrl+" : "") + (NAMES[key] ?? key);
  const held = (control ? "Ctrl+" : "") + (altKey ? "Alt+" : "") + (shiftKey ? "Shift+" : "");
  return held ? held + key.toUpperCase() : key.toLowerCase();
}

export class Keyboard {
  // While words are being chosen: the sheet's method to call with them, the first word, and the page of hints.
  marking = null;
  join = null;

  constructor(sheet) {
    this.sheet = sheet;
  }

  /** Each word that a key can choose now. */
  get hints() {
    if (!this.marking) return [];
    const from = this.marking.page * HINTS.length;
    return this.sheet.text.words.slice(from, from + HINTS.length).map((span, index) => ({ key: HINTS[index], span }));
  }

  startMarking(action) {
    if (action === "togglePart" && !this.sheet.selected) throw new Refusal("First pick the mention to give a gap.");
    this.marking = { action, first: null, page: 0 };
  }

  /** Ends marking with this span. With none under way, it adds a mention. */
  mark(span) {
    const { action = "add" } = this.marking ?? {};
    this.marking = null;
    this.sheet[action](span);
  }

  /** False if the key is left for the commands. */
  press(event) {
    if (["Shift", "Control", "Alt", "Meta"].includes(event.key)) return false;
    const { sheet, join } = this;
    const chord = chordOf(event);
    if (this.marking) return this.#choose(chord);
    this.join = null;
    if (/^[a-z]$/.test(chord)) {
      const mention = sheet.work.mentions.find(({ id }) => sheet.work.letter(id) === chord);
      if (!mention) throw new Refusal(`No mention has the letter ${chord}. Press ? for the keys.`);
      sheet.pick(mention.id, join);
    } else if (/^\d$/.test(chord)) this.digit(Number(chord));
    else if (chord in JOINS) this.join = JOINS[chord];
    else if (chord in STEPS) sheet.move(STEPS[chord]);
    else if (event.key in DIRECTIONS && sheet.selected) {
      const unit = event.altKey || event.ctrlKey ? "characters" : "words";
      sheet.nudge(event.shiftKey ? 0 : 1, DIRECTIONS[event.key], unit);
    } else if (chord === "Escape") sheet.letGo();
    else return false;
    return true;
  }

  digit(number) {
    const { sheet } = this;
    const term = (sheet.mentionsOnly ? sheet.schema.types : sheet.schema.labels).find(({ digit }) => digit === number);
    if (number && !term) throw new Refusal(`Nothing has the number ${number}.`);
    if (!sheet.mentionsOnly) sheet.label(term?.name ?? null);
    else if (term) sheet.setType(term.name);
    else sheet.remove();
  }

  #choose(chord) {
    const { marking } = this;
    const word = this.hints.find((hint) => hint.key === chord.replace("Shift+", ""))?.span;
    if (chord === "Escape") this.marking = null;
    else if (chord === "Space") marking.page = (marking.page + 1) % Math.ceil(this.sheet.text.words.length / HINTS.length);
    else if (chord === "Enter" && marking.first) this.mark(marking.first);
    else if (word && marking.first) this.mark([Math.min(word[0], marking.first[0]), Math.max(word[1], marking.first[1])]);
    else if (word) marking.first = word;
    return !/^(Ctrl|Tab|F\d)/.test(chord);
  }
}
