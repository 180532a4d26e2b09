// The curators' sides on the page: a card for each, and a column for each in the list of pairs.

import { fill, h, hueOf, kbd } from "../../common/dom.js";
import { overlaps } from "../state/spans.js";

const KEYS = ["[", "]"];
const ARROWS = ["←", "→"];

export function renderSides(root, bench, sides, nameOf, anonymous) {
  const card = (side, index) => {
    const contested = sides.contested(side);
    const chip = (mention) =>
      h(
        "button.small.chip",
        { "aria-pressed": String(sides.isTaken(mention)), onclick: () => bench.act(() => sides.toggle(mention)) },
        bench.sheet.text.surface(mention.spans),
        sides.clashes(mention) && h(".hint", {}, ` as ${mention.concept}`),
        bench.settings.types.length > 1 && h(".hint", {}, ` ${mention.type}`),
      );
    return h(
      "div.card",
      {},
      h(
        "div.row",
        {},
        h("b.grow.cut", {}, nameOf(index)),
        side.unsure && h(".tag.warn", {}, "unsure"),
        side.unusable && h(".tag.warn", {}, `unusable: ${side.unusable.replaceAll("-", " ")}`),
        h("button.small", { onclick: () => bench.act(() => sides.takeAll(index)) }, "Take this side ", KEYS[index] && kbd(KEYS[index])),
      ),
      sides.all.some((each) => sides.contested(each).length) && h("p.quote", {}, marked(bench.sheet.text, side.mentions, contested)),
      contested.length > 0 && h("div.chips", {}, contested.map(chip)),
      side.comment && h("p.hint", {}, `“${side.comment}”`),
    );
  };
  const { notes } = bench.sheet.sentence;
  const note = ({ name, text }) => h("p.hint", {}, `${anonymous ? "A curator" : name}: “${text}”`);
  fill(root, sides.all.map(card), notes.length > 0 && h("div.card", {}, h("b", {}, "Also in the inbox"), notes.map(note)));
}

function marked(text, mentions, contested) {
  const cuts = [...new Set([0, text.length, ...mentions.flatMap(({ spans }) => spans.flat())])].sort((a, b) => a - b);
  return cuts.slice(1).map((end, index) => {
    const piece = [cuts[index], end];
    const within = (some) => some.some(({ spans }) => overlaps(spans, piece));
    return within(mentions) ? h(`mark.${within(contested) ? "contested" : ""}`, {}, text.slice(piece)) : text.slice(piece);
  });
}

export function sideColumns(bench, sides, nameOf) {
  const cell = (pair, index) => {
    const relation = sides.labelOf(sides.all[index], pair);
    if (!relation) return h("td.hint", {}, "–");
    const arrow = bench.settings.directed.includes(relation.label) && (relation.head === pair.first.id ? " →" : " ←");
    const take = (event) => {
      event.stopPropagation();
      bench.act(() => (bench.sheet.goTo(pair.key), sides.takeLabel(index)));
    };
    return h("td", {}, h(`button.label.${hueOf(bench.settings.labels, relation.label)}`, { tabindex: -1, onclick: take }, relation.label, arrow));
  };
  const heading = (_, index) => h("th", {}, h(".cut", {}, nameOf(index)), " ", ARROWS[index] && kbd(ARROWS[index]));
  return {
    head: () => h("thead", {}, h("tr", {}, h("th", { colspan: 3 }, "Pair"), sides.all.map(heading), h("th", { colspan: 2 }, "Verdict"))),
    cells: (pair) => sides.all.map((_, index) => cell(pair, index)),
  };
}
