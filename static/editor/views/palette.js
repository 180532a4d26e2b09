// The command palette (/) and the list of keys (?). Both are built from the editor's commands.

import { h, kbd } from "../../common/dom.js";
import { valueItems } from "./attributes.js";
import * as dialogs from "./dialogs.js";

// The keys that state/keyboard.js handles, which are not commands. Some are for one kind of unit.
const BASIC_KEYS = [
  ["1 … 9", "Label the current pair, and go on to the next"],
  ["0", "Clear its label"],
  ["↑ ↓", "Go to another pair"],
  ["a c", "Go to the pair of a and c; a directed label then runs from a to c"],
  ["a 1", "Label every open pair of a", "sentence"],
  ["a c 1 d 2", "Label a with c, then a with d: the first entity stays chosen", "document"],
  ["a a", "Pick a's next mention", "document"],
  ["a , a 1", "Label a with itself", "document"],
  ["a c , e 1", "Label a with c, and a with e"],
  ["a c - f 1", "Label a with each of c to f"],
  ["a ⇧1 … ⇧9", "Give a the mention type with that number"],
  ["a ← →", "Move the end of a by a word"],
  ["a ⇧← ⇧→", "Move its start by a word"],
  ["a Alt+← Alt+→", "With Alt or Ctrl, move by a character"],
  ["Esc", "Let go"],
];

const typeItems = (editor) =>
  editor.settings.types.map(({ name, digit }) => ({
    title: name,
    note: "mention type",
    keys: digit < 10 && `${editor.controller.mentionsOnly ? "" : "Shift+"}${digit}`,
    run: () => editor.act(() => editor.controller.mentionEditor.setType(name)),
  }));

export function showPalette(editor) {
  const { controller, settings } = editor;
  const commands = editor.commands.filter((command) => controller || command.idle);
  const items = commands.map(({ id, title, keys }) => ({ title, keys: keys[0], run: () => editor.run(id) }));
  if (controller) {
    const label = ({ name, digit }) => ({
      title: name,
      note: "label",
      keys: digit < 10 && String(digit),
      run: () => editor.act(() => controller.label(name)),
    });
    const mention = ({ id, spans }) => ({
      title: controller.text.surface(spans),
      note: "mention",
      keys: controller.annotation.letter(controller.annotation.entitiesWith(id)[0].id),
      run: () => editor.act(() => controller.selectMention(id)),
    });
    const typed = controller.mentionsOnly || (controller.selectedMention && settings.types.length > 1);
    items.unshift(...settings.labels.map(label), ...(typed ? typeItems(editor) : []));
    items.push(...settings.attributes.flatMap((attribute) => valueItems(editor, attribute)));
    items.push(...controller.annotation.mentions.map(mention));
  }
  dialogs.choose("Commands", dialogs.searchIn(items));
}

export function showKeys(editor) {
  const row = (keys, title) =>
    h(
      "tr",
      {},
      h(
        "th.nowrap",
        { scope: "row" },
        keys.flatMap((key) => [key === "…" ? key : kbd(key), " "]),
      ),
      h("td", {}, title),
    );
  const known = BASIC_KEYS.filter(([, , unit]) => !unit || unit === editor.settings.unit);
  const basics = known.map(([keys, title]) => row(keys.split(" "), title));
  const commands = editor.commands.map(({ keys, title }) => row(keys.slice(0, 1), title));
  const all = [...basics, ...commands];
  const half = Math.ceil(all.length / 2);
  dialogs.panel(
    "Keys",
    h(
      "div.columns.keys",
      {},
      [all.slice(0, half), all.slice(half)].map((rows) => h("table", {}, h("tbody", {}, rows))),
    ),
  );
}
