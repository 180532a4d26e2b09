// The sentence, and mouse actions on it. The text is one text node with the marks drawn over it, so it never moves.

import { fill, h, hueOf } from "../../common/dom.js";
import { describeValues, suggestedValues } from "../state/attributes.js";
import { endOf, lengthOf, startOf } from "../state/spans.js";
import { placeCaptions } from "./concept-captions.js";

const LANE_HEIGHT = 5;
const BADGE_SIZE = 19;
// A press that moves further than this many pixels is a drag, not a click.
const CLICK_TOLERANCE = 5;

export class SentenceView {
  #firstPressed = null;
  #shown = null;

  constructor(root, editor) {
    this.editor = editor;
    this.root = root;
    this.paragraph = root.querySelector(".text");
    this.layer = root.querySelector(".marks");
    document.addEventListener("mousedown", ({ detail, target }) => detail < 2 && (this.#firstPressed = target), { capture: true });
    this.paragraph.addEventListener("mousedown", (down) => {
      if (down.button) return;
      // A double click that began on a dialog or a letter is not meant for the words that are now under the pointer.
      if (down.detail > 1 && this.#firstPressed !== this.paragraph) return down.preventDefault();
      getSelection().removeAllRanges();
      // A handle or a letter under the pointer would cut the selection short.
      root.classList.add("selecting");
      // On the document, as a selection often ends outside the sentence.
      document.addEventListener("mouseup", (up) => this.#onMouseUp(down, up), { once: true });
    });
    new ResizeObserver(() => editor.controller && this.render()).observe(this.paragraph);
  }

  render() {
    const { controller, keyboard } = this.editor;
    if (this.paragraph.textContent !== controller.text.string) this.paragraph.textContent = controller.text.string;
    // The room for captions under the lines is settled once for each sentence, so that the text stays put during edits.
    if (this.#shown !== controller)
      this.root.classList.toggle(
        "captioned",
        controller.annotation.mentions.some(({ concept }) => concept),
      );
    this.#shown = controller;
    this.origin = this.layer.getBoundingClientRect();
    const roles = new Map(
      controller.activePairs.flatMap(([head, tail]) => [
        [head, "head"],
        [tail, "tail"],
      ]),
    );
    if (controller.selectedMention && controller.selectionEdited) roles.clear();
    if (controller.selectedMention) roles.set(controller.selectedMention.id, "head");
    const lanes = lanesOf(controller.annotation.mentions);
    const badges = [];
    const captions = [];
    const marks = controller.annotation.mentions.flatMap((mention) => {
      const hue = controller.schema.types.length > 1 ? hueOf(controller.schema.types, mention.type) : "hue-none";
      const classes = `${hue}.${roles.get(mention.id) ?? ""}`;
      const boxes = mention.spans.flatMap((span) => this.#boxes(span));
      const firstBadge = badges.length;
      const letters = !keyboard.marking && mention.spans.map((span) => this.#badge(mention, span, classes, badges));
      const caption = badges[firstBadge] && this.#caption(mention, classes);
      if (caption) captions.push({ element: caption, badge: badges[firstBadge], box: boxes[0], lane: deepestLane(mention, lanes) });
      return [
        this.#underlines(mention, boxes, classes, lanes.get(mention)),
        letters,
        caption,
        mention === controller.selectedMention && !keyboard.marking && this.#handles(boxes),
      ];
    });
    fill(
      this.layer,
      marks,
      keyboard.hints.map((hint) => this.#hint(hint)),
    );
    this.#placeCaptions(captions, badges);
  }

  #caption(mention, classes) {
    const { concept, attributes = {} } = mention;
    const word = ([name, value]) => (value === true ? name : value);
    const values = [
      ...Object.entries(attributes).map((each) => h("b", {}, word(each), " ")),
      ...suggestedValues(this.editor.controller, mention).map((each) => h("i", {}, word(each), "? ")),
    ];
    const content = [...values, concept && this.editor.conceptNames.of(concept)].filter(Boolean);
    return content.length > 0 && h(`.concept.${classes}`, {}, content);
  }

  #placeCaptions(captions, badges) {
    const roomBelow = this.root.classList.contains("captioned");
    const measured = captions.map(({ element, badge, box, lane }) => {
      const below = roomBelow ? box.top + box.height + 3 + LANE_HEIGHT * lane : null;
      return { badge, box, below, width: Math.ceil(element.getBoundingClientRect().width) };
    });
    placeCaptions(measured, badges, BADGE_SIZE, this.origin.width).forEach(({ maxWidth, ...place }, index) =>
      positioned(captions[index].element, { ...place, maxWidth: Math.max(0, maxWidth) }),
    );
  }

  /** The span's rectangle on each line that it reaches. */
  #boxes([start, end]) {
    const { units } = this.editor.controller.text;
    const range = new Range();
    range.setStart(this.paragraph.firstChild, units[start]);
    range.setEnd(this.paragraph.firstChild, units[end]);
    const all = [...range.getClientRects()];
    const wide = all.filter((box) => box.width > 0.5);
    return (wide.length ? wide : all).map(({ left, top, width, height }) => ({
      left: left - this.origin.left,
      top: top - this.origin.top,
      width,
      height,
    }));
  }

  #underlines(mention, boxes, classes, lane) {
    return boxes.flatMap((box, index) => {
      const top = box.top + box.height + 1 + LANE_HEIGHT * lane;
      const next = boxes[index + 1];
      const left = box.left + box.width;
      return [
        positioned(h(`.highlight.${classes}`, { "data-mention": mention.id }), box),
        positioned(h(`.underline.${classes}`), { left: box.left, top, width: box.width }),
        Math.abs(next?.top - box.top) < 4 && positioned(h(`.underline.gap.${classes}`), { left, top, width: next.left - left }),
      ];
    });
  }

  #badge(mention, span, classes, taken) {
    const [box] = this.#boxes(span);
    if (!box) return false;
    let { left } = box;
    while (taken.some((other) => Math.abs(other.top - box.top) < 4 && Math.abs(other.left - left) < BADGE_SIZE)) left += BADGE_SIZE;
    taken.push({ left, top: box.top });
    const { controller } = this.editor;
    const badge = h(
      `button.letter.${classes}`,
      {
        tabindex: -1,
        "aria-label": `Mention ${controller.annotation.letter(mention.id)}: ${controller.text.surface(mention.spans)}`,
        title: this.#description(mention),
        onclick: (event) => this.editor.act(() => controller.selectMention(mention.id, joinOf(event))),
      },
      controller.annotation.letter(mention.id) || "·",
    );
    return positioned(badge, { left, top: box.top - BADGE_SIZE });
  }

  #description({ type, concept, attributes }) {
    const names = concept ? new Set([this.editor.conceptNames.of(concept), concept]) : [];
    return [type, ...names, ...describeValues(attributes)].join("\n");
  }

  #hint({ key, span }) {
    const [box] = this.#boxes(span);
    const chosen = span === this.editor.keyboard.marking.first;
    return positioned(h(`.letter.hint-key.${chosen ? "head" : ""}`, {}, key), { left: box.left, top: box.top - BADGE_SIZE });
  }

  #handles(boxes) {
    return [boxes[0], boxes.at(-1)].filter(Boolean).map((box, edge) => {
      const title = "Drag to move by words. Hold Alt to move by characters.";
      const handle = h(`.handle.${edge ? "end" : "start"}`, { title, onmousedown: (event) => this.#drag(event, edge) });
      return positioned(handle, { left: box.left + edge * box.width, top: box.top, height: box.height });
    });
  }

  #drag(down, edge) {
    down.preventDefault();
    const { controller } = this.editor;
    const before = controller.annotation.snapshot;
    const dragging = new AbortController();
    const follow = (event) => {
      const pointed = this.#offsetAt(event);
      if (pointed === null || !controller.selectedMention) return;
      const offset = controller.text.nearest(pointed, edge, event.altKey ? "characters" : "words");
      if (offset === (edge ? endOf : startOf)(controller.selectedMention.spans)) return;
      // One drag is one step of undo.
      this.editor.act(() => controller.mentionEditor.moveEdge(edge, offset, { amend: controller.annotation.snapshot !== before }));
    };
    this.root.classList.add("dragging");
    document.addEventListener("mousemove", follow, { signal: dragging.signal });
    const drop = () => {
      dragging.abort();
      this.root.classList.remove("dragging");
    };
    document.addEventListener("mouseup", drop, { once: true });
  }

  #offsetAt({ clientX, clientY }) {
    const position = document.caretPositionFromPoint?.(clientX, clientY);
    // Safari has only the older call.
    const range = position ? null : document.caretRangeFromPoint?.(clientX, clientY);
    const [node, unit] = position ? [position.offsetNode, position.offset] : [range?.startContainer, range?.startOffset];
    return node === this.paragraph.firstChild ? this.editor.controller.text.offsetOfUnit(unit) : null;
  }

  #onMouseUp(down, up) {
    const { controller, keyboard } = this.editor;
    this.root.classList.remove("selecting");
    if (!controller) return;
    const span = this.#selectedSpan();
    getSelection().removeAllRanges();
    const offset = this.#characterAt(down) ?? this.#offsetAt(down) ?? -1;
    const dragged = Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY) > CLICK_TOLERANCE;
    // A double click selects a word, unless that is part of a mention already.
    const word = down.detail === 2 && (keyboard.marking || !controller.mentionsAt(offset).length);
    if (span && (dragged || word)) this.editor.act(() => keyboard.mark(up.altKey ? span : controller.text.expandToWords(span)));
    // The second half of a double click must not undo the pair that its first half selected.
    else if (!keyboard.marking && !(down.detail > 1 && controller.selectedIds.length > 1))
      this.editor.act(() => controller.selectAt(offset, joinOf(up)));
  }

  #characterAt({ clientX, clientY }) {
    this.origin = this.layer.getBoundingClientRect();
    const under = (box) => contains(box, clientX - this.origin.left, clientY - this.origin.top);
    return this.editor.controller.text.characters.find((character) => this.#boxes(character).some(under))?.[0];
  }

  #selectedSpan() {
    const selection = getSelection();
    const node = this.paragraph.firstChild;
    if (selection.isCollapsed || !selection.containsNode(node, true)) return null;
    const range = selection.getRangeAt(0);
    const { text } = this.editor.controller;
    const start = range.startContainer === node ? text.offsetOfUnit(range.startOffset) : 0;
    return [start, range.endContainer === node ? text.offsetOfUnit(range.endOffset) : text.length];
  }
}

const joinOf = (event) => (event.shiftKey ? "to" : event.ctrlKey || event.metaKey ? "and" : null);
const contains = (box, x, y) => box.left <= x && x <= box.left + box.width && box.top <= y && y <= box.top + box.height;

function positioned(element, box) {
  for (const [side, pixels] of Object.entries(box)) element.style[side] = `${pixels}px`;
  return element;
}

const cross = (a, b) => startOf(a.spans) < endOf(b.spans) && startOf(b.spans) < endOf(a.spans);
const deepestLane = (mention, lanes) => Math.max(...[...lanes].filter(([other]) => cross(mention, other)).map(([, lane]) => lane));

/** Mentions that overlap are underlined at different depths, the shortest nearest to the text. */
function lanesOf(mentions) {
  const lanes = new Map();
  for (const mention of mentions.toSorted((a, b) => lengthOf(a.spans) - lengthOf(b.spans))) {
    const taken = [...lanes].filter(([other]) => cross(mention, other)).map(([, lane]) => lane);
    let lane = 0;
    while (taken.includes(lane)) lane += 1;
    lanes.set(mention, lane);
  }
  return lanes;
}
