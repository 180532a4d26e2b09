import assert from "node:assert/strict";
import { test } from "node:test";

import { chordOf } from "../../static/editor/state/keyboard.js";
import { Refusal } from "../../static/editor/state/annotation.js";
import { typist } from "./editor-fixture.js";

const LIST = "The [vagus] supplies the [heart], [lungs] and [gut].";
const TWENTY = Array.from({ length: 20 }, (_, n) => `[nerve${n}]`).join(" ");

test("the first pair is current, and a digit labels it and advances", () => {
  const at = typist(LIST);
  assert.equal(at.current(), "ab");
  at.type("1 2");
  assert.deepEqual(at.labels(), ["ab anatomical", "ac functional"]);
  assert.equal(at.current(), "ad");
});

test("each two letters jump to a pair, and 0 clears it", () => {
  const at = typist(LIST);
  at.type("a c b d");
  assert.equal(at.current(), "bd");
  at.type("1 c d 2 b d 0");
  assert.deepEqual(at.labels(), ["cd functional"]);
});

test("one mention is labelled with all, some or a run of the others in one go", () => {
  for (const [keys, pairs] of [["a 1", "ab ac ad"], ["a b , d 1", "ab ad"], ["d a - c 1", "da db dc"]]) {
    const at = typist(LIST);
    at.type(keys);
    assert.deepEqual(at.labels(), pairs.split(" ").map((pair) => `${pair} anatomical`));
  }
});

test("labelling all of a mention's pairs leaves those that were judged singly", () => {
  const at = typist(LIST);
  at.type("a c 2 a 1");
  assert.deepEqual(at.labels(), ["ab anatomical", "ac functional", "ad anatomical"]);
});

test("only a submission marks the rest no-relation, and it says which", () => {
  const at = typist("[a] [b] [c]");
  at.type("4");
  assert.equal(at.sheet.work.content().relations.length, 1);
  assert.deepEqual(at.sheet.submission().relations.map(({ label, rest }) => [label, Boolean(rest)]), [
    ["no-relation", false], ["no-relation", true], ["no-relation", true],
  ]);
});

test("a direction follows the letters, and flips just after labelling or on the current pair", () => {
  const at = typist(LIST);
  at.type("b a 3");
  assert.deepEqual(at.labels(), ["ba causes"]);
  at.sheet.flip();
  assert.deepEqual(at.labels(), ["ab causes"]);
  at.type("c d 3 a b");
  at.sheet.flip();
  assert.deepEqual(at.labels(), ["ba causes", "cd causes"]);
});

test("twenty mentions fold to the pairs at hand and the related ones, and Enter asks first", () => {
  const at = typist(TWENTY);
  assert.deepEqual([at.sheet.pairs.length, at.sheet.shownPairs.length], [190, 19]);
  at.type("s t 1 a b");
  assert.equal(at.sheet.shownPairs.length, 20);
  assert.match(at.sheet.doubt, /^170 pairs not judged are folded/);
  at.sheet.unfolded = true;
  assert.equal(at.sheet.doubt, "");
});

test("a suggestion is no label until it is accepted, and never replaces a decision", () => {
  const suggest = (tail, label) => ({ head: "m1", tail, label, confidence: 0.8 });
  const at = typist(LIST, { suggestions: [suggest("m2", "anatomical"), suggest("m3", "anatomical"), suggest("m4", "no-relation")] });
  assert.deepEqual([at.labels(), at.sheet.doubt], [[], "2 suggestions are still open"]);
  at.type("2");
  at.sheet.accept();
  assert.deepEqual([at.labels(), at.sheet.doubt], [["ab functional", "ac anatomical"], ""]);
  assert.ok(at.sheet.submission().relations.every((relation) => !("confidence" in relation)));
});

test("a key that means nothing is refused, and changes nothing", () => {
  const at = typist(LIST);
  for (const key of ["z", "9"]) assert.throws(() => at.type(key), Refusal);
  assert.equal(at.sheet.changed, false);
});

test("Caps Lock does not turn a mention's letter into a command", () => {
  assert.equal(chordOf({ key: "S" }), "s");
  assert.equal(chordOf({ key: "s", shiftKey: true }), "Shift+S");
  assert.equal(chordOf({ key: "z", metaKey: true }), "Ctrl+Z");
});

test("a flip straight after labelling turns that pair, though the next has a directed label too", () => {
  const at = typist(LIST);
  at.type("a c 3 a b 3");
  at.sheet.flip();
  assert.deepEqual([at.labels(), at.current()], [["ba causes", "ac causes"], "ac"]);
  at.type("a c");
  at.sheet.flip();
  assert.deepEqual(at.labels(), ["ba causes", "ca causes"]);
  at.type("a b , c");
  at.sheet.flip();
  assert.deepEqual(at.labels(), ["ab causes", "ac causes"]);
});

test("a flip never falls back on a pair that the curator did not mean", () => {
  for (const keys of ["a c 3 a b 1", "a b 3 c d", "a b 3 ArrowDown", "a b 3 c"]) {
    const at = typist(LIST);
    at.type(keys);
    assert.throws(() => at.sheet.flip(), Refusal, keys);
  }
});

test("a pair's row keeps the direction in which its mentions were picked", () => {
  for (const [keys, label] of [["b a", "ba"], ["b", "ba"], ["b a , c", "ba"], ["d c", "ab"]]) {
    const at = typist(LIST);
    at.type(keys);
    at.sheet.narrowTo(at.sheet.pairs[0].key);
    at.type("3");
    assert.deepEqual(at.labels(), [`${label} causes`], keys);
  }
});
