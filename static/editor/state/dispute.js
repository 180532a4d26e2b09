// The curators' sides of a dispute, and taking from them. It runs without a page.

import { compare, overlaps } from "./spans.js";
import { NO_RELATION, Refusal, keyOf } from "./annotation.js";

const same = (a, b) => a.type === b.type && !compare(a.spans, b.spans);

/** The one among `mentions` that stands for this one: on the same words or, failing that, the only one that it touches. */
function counterpart(mention, mentions, rivals) {
  const exact = mentions.find((other) => same(other, mention)) ?? mentions.find((other) => !compare(other.spans, mention.spans));
  const free = mentions.filter((other) => !rivals.some((rival) => same(rival, other)));
  const touching = free.filter((other) => mention.spans.some((span) => overlaps(other.spans, span)));
  return exact ?? (touching.length === 1 ? touching[0] : undefined);
}

export class Sides {
  #opening;
  #unusable;

  constructor(sheet, sides) {
    this.sheet = sheet;
    this.all = sides.map((side) => ({ ...side, labels: new Map(side.relations.map((each) => [keyOf(each.head, each.tail), each])) }));
    this.#opening = sheet.saved.mentions;
    this.#unusable = { ...sheet.saved, reason: sheet.sentence.unusable };
    this.taken = null;
  }

  /** The mentions of this side that another lacks, or links to a different concept. */
  contested(side) {
    const shared = (mention) => this.all.every((other) => other.mentions.some((each) => same(each, mention)));
    return side.mentions.filter((mention) => !shared(mention) || this.clashes(mention));
  }

  clashes(mention) {
    const differs = (each) => same(each, mention) && each.concept && each.concept !== mention.concept;
    return Boolean(mention.concept) && this.all.some((side) => side.mentions.some(differs));
  }

  has(mention) {
    return this.sheet.work.mentions.find((each) => same(each, mention));
  }

  isTaken(mention) {
    const there = this.has(mention);
    return Boolean(there) && (!this.clashes(mention) || there.concept === mention.concept);
  }

  /** The reason, while the verdict on screen is that the sentence is unusable. Any edit takes that back. */
  get unusable() {
    const { mentions, labels } = this.sheet.work.now;
    return mentions === this.#unusable.mentions && labels === this.#unusable.labels ? this.#unusable.reason : "";
  }

  /** What this side says of a pair on the sheet, under the sheet's ids. */
  labelOf(side, { first, second }) {
    const [a, b] = [first, second].map((mention) => counterpart(mention, side.mentions, this.sheet.work.mentions)?.id);
    const relation = side.labels.get(keyOf(a, b));
    if (!relation) return undefined;
    const [head, tail] = relation.head === a ? [first, second] : [second, first];
    return { head: head.id, tail: tail.id, label: relation.label };
  }

  takeAll(index) {
    const { mentions, relations } = this.all[index];
    const { work } = this.sheet;
    // Under the ids that the sheet has, so that the letters stay.
    const ids = new Map(mentions.map((mention) => [mention.id, this.has(mention)?.id ?? work.unusedId()]));
    work.restore({
      comment: work.now.comment,
      mentions: mentions.map((mention) => ({ ...mention, id: ids.get(mention.id) })),
      relations: relations.map((relation) => ({ ...relation, head: ids.get(relation.head), tail: ids.get(relation.tail) })),
    });
    this.#unusable = { ...work.now, reason: this.all[index].unusable };
    this.taken = index;
    this.sheet.letGo();
  }

  takeLabel(index) {
    const { sheet } = this;
    const relation = sheet.current && this.all[index] && this.labelOf(this.all[index], sheet.current);
    if (!relation) throw new Refusal("That curator did not judge this pair.");
    sheet.work.judge([relation]);
    sheet.goTo((sheet.unjudged[0] ?? sheet.current).key);
  }

  /** Adds a side's mention, with the labels that all who judged its pairs agree on; or takes it out again. */
  toggle(mention) {
    const { sheet } = this;
    const there = this.has(mention);
    sheet.letGo();
    if (this.isTaken(mention)) return sheet.work.remove([there.id]);
    if (there) return sheet.work.update(there.id, { concept: mention.concept });
    const id = sheet.work.add({ edited: false, ...mention });
    const agreed = sheet.unjudged.filter(({ first, second }) => [first.id, second.id].includes(id)).flatMap((pair) => {
      const [first, ...others] = this.all.map((side) => this.labelOf(side, pair)).filter(Boolean);
      const directed = sheet.schema.directed.includes(first?.label);
      return first && others.every(({ label, head }) => label === first.label && (!directed || head === first.head)) ? first : [];
    });
    sheet.work.judge(agreed, { amend: true });
    sheet.goTo((sheet.unjudged[0] ?? sheet.current)?.key);
  }

  /** Why Enter should ask once more, or "". */
  get doubt() {
    if (this.unusable) return "";
    const related = (pair) => this.all.some((side) => (this.labelOf(side, pair)?.label ?? NO_RELATION) !== NO_RELATION);
    const open = this.sheet.unjudged.filter(related).length;
    if (open) return `${open} disputed ${open > 1 ? "pairs are" : "pair is"} not settled`;
    const untouched = this.sheet.work.mentions === this.#opening && !this.sheet.sentence.revision;
    if (!this.sheet.changed && !this.sheet.sentence.revision && this.all.some((side) => side.unusable)) return "A curator found it unusable";
    return untouched && this.all.some((side) => this.contested(side).length) ? "No disputed mention has been taken" : "";
  }
}
