// Which pairs are offered, and with which labels and directions. The server's table says: `schema.pairs[type][type][label]`
// is "forward", "backward" or "both". No DOM here.

import { NO_RELATION } from "./annotation.js";

// Names are the users' own, so a label called "constructor" must not be found on the prototype.
const entry = (table, name) => (Object.hasOwn(table, name) ? table[name] : undefined);

export class PairRules {
  constructor(schema) {
    this.schema = schema;
  }

  #ways(first, second) {
    return entry(entry(this.schema.pairs, first.type) ?? {}, second.type);
  }

  #nameOneConcept(first, second) {
    return first !== second && Boolean(first.concept) && first.concept === second.concept && !this.schema.noConcept.includes(first.concept);
  }

  offers(first, second) {
    return Boolean(this.#ways(first, second)) && !this.#nameOneConcept(first, second);
  }

  /** Whether the label may run from `head` to `tail`. */
  fits(label, head, tail) {
    if (!this.offers(head, tail)) return false;
    return label === NO_RELATION || ["forward", "both"].includes(entry(this.#ways(head, tail), label));
  }

  /** [head, tail] for the label: in this order if it fits, or else reversed. Undefined if it fits neither way. */
  orient(label, first, second) {
    if (this.fits(label, first, second)) return [first, second];
    return this.fits(label, second, first) ? [second, first] : undefined;
  }

  /** Why two mentions make no pair, or "". */
  whyNoPair(first, second) {
    if (this.#nameOneConcept(first, second)) return "Two mentions of one concept make no pair.";
    return this.#ways(first, second) ? "" : `No label joins ${first.type} and ${second.type}.`;
  }

  /** Why the label cannot run from `head` to `tail`, or "". */
  whyNot(label, head, tail) {
    if (this.fits(label, head, tail)) return "";
    if (this.fits(label, tail, head)) return `“${label}” runs only from ${tail.type} to ${head.type}.`;
    return this.whyNoPair(head, tail) || `“${label}” cannot join ${head.type} and ${tail.type}.`;
  }
}
