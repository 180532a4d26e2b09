// The text on the page, and the way between its offsets and the browser's positions.
// A sentence is one text node. An abstract has more, so that its title and its headings stand out.

import { fill, h } from "../../common/dom.js";

// How a structured abstract's sections begin, as in "METHODS AND RESULTS:".
const HEADING = /(?<=^|[.?!)]\s+|\n)\p{Lu}[\p{Lu} ,&/-]{2,40}:/gu;

export class TextNodes {
  // Each text node, with the UTF-16 unit at which it starts.
  #nodes = [];

  constructor(paragraph) {
    this.paragraph = paragraph;
  }

  show({ text, sentence, schema }) {
    this.text = text;
    const { string } = text;
    const marked = schema.unit === "document" ? headingsOf(string, sentence.title) : [];
    const cuts = [...new Set([0, string.length, ...marked.flatMap(({ start, end }) => [start, end])])].sort((a, b) => a - b);
    this.#nodes = cuts.slice(1).map((end, index) => ({ start: cuts[index], node: new Text(string.slice(cuts[index], end)) }));
    const styled = ({ start, node }) => {
      const { kind } = marked.find((each) => each.start === start) ?? {};
      return kind ? h(`b.${kind}`, {}, node) : node;
    };
    fill(this.paragraph, this.#nodes.map(styled));
  }

  /** The span's rectangles, in the window's coordinates. */
  rectangles(span) {
    const [from, to] = span.map((offset) => this.text.units[offset]);
    return this.#nodes.flatMap(({ start, node }) => {
      if (to <= start || from >= start + node.length) return [];
      const range = new Range();
      range.setStart(node, Math.max(0, from - start));
      range.setEnd(node, Math.min(node.length, to - start));
      return [...range.getClientRects()];
    });
  }

  /** The offset of a browser's position, or null if that is outside the text. */
  offsetOf(node, unit) {
    if (!node || !this.paragraph.contains(node)) return null;
    const before = new Range();
    before.setStart(this.paragraph, 0);
    before.setEnd(node, unit);
    return this.text.offsetOfUnit(before.toString().length);
  }
}

/** The title, with the white space after it, and the sections' headings, in UTF-16 units. */
function headingsOf(string, title) {
  const body = title && string.startsWith(title) ? string.length - string.slice(title.length).replace(/^\.?\s*/, "").length : 0;
  const headings = [...string.slice(body).matchAll(HEADING)];
  return [
    ...(body ? [{ start: 0, end: body, kind: "title" }] : []),
    ...headings.map(({ index, 0: words }) => ({ start: body + index, end: body + index + words.length, kind: "section" })),
  ];
}
