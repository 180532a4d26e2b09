// The curators' sides on the page: a card for each, and a column for each in the list of pairs.

import { fill, h, hueOf, kbd } from "../../common/dom.js";
import { describeValue, describeValues, valueOf } from "../state/attributes.js";
import { overlaps } from "../state/spans.js";
import { attributeTags } from "./attributes.js";
import { labelText } from "./pair-list.js";

const KEYS = ["[", "]"];
const ARROWS = ["←", "→"];

export function renderSides(root, editor, dispute, nameOf, anonymous) {
  const card = (side, index) => {
    const contested = dispute.contested(side);
    const chip = (mention) =>
      h(
        "button.small.chip",
        { "aria-pressed": String(dispute.isTaken(mention)), onclick: () => editor.act(() => dispute.toggle(mention)) },
        editor.controller.text.surface(mention.spans),
        dispute.hasConceptClash(mention) && h(".hint", {}, " ", describeLink(editor, dispute, mention)),
        editor.settings.types.length > 1 && h(".hint", {}, ` ${mention.type}`),
        dispute.hasAttributeClash(mention) && h(".hint", {}, `, ${describeValues(mention.attributes).join(", ") || "no attributes"}`),
      );
    const paperChip = (attribute) => {
      const [value, verdict] = [side, editor.controller.annotation.snapshot].map((each) => valueOf(each.attributes, attribute.name));
      const onclick = () => editor.act(() => dispute.takeAttribute(attribute, side));
      const properties = { "aria-pressed": String(value === verdict), onclick };
      return value && h("button.small.chip", properties, describeValue(attribute.name, value), h(".hint", {}, " for the paper"));
    };
    const chips = [...contested.map(chip), ...dispute.contestedAttributes.map(paperChip)].filter(Boolean);
    return h(
      "div.card",
      {},
      h(
        "div.row",
        {},
        h("b.grow.cut", {}, nameOf(index)),
        side.unsure && h(".tag.warn", {}, "unsure"),
        side.unusable && h(".tag.warn", {}, `unusable: ${side.unusable.replaceAll("-", " ")}`),
        h("button.small", { onclick: () => editor.act(() => dispute.takeAll(index)) }, "Take this side ", KEYS[index] && kbd(KEYS[index])),
      ),
      editor.settings.unit !== "document" &&
        dispute.sides.some((each) => dispute.contested(each).some((mention) => !dispute.hasAttributeClash(mention))) &&
        h("p.quote", {}, marked(editor.controller.text, side.mentions, contested)),
      chips.length > 0 && h("div.chips", {}, chips),
      side.comment && h("p.hint", {}, `“${side.comment}”`),
    );
  };
  const { notes } = editor.controller.sentence;
  const note = ({ name, text }) => h("p.hint", {}, `${anonymous ? "A curator" : name}: “${text}”`);
  fill(root, dispute.sides.map(card), notes.length > 0 && h("div.card", {}, h("b", {}, "Also in the inbox"), notes.map(note)));
}

/** A side's concept for a mention, or else how it grouped the mention. */
export function describeLink({ conceptNames, controller }, dispute, mention) {
  const others = dispute.groupOf(mention)?.filter((each) => each !== mention);
  if (!others) return `as ${conceptNames.withId(mention.concept)}`;
  const words = new Set(others.map(({ spans }) => controller.text.surface(spans)));
  return others.length ? `grouped with ${[...words].join(", ")}` : "on its own";
}

function marked(text, mentions, contested) {
  const cuts = [...new Set([0, text.length, ...mentions.flatMap(({ spans }) => spans.flat())])].sort((a, b) => a - b);
  return cuts.slice(1).map((end, index) => {
    const piece = [cuts[index], end];
    const within = (some) => some.some(({ spans }) => overlaps(spans, piece));
    return within(mentions) ? h(`mark.${within(contested) ? "contested" : ""}`, {}, text.slice(piece)) : text.slice(piece);
  });
}

export function sideColumns(editor, dispute, nameOf) {
  const cell = (pair, index) => {
    const relation = dispute.labelOf(dispute.sides[index], pair);
    if (!relation) return h("td.hint", {}, "–");
    const arrow = editor.settings.directed.includes(relation.label) && (relation.head === pair.first.id ? " →" : " ←");
    const take = (event) => {
      event.stopPropagation();
      editor.act(() => (editor.controller.goTo(pair.key), dispute.takeLabel(index)));
    };
    const text = [labelText(editor.controller, relation), arrow];
    return h(
      "td.side",
      { onclick: take },
      h(`button.label.${hueOf(editor.settings.labels, relation.label)}`, { tabindex: -1 }, text),
      relation.attributes && h(".tags", {}, attributeTags(editor, "relation", relation.attributes)),
    );
  };
  const heading = (_, index) => h("th", {}, h(".cut", {}, nameOf(index)), " ", ARROWS[index] && kbd(ARROWS[index]));
  return {
    head: () =>
      h("thead", {}, h("tr", {}, h("th", { colspan: 3 }, "Pair"), dispute.sides.map(heading), h("th", { colspan: 2 }, "Verdict"))),
    cells: (pair) => dispute.sides.map((_, index) => cell(pair, index)),
  };
}
