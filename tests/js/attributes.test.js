import assert from "node:assert/strict";
import { test } from "node:test";

import { isNegated, setAttribute, stepAttribute } from "../../static/editor/state/attributes.js";
import { differences } from "../../static/editor/state/diff.js";
import { Dispute } from "../../static/editor/state/dispute.js";
import { SCHEMA, editorWith } from "./editor-fixture.js";
import { OFFLINE, fakeSite } from "./fake-site.js";

const certainty = { name: "certainty", on: "relation", values: ["asserted", "hedged", "negated"], implied: "asserted" };
const plural = { name: "plural", on: "mention", values: [], implied: false };
const species = { name: "species", on: "document", values: ["rat", "mouse"], implied: null };
const schema = { ...SCHEMA, attributes: [certainty, plural, species], negating: [["certainty", "negated"]] };
const NEGATED = { certainty: "negated" };

const open = (more) => editorWith("[vagus] to [gut] and [heart]", { schema, document: "A", ...more });
const attributesIn = ({ relations }) => relations.map(({ attributes }) => attributes);

test("the key steps through the values of the label that was just given, and each step can be undone", () => {
  const { controller, type } = open();
  type("1");
  const seen = [1, 2, 3].map(() => (stepAttribute(controller, certainty), attributesIn(controller.annotation.content())[0]));
  assert.deepEqual(seen, [NEGATED, { certainty: "hedged" }, undefined]);
  controller.undo();
  controller.undo();
  assert.ok(isNegated(schema, controller.annotation.content().relations[0]));
});

test("relabelling, flipping and the rest keep attributes, and no-relation has none", () => {
  const { controller, type } = open();
  type("a 1");
  setAttribute(controller, certainty, "negated");
  type("a b 3");
  controller.flip();
  assert.deepEqual(attributesIn(controller.submission()), [NEGATED, NEGATED, undefined]);
  type("a c 4");
  assert.deepEqual(attributesIn(controller.submission()), [NEGATED, undefined, undefined]);
  assert.throws(() => stepAttribute(controller, certainty), /First label the pair/);
});

test("an accepted suggestion brings its attributes", () => {
  const { controller } = open({ suggestions: [{ head: "m1", tail: "m2", label: "anatomical", confidence: 0.9, attributes: NEGATED }] });
  controller.accept();
  assert.deepEqual(controller.submission().relations[0], { head: "m1", tail: "m2", label: "anatomical", attributes: NEGATED });
});

test("a mention's suggested attribute is saved only once it is accepted, and only for the words that it was meant for", () => {
  const { controller, type } = open({ suggested_mention_attributes: { m1: { plural: true }, m2: { plural: true } } });
  const saved = () => controller.submission().mentions.map(({ attributes }) => attributes);
  assert.deepEqual([saved(), controller.submitWarning], [[undefined, undefined, undefined], ""]);
  type("b ArrowRight");
  controller.accept();
  assert.deepEqual(saved(), [{ plural: true }, undefined, undefined]);
});

test("a mention's yes or no toggles, and survives resizing", () => {
  const { controller, type } = open();
  assert.throws(() => stepAttribute(controller, plural), /First pick one mention/);
  type("a");
  stepAttribute(controller, plural);
  type("ArrowRight");
  assert.deepEqual(controller.selectedMention.attributes, { plural: true });
  stepAttribute(controller, plural);
  assert.equal(controller.selectedMention.attributes, undefined);
});

test("the paper's attributes are sent only from the sentence on which they were changed", () => {
  const { controller } = open({ attributes: { species: "rat" } });
  assert.ok(!("attributes" in controller.submission()));
  stepAttribute(controller, species);
  const draft = controller.annotation.content();
  assert.deepEqual([draft.attributes, draft.attributes_seen], [{ species: "mouse" }, { species: "rat" }]);
  assert.deepEqual(open({ attributes: { species: "rat" }, draft }).controller.submission().attributes, { species: "mouse" });
  const setSince = open({ attributes: { species: "rat", design: "trial" }, draft });
  assert.deepEqual(setSince.controller.submission().attributes, { species: "mouse", design: "trial" });
  controller.undo();
  assert.ok(!("attributes" in controller.submission()));
});

for (const leave of ["submit", "skip"]) {
  test(`after a ${leave} while offline, the paper's prefetched sentence has the attribute, and another paper's has not`, async (t) => {
    for (const [papers, expected] of [
      [["A", "A"], { species: "rat" }],
      [["A", "B"], {}],
    ]) {
      const site = fakeSite(t);
      site.server.papers = papers;
      const tab = await site.open();
      site.server.failure = OFFLINE;
      stepAttribute(tab.controller, species);
      tab.edit("anatomical");
      tab[leave]();
      assert.deepEqual([tab.id, tab.controller.annotation.snapshot.attributes], [2, expected]);
      site.server.failure = null;
      await site.wait(3000);
      assert.deepEqual((site.server.current(1) ?? site.server.skips.get(1)).attributes, { species: "rat" });
      t.mock.timers.reset();
    }
  });
}

test("a retired value in a draft stops the submission, but one in saved work does not", () => {
  const relations = [{ head: "m1", tail: "m2", label: "anatomical", attributes: { certainty: "doubtful" } }];
  const { mentions } = open().controller.annotation;
  assert.throws(() => open({ draft: { mentions, relations } }).controller.submission(), /“certainty: doubtful” is retired/);
  assert.deepEqual(open({ relations }).controller.submission().relations[0], relations[0]);
});

test("versions that differ only in an attribute are shown to differ", () => {
  const { controller, type } = open();
  type("1");
  const plain = controller.submission();
  setAttribute(controller, certainty, "negated");
  assert.deepEqual(differences(controller.text.string, [plain, controller.submission()], controller.schema), [
    ["vagus – gut: anatomical"],
    ["vagus – gut: anatomical, certainty: negated"],
  ]);
});

test("a lead takes a side's attributes for a label, a mention and the paper", () => {
  const { controller } = open({ disputed_attributes: ["species"] });
  const side = (ofLabel, ofMention, attributes) => ({
    mentions: controller.annotation.mentions.map((each, at) => (at ? { ...each } : { ...each, attributes: ofMention })),
    alignment: { m1: { group: 1, contested: true, attribute_clash: true }, m2: { group: 2 }, m3: { group: 3 } },
    relations: [{ head: "m1", tail: "m2", label: "anatomical", attributes: ofLabel }],
    attributes,
  });
  const dispute = new Dispute(controller, [
    side(undefined, undefined, { species: "rat" }),
    side(NEGATED, { plural: true }, { species: "mouse" }),
  ]);
  dispute.takeLabel(1);
  dispute.toggle(dispute.sides[0].mentions[0]);
  assert.equal(controller.annotation.mentions.length, 3);
  dispute.toggle(dispute.sides[1].mentions[0]);
  assert.equal(dispute.submitWarning, "The paper's “species” is not settled");
  dispute.takeAttribute(species, dispute.sides[1]);
  const { relations, mentions } = controller.submission();
  assert.deepEqual([relations[0].attributes, mentions[0].attributes, dispute.submitWarning], [NEGATED, { plural: true }, ""]);
  dispute.takeAll(0);
  const verdict = controller.submission();
  assert.deepEqual([verdict.relations[0].attributes, verdict.attributes], [undefined, { species: "mouse" }]);
});
