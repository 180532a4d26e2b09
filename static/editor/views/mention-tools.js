// The line under the sentence: the tools for the picked mention, or what the next key will do.

import { counted, fill, h, hueOf, kbd } from "../../common/dom.js";
import { named } from "./pair-list.js";

const MARKING = {
  add: "New mention",
  redraw: "Redraw",
  togglePart: "Add a part, or cut a gap",
};

export function renderInspector(root, bench) {
  const { sheet, keyboard } = bench;
  if (keyboard.marking) return fill(root, marking(bench));
  if (sheet.selected) return fill(root, tools(bench, sheet.selected));
  if (sheet.picked.length) {
    const pairs = counted(sheet.picked.length - 1, "pair");
    return fill(root, h(".hint", {}, `A digit labels ${pairs}. `, kbd(","), " or Ctrl-click adds a mention, ", kbd("-"), " all up to one."));
  }
  const tip = sheet.mentionsOnly ? "Select words to add a mention." : "Select words to add a mention. Two letters go to a pair.";
  const { comment } = sheet.work.now;
  return fill(root, h(".hint.grow.cut", {}, comment ? `Your comment: ${comment}` : `${tip} One letter picks a mention to edit.`));
}

function marking(bench) {
  const { marking, hints } = bench.keyboard;
  const more = hints.length < bench.sheet.text.words.length;
  return [
    h("b", {}, MARKING[marking.action]),
    h(".hint", {}, marking.first ? "Now the key of its last word." : "Select the words, or press the key of the first one."),
    more && h(".hint", {}, kbd("Space"), " more words"),
    h("button.small", { onclick: () => bench.act(() => (bench.keyboard.marking = null)) }, "Cancel ", kbd("Esc")),
  ];
}

function tools(bench, mention) {
  const { sheet } = bench;
  const { types } = sheet.schema;
  const button = (id, text) => h("button.small", { title: bench.titleOf(id), onclick: () => bench.run(id) }, text);
  return [
    h("b.cut", {}, named(sheet, mention)),
    (types.length > 1 || mention.type !== types[0].name) && button("type", h(`.label.${hueOf(types, mention.type)}`, {}, mention.type)),
    button("concept", h(".cut", {}, mention.concept ? `Concept: ${mention.concept}` : "No concept")),
    h(".grow"),
    nudgers(bench, 0),
    nudgers(bench, 1),
    button("gap", "Part or gap"),
    button("delete", "Delete"),
  ];
}

function nudgers(bench, edge) {
  const name = edge ? "end" : "start";
  const steps = [["«", -1, "words"], ["‹", -1, "characters"], ["›", 1, "characters"], ["»", 1, "words"]];
  const buttons = steps.map(([sign, direction, unit]) => {
    const title = `Move the ${name} one ${unit.slice(0, -1)} ${direction < 0 ? "left" : "right"}`;
    const onclick = () => bench.act(() => bench.sheet.nudge(edge, direction, unit));
    return h("button.small", { title, "aria-label": title, "data-repeats": true, onclick }, sign);
  });
  return h(".nudgers", {}, h(".hint", {}, name), buttons);
}
