import assert from "node:assert/strict";
import { test } from "node:test";

import { InputError } from "../../static/editor/state/annotation.js";
import { keyName } from "../../static/editor/state/keyboard.js";
import { editorWith } from "./editor-fixture.js";

const LIST = "The [vagus] supplies the [heart], [lungs] and [gut].";
const TWENTY = Array.from({ length: 20 }, (_, n) => `[nerve${n}]`).join(" ");

test("the first pair is current, and a digit labels it and advances", () => {
  const at = editorWith(LIST);
  assert.equal(at.current(), "ab");
  at.type("1 2");
  assert.deepEqual(at.labels(), ["ab anatomical", "ac functional"]);
  assert.equal(at.current(), "ad");
});

test("each two letters jump to a pair, and 0 clears it", () => {
  const at = editorWith(LIST);
  at.type("a c b d");
  assert.equal(at.current(), "bd");
  at.type("1 c d 2 b d 0");
  assert.deepEqual(at.labels(), ["cd functional"]);
});

test("one mention is labelled with all, some or a run of the others in one go", () => {
  for (const [keys, pairs] of [
    ["a 1", "ab ac ad"],
    ["a b , d 1", "ab ad"],
    ["d a - c 1", "da db dc"],
  ]) {
    const at = editorWith(LIST);
    at.type(keys);
    assert.deepEqual(
      at.labels(),
      pairs.split(" ").map((pair) => `${pair} anatomical`),
    );
  }
});

test("labelling all of a mention's pairs leaves those that were judged singly", () => {
  const at = editorWith(LIST);
  at.type("a c 2 a 1");
  assert.deepEqual(at.labels(), ["ab anatomical", "ac functional", "ad anatomical"]);
});

test("only a submission marks the rest no-relation, and it says which", () => {
  const at = editorWith("[a] [b] [c]");
  at.type("4");
  assert.equal(at.controller.annotation.content().relations.length, 1);
  assert.deepEqual(
    at.controller.submission().relations.map(({ label, rest }) => [label, Boolean(rest)]),
    [
      ["no-relation", false],
      ["no-relation", true],
      ["no-relation", true],
    ],
  );
});

test("a direction follows the letters, and flips just after labelling or on the current pair", () => {
  const at = editorWith(LIST);
  at.type("b a 3");
  assert.deepEqual(at.labels(), ["ba causes"]);
  at.controller.flip();
  assert.deepEqual(at.labels(), ["ab causes"]);
  at.type("c d 3 a b");
  at.controller.flip();
  assert.deepEqual(at.labels(), ["ba causes", "cd causes"]);
});

test("twenty mentions fold to the pairs at hand and the related ones, and Enter asks first", () => {
  const at = editorWith(TWENTY);
  assert.deepEqual([at.controller.pairs.length, at.controller.shownPairs.length], [190, 19]);
  at.type("s t 1 a b");
  assert.equal(at.controller.shownPairs.length, 20);
  assert.match(at.controller.submitWarning, /^170 pairs not judged are folded/);
  at.controller.unfolded = true;
  assert.equal(at.controller.submitWarning, "");
});

test("a suggestion is no label until it is accepted, and never replaces a decision", () => {
  const suggest = (tail, label) => ({ head: "m1", tail, label, confidence: 0.8 });
  const at = editorWith(LIST, { suggestions: [suggest("m2", "anatomical"), suggest("m3", "anatomical"), suggest("m4", "no-relation")] });
  assert.deepEqual([at.labels(), at.controller.submitWarning], [[], "2 suggestions are still open"]);
  at.type("2");
  at.controller.accept();
  assert.deepEqual([at.labels(), at.controller.submitWarning], [["ab functional", "ac anatomical"], ""]);
  assert.ok(at.controller.submission().relations.every((relation) => !("confidence" in relation)));
});

test("a key that means nothing is refused, and changes nothing", () => {
  const at = editorWith(LIST);
  for (const key of ["z", "9"]) assert.throws(() => at.type(key), InputError);
  assert.equal(at.controller.changed, false);
});

test("Caps Lock does not turn a mention's letter into a command", () => {
  assert.equal(keyName({ key: "S" }), "s");
  assert.equal(keyName({ key: "s", shiftKey: true }), "Shift+S");
  assert.equal(keyName({ key: "z", metaKey: true }), "Ctrl+Z");
});

test("a flip straight after labelling turns that pair, though the next has a directed label too", () => {
  const at = editorWith(LIST);
  at.type("a c 3 a b 3");
  at.controller.flip();
  assert.deepEqual([at.labels(), at.current()], [["ba causes", "ac causes"], "ac"]);
  at.type("a c");
  at.controller.flip();
  assert.deepEqual(at.labels(), ["ba causes", "ca causes"]);
  at.type("a b , c");
  at.controller.flip();
  assert.deepEqual(at.labels(), ["ab causes", "ac causes"]);
});

test("a flip never falls back on a pair that the curator did not mean", () => {
  for (const keys of ["a c 3 a b 1", "a b 3 c d", "a b 3 ArrowDown", "a b 3 c"]) {
    const at = editorWith(LIST);
    at.type(keys);
    assert.throws(() => at.controller.flip(), InputError, keys);
  }
});

test("a pair's row keeps the direction in which its mentions were picked", () => {
  for (const [keys, label] of [
    ["b a", "ba"],
    ["b", "ba"],
    ["b a , c", "ba"],
    ["d c", "ab"],
  ]) {
    const at = editorWith(LIST);
    at.type(keys);
    at.controller.goToRow(at.controller.pairs[0].key);
    at.type("3");
    assert.deepEqual(at.labels(), [`${label} causes`], keys);
  }
});
