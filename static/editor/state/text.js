// A sentence's text. Browsers count UTF-16 units; every offset that leaves this module counts code points.

const graphemes = new Intl.Segmenter("en", { granularity: "grapheme" });
const WORD = /^[\p{L}\p{N}\p{Extended_Pictographic}]/u;

export class Text {
  #segments = null;

  constructor(string) {
    this.string = string;
    this.units = [0];
    for (const point of string) this.units.push(this.units.at(-1) + point.length);
    this.length = this.units.length - 1;
  }

  get characters() {
    return this.#segmented().characters;
  }

  get words() {
    return this.#segmented().words;
  }

  /** A boundary never falls inside what a reader sees as one character. Only editing needs them, and an abstract has many. */
  #segmented() {
    if (this.#segments) return this.#segments;
    const [characters, words] = [[], []];
    let start = 0;
    for (const { segment } of graphemes.segment(this.string)) {
      const end = start + [...segment].length;
      if (segment.trim()) characters.push([start, end]);
      if (WORD.test(segment)) {
        if (words.at(-1)?.[1] === start) words.at(-1)[1] = end;
        else words.push([start, end]);
      }
      start = end;
    }
    return (this.#segments = { characters, words });
  }

  offsetOfUnit(unit) {
    const point = this.units.findIndex((each) => each >= unit);
    return point < 0 ? this.length : point;
  }

  slice([start, end]) {
    return this.string.slice(this.units[start], this.units[end]);
  }

  surface(spans, gap = " … ") {
    return spans.map((span) => this.slice(span)).join(gap);
  }

  /** The span without white space at its ends and with whole characters, or null if nothing is left. */
  trim([start, end]) {
    const inside = this.characters.filter((each) => each[1] > start && each[0] < end);
    return inside.length && start < end ? [inside[0][0], inside.at(-1)[1]] : null;
  }

  /** The span expanded to whole words. It never grows over a digit, as citation numbers are often attached to words. */
  expandToWords([start, end]) {
    const cuts = (offset) => /^[\p{Ll}\p{Lu}]\p{Ll}$/u.test(offset > 0 ? this.slice([offset - 1, Math.min(offset + 1, this.length)]) : "");
    while (cuts(start)) start -= 1;
    while (cuts(end)) end += 1;
    return [start, end];
  }

  /** The offsets where a start (edge 0) or an end (edge 1) may be. `unit` is "words" or "characters". */
  boundaries(edge, unit) {
    return this[unit].map((span) => span[edge]);
  }

  step(offset, edge, direction, unit) {
    const boundaries = this.boundaries(edge, unit);
    return direction > 0 ? boundaries.find((stop) => stop > offset) : boundaries.findLast((stop) => stop < offset);
  }

  nearest(offset, edge, unit) {
    const nearer = (best, stop) => (Math.abs(stop - offset) < Math.abs(best - offset) ? stop : best);
    return this.boundaries(edge, unit).reduce(nearer, Infinity);
  }
}
