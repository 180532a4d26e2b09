// The sentence or abstract, and mouse actions on it. The marks are drawn over the text, so it never moves.

import { fill, h, hueOf } from "../../common/dom.js";
import { describeValues, suggestedValues } from "../state/attributes.js";
import { endOf, lengthOf, overlaps, startOf } from "../state/spans.js";
import { placeCaptions } from "./concept-captions.js";
import { joinOf, rolesOf } from "./entity-list.js";
import { TextNodes } from "./text-nodes.js";

// In pixels. An abstract is set closer than a sentence.
const SIZES = { sentence: { lane: 5, badge: 19 }, document: { lane: 3, badge: 13 } };
// A press that moves further than this many pixels is a drag, not a click.
const CLICK_TOLERANCE = 5;

export class SentenceView {
  #firstPressed = null;
  #shown = null;
  #scrolledFor = "";

  constructor(root, editor) {
    this.editor = editor;
    this.root = root;
    this.paragraph = root.querySelector(".text");
    this.nodes = new TextNodes(this.paragraph);
    this.wholeDocuments = editor.wholeDocuments;
    this.size = SIZES[editor.settings.unit];
    this.layer = root.querySelector(".marks");
    document.addEventListener("mousedown", ({ detail, target }) => detail < 2 && (this.#firstPressed = target), { capture: true });
    this.paragraph.addEventListener("mousedown", (down) => {
      if (down.button) return;
      // A double click that began on a dialog or a letter is not meant for the words that are now under the pointer.
      if (down.detail > 1 && !this.paragraph.contains(this.#firstPressed)) return down.preventDefault();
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
    const fresh = this.#shown !== controller;
    if (fresh) {
      this.nodes.show(controller);
      // The room for captions under the lines is settled once for each sentence, so that the text stays put during edits.
      this.root.classList.toggle("captioned", !this.wholeDocuments && controller.annotation.mentions.some(({ concept }) => concept));
      this.root.parentElement.scrollTop = 0;
    }
    this.#shown = controller;
    this.origin = this.layer.getBoundingClientRect();
    const roles = rolesOf(controller);
    const lanes = lanesOf(controller.annotation.mentions);
    const badges = [];
    const captions = [];
    const marks = controller.annotation.mentions.flatMap((mention) => {
      const hue = controller.schema.types.length > 1 ? hueOf(controller.schema.types, mention.type) : "hue-none";
      const entities = controller.annotation.entitiesWith(mention.id);
      const role = entities.map(({ id }) => roles.get(id)).find(Boolean);
      const classes = `${hue}.${role ?? ""}.${mention === controller.selectedMention ? "picked" : ""}`;
      const boxes = mention.spans.flatMap((span) => this.#boxes(span));
      const firstBadge = badges.length;
      const letters =
        !keyboard.marking &&
        mention.spans.flatMap((span) => entities.map(({ id }) => this.#badge(mention, id, span, `${hue}.${roles.get(id) ?? ""}`, badges)));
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
      this.wholeDocuments && this.#sharedSentences().flatMap((span) => this.#boxes(span).map((box) => positioned(h(".shared"), box))),
      keyboard.hints.map((hint) => this.#hint(hint)),
    );
    this.#placeCaptions(captions, badges);
    if (this.wholeDocuments) this.#follow(fresh);
  }

  turnPage(direction) {
    const frame = this.root.parentElement;
    frame.scrollBy(0, direction * frame.clientHeight * 0.8);
  }

  #sharedSentences() {
    const { controller } = this.editor;
    if (controller.activePairs.length !== 1 || controller.selectionEdited) return [];
    const [first, second] = controller.ends(...controller.activePairs[0]);
    return controller.sharedSentences({ first, second });
  }

  /** Scrolls to what has just been chosen, unless some of it is in view. A curator starts at the top of an abstract. */
  #follow(fresh) {
    const { controller, keyboard } = this.editor;
    const chosen = JSON.stringify([keyboard.marking?.page, controller.selectedMention?.id, controller.activePairs]);
    const moved = chosen !== this.#scrolledFor;
    this.#scrolledFor = chosen;
    if (fresh ? !controller.inQuestion : !moved) return;
    const kinds = [".hint-key", ".highlight.picked", ".shared", ".highlight.tail"];
    const marks = kinds.map((kind) => [...this.layer.querySelectorAll(kind)]).find(({ length }) => length) ?? [];
    const { top, bottom } = this.root.parentElement.getBoundingClientRect();
    const inView = (mark) => mark.getBoundingClientRect().top >= top && mark.getBoundingClientRect().bottom <= bottom;
    if (keyboard.marking ? !marks.every(inView) : !marks.some(inView)) marks[0]?.scrollIntoView({ block: "center" });
  }

  #caption(mention, classes) {
    const { concept, attributes = {} } = mention;
    const word = ([name, value]) => (value === true ? name : value);
    const values = [
      ...Object.entries(attributes).map((each) => h("b", {}, word(each), " ")),
      ...suggestedValues(this.editor.controller, mention).map((each) => h("i", {}, word(each), "? ")),
    ];
    const content = [...values, concept && !this.wholeDocuments && this.editor.conceptNames.of(concept)].filter(Boolean);
    return content.length > 0 && h(`.concept.${classes}`, {}, content);
  }

  #placeCaptions(captions, badges) {
    const roomBelow = this.root.classList.contains("captioned");
    const measured = captions.map(({ element, badge, box, lane }) => {
      const below = roomBelow ? box.top + box.height + 3 + this.size.lane * lane : null;
      return { badge, box, below, width: Math.ceil(element.getBoundingClientRect().width) };
    });
    placeCaptions(measured, badges, this.size.badge, this.origin.width).forEach(({ maxWidth, ...place }, index) =>
      positioned(captions[index].element, { ...place, maxWidth: Math.max(0, maxWidth) }),
    );
  }

  /** The span's rectangle on each line that it reaches. */
  #boxes(span) {
    const all = this.nodes.rectangles(span);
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
      const top = box.top + box.height + 1 + this.size.lane * lane;
      const next = boxes[index + 1];
      const left = box.left + box.width;
      return [
        positioned(h(`.highlight.${classes}`, { "data-mention": mention.id }), box),
        positioned(h(`.underline.${classes}`), { left: box.left, top, width: box.width }),
        Math.abs(next?.top - box.top) < 4 && positioned(h(`.underline.gap.${classes}`), { left, top, width: next.left - left }),
      ];
    });
  }

  #badge(mention, entityId, span, classes, taken) {
    const [box] = this.#boxes(span);
    if (!box) return false;
    const { controller } = this.editor;
    const letter = controller.annotation.letter(entityId);
    const width = this.size.badge * (letter.length > 1 ? 1.5 : 1);
    let { left } = box;
    const covers = (other) => Math.abs(other.top - box.top) < 4 && left < other.left + other.width && other.left < left + width;
    while (taken.some(covers)) left += this.size.badge;
    taken.push({ left, top: box.top, width });
    const badge = h(
      `button.letter.${classes}`,
      {
        tabindex: -1,
        "aria-label": `Mention ${letter}: ${controller.text.surface(mention.spans)}`,
        title: this.#description(mention),
        onclick: (event) => this.editor.act(() => controller.selectMention(mention.id, joinOf(event), entityId)),
      },
      letter || "·",
    );
    return positioned(badge, { left, top: box.top - this.size.badge });
  }

  #description({ type, concept, attributes }) {
    const names = concept ? new Set([this.editor.conceptNames.of(concept), concept]) : [];
    return [type, ...names, ...describeValues(attributes)].join("\n");
  }

  #hint({ key, span }) {
    const [box] = this.#boxes(span);
    const chosen = span === this.editor.keyboard.marking.first;
    return positioned(h(`.letter.hint-key.${chosen ? "head" : ""}`, {}, key), { left: box.left, top: box.top - this.size.badge });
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
    return this.nodes.offsetOf(node, unit);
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
    // Measuring every character of an abstract would be slow. Only those of mentions matter.
    const { annotation, text } = this.editor.controller;
    const hit = annotation.mentions.flatMap(({ spans }) => spans).filter((span) => this.#boxes(span).some(under));
    return text.characters.find((character) => overlaps(hit, character) && this.#boxes(character).some(under))?.[0];
  }

  #selectedSpan() {
    const selection = getSelection();
    if (selection.isCollapsed || !selection.containsNode(this.paragraph, true)) return null;
    const { startContainer, startOffset, endContainer, endOffset } = selection.getRangeAt(0);
    const end = this.nodes.offsetOf(endContainer, endOffset) ?? this.editor.controller.text.length;
    return [this.nodes.offsetOf(startContainer, startOffset) ?? 0, end];
  }
}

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
