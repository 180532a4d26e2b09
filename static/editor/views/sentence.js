// The sentence. It is one text node, and all marks are drawn over and under it, so the text never moves.

import { fill, h, hueOf } from "../../common/dom.js";
import { endOf, sizeOf, startOf } from "../state/spans.js";

const LANE = 5;
const BADGE = 19;
// How far, in pixels, a click may slip.
const SLIP = 5;

export class SentenceView {
  #firstPressed = null;

  constructor(root, bench) {
    this.bench = bench;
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
      document.addEventListener("mouseup", (up) => this.#released(down, up), { once: true });
    });
    new ResizeObserver(() => bench.sheet && this.render()).observe(this.paragraph);
  }

  render() {
    const { sheet, keyboard } = this.bench;
    if (this.paragraph.textContent !== sheet.text.string) this.paragraph.textContent = sheet.text.string;
    this.origin = this.layer.getBoundingClientRect();
    const lit = new Map(sheet.aimed.flatMap(([head, tail]) => [[head, "head"], [tail, "tail"]]));
    if (sheet.selected && sheet.spent) lit.clear();
    if (sheet.selected) lit.set(sheet.selected.id, "head");
    const lanes = lanesOf(sheet.work.mentions);
    const badges = [];
    const marks = sheet.work.mentions.flatMap((mention) => {
      const hue = sheet.schema.types.length > 1 ? hueOf(sheet.schema.types, mention.type) : "hue-none";
      const classes = `${hue}.${lit.get(mention.id) ?? ""}`;
      const boxes = mention.spans.flatMap((span) => this.#boxes(span));
      return [
        this.#underlines(mention, boxes, classes, lanes.get(mention)),
        !keyboard.marking && mention.spans.map((span) => this.#badge(mention, span, classes, badges)),
        mention === sheet.selected && !keyboard.marking && this.#handles(boxes),
      ];
    });
    fill(this.layer, marks, keyboard.hints.map((hint) => this.#hint(hint)));
  }

  /** The span's rectangle on each line that it reaches. */
  #boxes([start, end]) {
    const { units } = this.bench.sheet.text;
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
      const top = box.top + box.height + 1 + LANE * lane;
      const next = boxes[index + 1];
      const left = box.left + box.width;
      return [
        placed(h(`.wash.${classes}`, { "data-mention": mention.id }), box),
        placed(h(`.underline.${classes}`), { left: box.left, top, width: box.width }),
        Math.abs(next?.top - box.top) < 4 && placed(h(`.underline.gap.${classes}`), { left, top, width: next.left - left }),
      ];
    });
  }

  #badge(mention, span, classes, taken) {
    const [box] = this.#boxes(span);
    if (!box) return false;
    let { left } = box;
    while (taken.some((other) => Math.abs(other.top - box.top) < 4 && Math.abs(other.left - left) < BADGE)) left += BADGE;
    taken.push({ left, top: box.top });
    const { sheet } = this.bench;
    const badge = h(
      `button.letter.${classes}`,
      {
        tabindex: -1,
        "aria-label": `Mention ${sheet.work.letter(mention.id)}: ${sheet.text.surface(mention.spans)}`,
        title: [mention.type, mention.concept].filter(Boolean).join(": "),
        onclick: (event) => this.bench.act(() => sheet.pick(mention.id, joinOf(event))),
      },
      sheet.work.letter(mention.id) || "·",
    );
    return placed(badge, { left, top: box.top - BADGE });
  }

  #hint({ key, span }) {
    const [box] = this.#boxes(span);
    const chosen = span === this.bench.keyboard.marking.first;
    return placed(h(`.letter.hint-key.${chosen ? "head" : ""}`, {}, key), { left: box.left, top: box.top - BADGE });
  }

  #handles(boxes) {
    return [boxes[0], boxes.at(-1)].filter(Boolean).map((box, edge) => {
      const title = "Drag to move by words. Hold Alt to move by characters.";
      const handle = h(`.handle.${edge ? "end" : "start"}`, { title, onmousedown: (event) => this.#drag(event, edge) });
      return placed(handle, { left: box.left + edge * box.width, top: box.top, height: box.height });
    });
  }

  #drag(down, edge) {
    down.preventDefault();
    const { sheet } = this.bench;
    const before = sheet.work.now;
    const dragging = new AbortController();
    const follow = (event) => {
      const pointed = this.#offsetAt(event);
      if (pointed === null || !sheet.selected) return;
      const offset = sheet.text.nearest(pointed, edge, event.altKey ? "characters" : "words");
      if (offset === (edge ? endOf : startOf)(sheet.selected.spans)) return;
      // One drag is one step of undo.
      this.bench.act(() => sheet.moveEdge(edge, offset, { amend: sheet.work.now !== before }));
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
    return node === this.paragraph.firstChild ? this.bench.sheet.text.pointAt(unit) : null;
  }

  #released(down, up) {
    const { sheet, keyboard } = this.bench;
    this.root.classList.remove("selecting");
    if (!sheet) return;
    const span = this.#selectedSpan();
    getSelection().removeAllRanges();
    const offset = this.#characterAt(down) ?? this.#offsetAt(down) ?? -1;
    const dragged = Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY) > SLIP;
    // A double click selects a word, unless that is part of a mention already.
    const word = down.detail === 2 && (keyboard.marking || !sheet.mentionsAt(offset).length);
    if (span && (dragged || word)) this.bench.act(() => keyboard.mark(up.altKey ? span : sheet.text.widen(span)));
    // The second half of a double click must not undo the pair that its first half picked.
    else if (!keyboard.marking && !(down.detail > 1 && sheet.picked.length > 1)) this.bench.act(() => sheet.pickAt(offset, joinOf(up)));
  }

  #characterAt({ clientX, clientY }) {
    this.origin = this.layer.getBoundingClientRect();
    const under = (box) => holds(box, clientX - this.origin.left, clientY - this.origin.top);
    return this.bench.sheet.text.characters.find((character) => this.#boxes(character).some(under))?.[0];
  }

  #selectedSpan() {
    const selection = getSelection();
    const node = this.paragraph.firstChild;
    if (selection.isCollapsed || !selection.containsNode(node, true)) return null;
    const range = selection.getRangeAt(0);
    const { text } = this.bench.sheet;
    const start = range.startContainer === node ? text.pointAt(range.startOffset) : 0;
    return [start, range.endContainer === node ? text.pointAt(range.endOffset) : text.length];
  }
}

const joinOf = (event) => (event.shiftKey ? "to" : event.ctrlKey || event.metaKey ? "and" : null);
const holds = (box, x, y) => box.left <= x && x <= box.left + box.width && box.top <= y && y <= box.top + box.height;

function placed(element, box) {
  for (const [side, pixels] of Object.entries(box)) element.style[side] = `${pixels}px`;
  return element;
}

/** Mentions that overlap are underlined at different depths, the shortest nearest to the text. */
function lanesOf(mentions) {
  const lanes = new Map();
  for (const mention of mentions.toSorted((a, b) => sizeOf(a.spans) - sizeOf(b.spans))) {
    const crosses = (other) => startOf(other.spans) < endOf(mention.spans) && startOf(mention.spans) < endOf(other.spans);
    const taken = [...lanes].filter(([other]) => crosses(other)).map(([, lane]) => lane);
    let lane = 0;
    while (taken.includes(lane)) lane += 1;
    lanes.set(mention, lane);
  }
  return lanes;
}
