import assert from "node:assert/strict";
import { test } from "node:test";

import { KnownPhrases } from "../../static/editor/lookups.js";
import { placeCaptions } from "../../static/editor/views/concept-captions.js";
import { SCHEMA, editorWith } from "./editor-fixture.js";

const numbered = (...names) => names.map((name, index) => ({ name, digit: index + 1 }));
const schema = {
  ...SCHEMA,
  labels: numbered("causes", "interacts", "no-relation"),
  types: numbered("drug", "effect", "species"),
  pairs: { drug: { drug: { interacts: "both" }, effect: { causes: "forward" } }, effect: { drug: { causes: "backward" } } },
};
const TEXT = "[Rash|effect] after [aspirin|drug|D1] ([ASA|drug|D1]) and [heparin|drug|D2] in [rats|species]; rash again, then fever";

function open(more) {
  const at = editorWith(TEXT, { schema, ...more });
  const { annotation, text } = at.controller;
  return {
    ...at,
    pairs: () => at.controller.pairs.map(({ first, second }) => annotation.letter(first.id) + annotation.letter(second.id)).join(" "),
    setType: (digit) => at.keyboard.press({ key: " !@#"[digit], code: `Digit${digit}`, shiftKey: true }),
    draw: (words) => at.keyboard.mark([text.string.lastIndexOf(words), text.string.lastIndexOf(words) + words.length]),
  };
}

test("only pairs that a label can join are offered, and only they become no-relation", () => {
  const { controller, pairs, type } = open();
  assert.equal(pairs(), "ab ac ad bd cd");
  assert.equal(controller.submission().relations.length, 5);
  assert.throws(() => type("b c 2"), /one concept make no pair/);
  assert.throws(() => type("Escape a e 3"), /No label joins effect and species/);
  assert.throws(() => type("Escape a b 2"), /“interacts” cannot join effect and drug/);
});

test("the direction follows from the types, and a label goes only to the pairs that it fits", () => {
  const { controller, labels, type } = open();
  type("1");
  assert.throws(() => controller.flip(), /runs only from drug to effect/);
  type("d 2");
  assert.deepEqual(labels(), ["ba causes", "db interacts", "dc interacts"]);
});

test("a label that a new type or concept rules out stays, flagged, until it is cleared", () => {
  const { controller, labels, pairs, setType, type } = open();
  type("1 b d 2 a");
  setType(3);
  type("d");
  controller.mentionEditor.setConcept("D1");
  assert.deepEqual([pairs(), labels()], ["ab bd", ["ba causes", "bd interacts"]]);
  assert.deepEqual(
    controller.pairs.map((pair) => controller.problemOf(pair)),
    ["No label joins drug and species.", "Two mentions of one concept make no pair."],
  );
  assert.match(controller.submitWarning, /^2 labels are marked/);
  assert.equal(controller.submission().relations.length, 2);
  type("a b 0 0");
  assert.deepEqual([pairs(), controller.submitWarning], ["", ""]);
});

test("a suggestion that a new type rules out is not offered", () => {
  const { controller, setType, type } = open({ suggestions: [{ head: "m2", tail: "m1", label: "causes" }] });
  assert.equal(controller.openSuggestions.length, 1);
  type("a");
  setType(1);
  assert.deepEqual(controller.openSuggestions, []);
});

test("where digits need Shift, they still give labels", () => {
  const { keyboard, labels, type } = open();
  type("a");
  keyboard.press({ key: "1", code: "Digit1", shiftKey: true });
  assert.equal(labels().length, 3);
});

test("a new mention takes the type that its words have in the sentence, or had in recent work, in one undo step", () => {
  const { controller, draw } = open({ recall: (words) => (words === "fever" ? { type: "effect", concept: "D5" } : undefined) });
  draw("rash");
  assert.equal(controller.selectedMention.type, "effect");
  draw("fever");
  assert.deepEqual([controller.selectedMention.type, controller.selectedMention.concept], ["effect", "D5"]);
  controller.undo();
  assert.equal(controller.annotation.mentions.length, 6);
});

test("the server's late answer fills in a new mention, but never overrides the curator's choice", async () => {
  const phrases = new KnownPhrases({ call: async () => ({ ok: true, body: { type: "effect", concept: "D5" } }) });
  const drawn = async (meanwhile) => {
    const at = open();
    at.draw("fever");
    const answered = phrases.complete(at.controller, at.controller.selectedMention.id, () => true);
    meanwhile(at);
    await answered;
    return [at.controller.selectedMention.type, at.controller.selectedMention.concept];
  };
  assert.deepEqual(await drawn(() => {}), ["effect", "D5"]);
  assert.deepEqual(await drawn((at) => at.setType(3)), ["species", "D5"]);
  assert.deepEqual(await drawn((at) => at.controller.mentionEditor.setConcept(undefined)), ["effect", undefined]);
});

test("a caption that has no room beside its letter goes under its mention", () => {
  const boxes = [0, 60, 120].map((left) => ({ left, top: 20, width: 40 }));
  const places = placeCaptions(
    boxes.map((box) => ({ width: 50, badge: box, box, below: 45 })),
    boxes,
    19,
    600,
  );
  assert.deepEqual(
    places.map(({ top, maxWidth }) => [top, maxWidth >= 50]),
    [
      [45, true],
      [45, true],
      [1, true],
    ],
  );
});
