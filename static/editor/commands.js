// Every command, once: the keys, the toolbar, the palette and the help all come from this list.

import * as dialogs from "./views/dialogs.js";
import { h, kbd } from "../common/dom.js";
import { Refusal } from "./state/annotation.js";

export const UNUSABLE = { "not-a-sentence": "Not a sentence", "bad-split": "Badly split" };

const BASICS = [
  ["1 … 9", "Label the current pair, and go on to the next"],
  ["0", "Clear its label"],
  ["↑ ↓", "Go to another pair"],
  ["a c", "Go to the pair of a and c; a directed label then runs from a to c"],
  ["a 1", "Label every open pair of a"],
  ["a c , e 1", "Label a with c, and a with e"],
  ["a c - f 1", "Label a with each of c to f"],
  ["a ← →", "Move the end of a by a word"],
  ["a ⇧← ⇧→", "Move its start by a word"],
  ["a Alt+← Alt+→", "With Alt or Ctrl, move by a character"],
  ["Esc", "Let go"],
];

export const remotePanel = (title, path) => (bench) =>
  dialogs.remote(title, `${bench.settings.pages}sentences/${bench.sheet.sentence.id}/${path}/`);

/** `button` puts a command on the toolbar, and `idle` lets it run with no sentence on screen. */
export const COMMANDS = [
  { id: "submit", keys: ["Enter"], title: "Mark the rest no-relation, and submit", run: (bench) => bench.submit() },
  { id: "accept", keys: ["Space"], title: "Accept the suggestions", run: ({ sheet }) => sheet.accept() },
  { id: "flip", keys: ["Shift+F"], title: "Flip the direction", run: ({ sheet }) => sheet.flip() },
  { id: "fold", keys: ["Shift+A"], title: "Show all pairs, or fold them", run: ({ sheet }) => (sheet.unfolded = !sheet.unfolded) },
  { id: "add", keys: ["Shift+N"], title: "New mention", run: ({ keyboard }) => keyboard.startMarking("add") },
  { id: "redraw", keys: ["Shift+R"], title: "Redraw a mention, in place of those under it", run: ({ keyboard }) => keyboard.startMarking("redraw") },
  { id: "gap", keys: ["Shift+G"], title: "Add a part to the mention, or cut a gap in it", run: ({ keyboard }) => keyboard.startMarking("togglePart") },
  { id: "delete", keys: ["Delete"], title: "Delete the mention", run: ({ sheet }) => sheet.remove() },
  { id: "type", keys: ["Shift+T"], title: "Change the mention's type", run: chooseType },
  { id: "concept", keys: ["Shift+L"], title: "Link the mention to a concept", run: chooseConcept },
  { id: "undo", keys: ["Ctrl+Z"], title: "Undo", button: "Undo", run: ({ sheet }) => sheet.undo() },
  { id: "redo", keys: ["Ctrl+Shift+Z", "Ctrl+Y"], title: "Redo", button: "Redo", run: ({ sheet }) => sheet.redo() },
  { id: "unusable", keys: ["Shift+X"], title: "Mark the sentence unusable", button: "Unusable", run: chooseUnusable },
  { id: "context", keys: ["Shift+C"], title: "Show the neighbouring sentences", button: "Context", run: remotePanel("Context", "context") },
  { id: "paper", keys: ["Shift+O"], title: "Open the paper", run: openPaper },
  {
    id: "guidelines",
    keys: ["Shift+D"],
    title: "Show the definitions and guidelines",
    button: "Guidelines",
    idle: true,
    run: (bench) => dialogs.remote("Definitions and guidelines", `${bench.settings.pages}guidelines/`),
  },
  { id: "palette", keys: ["/"], title: "Search every command and label", idle: true, run: palette },
  { id: "keys", keys: ["?"], title: "Show the keys", idle: true, run: showKeys },
];

/** A command that edits the note that goes with the work. */
export const noteCommand = (title, button) => ({
  id: "comment",
  keys: ["Shift+M"],
  title,
  button,
  pressed: ({ sheet }) => Boolean(sheet.work.now.comment),
  run(bench) {
    const { work } = bench.sheet;
    const before = work.now;
    dialogs.write(title, before.comment, (comment) => bench.act(() => work.change({ comment }, { amend: work.now !== before })));
  },
});

function picked({ sheet }) {
  if (!sheet.selected) throw new Refusal("First pick one mention: press its letter, or click it.");
  return sheet.selected;
}

const typeItems = (bench) =>
  bench.settings.types.map(({ name, definition }) => ({ title: name, note: definition, run: () => bench.act(() => bench.sheet.setType(name)) }));

function chooseType(bench) {
  picked(bench);
  dialogs.choose("Type", dialogs.among(typeItems(bench)));
}

function chooseConcept(bench) {
  const mention = picked(bench);
  const item = (title, note, concept) => ({ title, note, run: () => bench.act(() => bench.sheet.setConcept(concept)) });
  const search = async (query) => {
    const { body } = await bench.api.call("GET", `concepts/?${new URLSearchParams({ q: query })}`);
    const found = (body?.results ?? []).map(({ term, concept }) => item(term, concept === term ? "" : concept, concept));
    return [...found, item("No concept", body?.results ? "" : "The vocabulary could not be reached.", undefined)];
  };
  dialogs.choose("Concept", search, bench.sheet.text.surface(mention.spans, " "));
}

function chooseUnusable(bench) {
  const items = Object.entries(UNUSABLE).map(([reason, title]) => ({ title, run: () => bench.act(() => bench.finish(reason)) }));
  dialogs.choose("Why is it unusable?", dialogs.among(items));
}

function openPaper({ sheet }) {
  if (!sheet.sentence.link) throw new Refusal("This document has no PMID, PMCID or DOI to link to.");
  window.open(sheet.sentence.link, "_blank", "noopener");
}

function palette(bench) {
  const { sheet, settings } = bench;
  const commands = bench.commands.filter((command) => sheet || command.idle);
  const items = commands.map(({ id, title, keys }) => ({ title, keys: keys[0], run: () => bench.run(id) }));
  if (sheet) {
    const label = ({ name, digit }) => ({ title: name, note: "label", keys: digit < 10 && String(digit), run: () => bench.act(() => sheet.label(name)) });
    const mention = ({ id, spans }) => ({ title: sheet.text.surface(spans), note: "mention", keys: sheet.work.letter(id), run: () => bench.act(() => sheet.pick(id)) });
    items.unshift(...(sheet.mentionsOnly ? typeItems(bench) : settings.labels.map(label)));
    items.push(...sheet.work.mentions.map(mention));
  }
  dialogs.choose("Commands", dialogs.among(items));
}

function showKeys(bench) {
  const row = (keys, title) => h("tr", {}, h("th.nowrap", { scope: "row" }, keys.flatMap((key) => [key === "…" ? key : kbd(key), " "])), h("td", {}, title));
  const basics = BASICS.map(([keys, title]) => row(keys.split(" "), title));
  const commands = bench.commands.map(({ keys, title }) => row(keys.slice(0, 1), title));
  const all = [...basics, ...commands];
  const half = Math.ceil(all.length / 2);
  dialogs.panel("Keys", h("div.columns.keys", {}, [all.slice(0, half), all.slice(half)].map((rows) => h("table", {}, h("tbody", {}, rows)))));
}
