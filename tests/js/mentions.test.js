import assert from "node:assert/strict";
import { test } from "node:test";

import { InputError } from "../../static/editor/state/annotation.js";
import { SCHEMA, editorWith } from "./editor-fixture.js";

test("resizing a mention keeps its labels", () => {
  const at = editorWith("The left [vagus] nerve slows the [heart].");
  at.type("2 a ArrowRight Shift+ArrowLeft");
  assert.deepEqual([at.words(), at.labels()], [["a left vagus nerve", "b heart"], ["ab functional"]]);
});

test("after an edit, a digit means the current pair and a letter starts afresh", () => {
  const at = editorWith("[vagus] nerve [heart] wall [gut]");
  at.type("a ArrowRight b ArrowRight 1");
  assert.deepEqual([at.words(), at.labels()], [["a vagus nerve", "b heart wall", "c gut"], ["ab anatomical"]]);
});

test("a boundary moves by whole characters, and counts code points", () => {
  const at = editorWith("[x]𝛼e\u0301👩‍🔬 y");
  const ends = [1, 2, 3].map(() => (at.type("Escape a Alt+ArrowRight"), at.controller.selectedMention.spans[0][1]));
  assert.deepEqual(ends, [2, 4, 7]);
});

test("a mention cannot shrink to nothing, or onto another", () => {
  const at = editorWith("[vagus] nerve");
  assert.throws(() => at.type("a ArrowLeft"), InputError);
  at.controller.mentionEditor.add([0, 11]);
  assert.throws(() => at.type("ArrowLeft"), InputError);
  assert.deepEqual(at.words(), ["a vagus", "b vagus nerve"]);
});

test("letters stay the same through edits", () => {
  const at = editorWith("gut [vagus] [heart]");
  at.type("a");
  at.controller.mentionEditor.remove();
  at.controller.mentionEditor.add([0, 4]);
  assert.deepEqual(at.words(), ["c gut", "b heart"]);
});

test("a gapped mention is made from the keyboard, by cutting or by adding a part", () => {
  for (const [marked, keys] of [
    ["[superior and inferior mesenteric ganglia]", "b c"],
    ["[superior] and inferior mesenteric ganglia", "d e"],
  ]) {
    const at = editorWith(marked);
    at.type("a");
    at.keyboard.startMarking("togglePart");
    at.type(keys);
    at.keyboard.startMarking("add");
    at.type("c e");
    assert.deepEqual(at.words(), ["a superior … mesenteric ganglia", "b inferior mesenteric ganglia"]);
  }
});

test("redrawing joins the mentions under it, keeps the first one's labels, and undoes in one step", () => {
  const at = editorWith("[nucleus] of the [vagus] and [gut]");
  at.type("a c 1");
  at.keyboard.startMarking("redraw");
  at.type("a d");
  assert.deepEqual([at.words(), at.labels()], [["a nucleus of the vagus", "c gut"], ["ac anatomical"]]);
  at.controller.undo();
  assert.deepEqual(at.words(), ["a nucleus", "b vagus", "c gut"]);
});

test("clicks go through nested mentions, from the shortest", () => {
  const at = editorWith("left [vagus] nerve");
  at.controller.mentionEditor.add([0, 16]);
  at.type("Escape");
  const picks = [1, 2, 3].map(() => (at.controller.selectAt(6), at.controller.annotation.letter(at.controller.selectedMention.id)));
  assert.deepEqual(picks, ["a", "b", "a"]);
});

test("in a project without labels, a digit sets the type", () => {
  const at = editorWith("[dry mouth] and [biopsy]", {
    schema: {
      ...SCHEMA,
      labels: [],
      types: [
        { name: "sign", digit: 1 },
        { name: "test", digit: 2 },
      ],
    },
  });
  at.type("b 2");
  assert.deepEqual(
    at.controller.submission().mentions.map(({ type }) => type),
    ["sign", "test"],
  );
  assert.deepEqual(at.controller.submission().relations, []);
});

test("undo and redo retrace any run of edits, and the work stays valid throughout", () => {
  let seed = 7;
  const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  const keys = "a b c d e , - 1 2 3 0 ArrowDown ArrowLeft ArrowRight Shift+ArrowLeft Shift+ArrowRight Alt+ArrowLeft Escape".split(" ");
  for (let run = 0; run < 50; run += 1) {
    const at = editorWith("The [vagus] 𝛼 nerve supplies the [heart], [lungs] and [gut] wall.");
    const { controller } = at;
    const span = () => [below(25), 25 + below(30)];
    const rare = [
      () => controller.mentionEditor.remove(),
      () => controller.mentionEditor.add(span()),
      () => controller.mentionEditor.redraw(span()),
      () => controller.mentionEditor.togglePart(span()),
      () => controller.flip(),
    ];
    const states = [controller.annotation.snapshot];
    for (let step = 0; step < 60; step += 1) {
      try {
        if (below(4)) at.type(keys[below(keys.length)]);
        else rare[below(rare.length)]();
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
      }
      if (controller.annotation.snapshot !== states.at(-1)) states.push(controller.annotation.snapshot);
      for (const { spans } of controller.annotation.mentions)
        assert.ok(spans.flat().every((offset, index, all) => !index || all[index - 1] < offset));
      for (const { head, tail } of controller.annotation.snapshot.labels.values())
        assert.ok(controller.annotation.mention(head) && controller.annotation.mention(tail));
    }
    for (const state of states.toReversed().slice(1)) assert.equal((controller.undo(), controller.annotation.snapshot), state);
    for (const state of states.slice(1)) assert.equal((controller.redo(), controller.annotation.snapshot), state);
  }
});

test("a selection is widened to whole words, but not over a citation", () => {
  const { text } = editorWith("The vagus nerve2 and 迷走神経").controller;
  assert.deepEqual(
    [
      [5, 13],
      [22, 23],
    ].map((span) => text.slice(text.expandToWords(span))),
    ["vagus nerve", "走"],
  );
});
