import assert from "node:assert/strict";
import { test } from "node:test";

import { differences } from "../../static/editor/state/diff.js";
import { Dispute } from "../../static/editor/state/dispute.js";
import { lostLabelsNotice } from "../../static/editor/state/submission-checks.js";
import { SCHEMA, editorWith } from "./editor-fixture.js";

const ways = SCHEMA.pairs.structure.structure;
const schema = {
  ...SCHEMA,
  unit: "document",
  types: [{ name: "structure" }, { name: "species" }],
  pairs: { structure: { structure: ways }, species: {} },
};

/** An abstract with [words] or [words=concept], whose sentences end at full stops. */
function abstract(marked, more) {
  const text = marked.replace(/=[^\]]*|[[\]]/g, "");
  const sentences = [...text.matchAll(/[^.]+\.?/g)].map(({ index, 0: words }) => [index, index + words.length]);
  const editor = editorWith(marked.replaceAll("=", "|structure|"), { schema, sentences, ...more });
  const { annotation } = editor.controller;
  return {
    ...editor,
    annotation,
    entities: () => annotation.entities.map(({ id, mentions }) => `${annotation.letter(id)} ${id} ${mentions.length}`),
    stored: () => annotation.content().relations.map(({ head, tail, label }) => `${head} ${label} ${tail}`),
    notice: () => lostLabelsNotice(editor.controller),
  };
}

const LINKED = "The [vagus=1] is long. The [gut=2] and the [heart=3] get the [tenth nerve=1]. So does the [lung=4].";
const UNLINKED = "The [vagus] supplies the [gut]. The [tenth nerve] supplies the [heart]. So does [nerve X].";
const many = (count) => Array.from({ length: count }, (_, at) => `[g${at}=${at + 1}].`).join(" ");

test("mentions with one concept are one entity, and one mention may name several", () => {
  const editor = abstract("[Breast and ovarian cancer=D001,D002] or [breast cancer=D001] in [BRCA1=672] [carriers=-]");
  assert.deepEqual(editor.entities(), ["a D001 2", "b D002 1", "c 672 1", "d m4 1"]);
  assert.equal(editor.controller.submission().relations.length, 6);
});

test("pairs that share a sentence come first", () => {
  const { controller, annotation } = abstract(LINKED);
  const listed = controller.pairs.map(({ first, second }) => annotation.letter(first.id) + annotation.letter(second.id));
  assert.deepEqual(listed, ["ab", "ac", "bc", "ad", "bd", "cd"]);
});

test("the first entity stays chosen after a label, until two letters choose another pair", () => {
  const editor = abstract(LINKED);
  editor.type("b a 3 d 1 c d 2 c a 3");
  assert.deepEqual(editor.labels(), ["ba causes", "ca causes", "bd anatomical", "cd functional"]);
});

test("with one entity chosen, digits and arrows go through its pairs one at a time", () => {
  const editor = abstract(LINKED);
  editor.type("d 1 ArrowDown 2");
  assert.deepEqual(editor.labels(), ["da anatomical", "dc functional"]);
  editor.type("0");
  assert.deepEqual(editor.labels(), ["da anatomical"]);
});

test("after a label no mention is picked, so Delete cannot remove one", () => {
  const editor = abstract(LINKED);
  editor.type("a b 1");
  assert.throws(() => editor.controller.mentionEditor.remove(), /First pick/);
});

test("entities past the 24th have two letters, and a long list shows the chosen entity's pairs", () => {
  const editor = abstract(many(60));
  editor.type("y a z b 1 x 2");
  assert.deepEqual(editor.stored(), ["25 functional 24", "25 anatomical 52"]);
  assert.deepEqual([editor.controller.pairs.length, editor.controller.shownPairs.length], [1770, 59]);
  assert.throws(() => editor.type("y 1"), /both of its letters/);
  assert.equal(editor.stored().length, 2);
});

test("a digit after a mistyped letter labels nothing", () => {
  const editor = abstract(LINKED);
  assert.throws(() => editor.type("a q"), /letter q/);
  assert.throws(() => editor.type("1"), /nothing was labelled/);
  assert.deepEqual(editor.stored(), []);
});

test("an entity is related to itself only on purpose", () => {
  const editor = abstract(LINKED);
  editor.type("a a 1 Escape b , b 2");
  assert.deepEqual(editor.stored(), ["1 anatomical 2", "2 functional 2"]);
  assert.equal(editor.controller.submission().relations.length, 7);
});

test("relinking, resizing or deleting one of an entity's mentions leaves its labels with the entity", () => {
  for (const edit of [
    (mentions) => mentions.setConcept("9"),
    (mentions) => mentions.stepEdge(1, 1, "words"),
    (mentions) => mentions.remove(),
  ]) {
    const editor = abstract(LINKED);
    editor.type("a b 1 Escape a");
    edit(editor.controller.mentionEditor);
    assert.deepEqual([editor.stored(), editor.notice()], [["1 anatomical 2"], ""]);
  }
});

test("relinking a whole entity takes its labels and its letter along", () => {
  const editor = abstract(LINKED);
  editor.type("a b 3 Escape a");
  editor.controller.mentionEditor.linkEntity("9");
  assert.deepEqual([editor.stored(), editor.entities()[0]], [["9 causes 2"], "a 9 2"]);
  editor.controller.mentionEditor.linkEntity(undefined);
  assert.deepEqual([editor.stored(), editor.entities()[0], editor.notice()], [["m1 causes 2"], "a m1 2", ""]);
});

test("relinking one of a mention's concepts keeps its others", () => {
  const editor = abstract("[Breast and ovarian cancer=D001,D002] or [breast cancer=D001] in [BRCA1=672]");
  editor.type("a c 1 b c 2 Escape a");
  editor.controller.mentionEditor.linkEntity("D003");
  assert.deepEqual(editor.stored().sort(), ["D002 functional 672", "D003 anatomical 672"]);
});

test("a label that cannot be kept is named, and undo brings it back", () => {
  const editor = abstract(LINKED);
  editor.type("a b 1 c 2 Escape c");
  editor.controller.mentionEditor.setConcept("2");
  assert.deepEqual(editor.stored(), ["1 anatomical 2"]);
  assert.match(editor.notice(), /“functional” between vagus and heart\./);
  editor.controller.undo();
  editor.type("b");
  editor.controller.mentionEditor.remove();
  assert.match(editor.notice(), /“anatomical” between vagus and gut\./);
  editor.controller.undo();
  assert.deepEqual(editor.labels(), ["ab anatomical", "ac functional"]);
});

test("when entities merge, a relation outranks no-relation", () => {
  const editor = abstract(LINKED);
  editor.type("a b 4 c 2 Escape c");
  editor.controller.mentionEditor.setConcept("2");
  assert.deepEqual(editor.stored(), ["1 functional 2"]);
});

test("a label that a new type rules out is kept and flagged", () => {
  const { controller, type, stored } = abstract(LINKED);
  type("a b 1 Escape b");
  controller.mentionEditor.setType("species");
  assert.deepEqual(stored(), ["1 anatomical 2"]);
  assert.match(controller.submitWarning, /Not allowed/);
});

test("grouped mentions share their labels, which stay with the group when its first mention leaves", () => {
  const editor = abstract(UNLINKED);
  editor.type("a b 1 c d 2 Escape a c , e");
  editor.controller.group();
  assert.deepEqual(editor.stored(), ["m1 anatomical m2", "m1 functional m4"]);
  assert.deepEqual(
    editor.annotation.mentions.map(({ group }) => group),
    [undefined, undefined, "m1", undefined, "m1"],
  );
  editor.controller.group();
  assert.deepEqual([editor.stored(), editor.notice()], [["m3 anatomical m2", "m3 functional m4"], ""]);
  assert.deepEqual(
    editor.annotation.mentions.map(({ group }) => group),
    [undefined, undefined, undefined, undefined, "m3"],
  );
});

test("grouping with a linked entity links the mention, and two concepts cannot be grouped", () => {
  const editor = abstract("The [vagus=1] supplies the [gut=2]. The [tenth nerve] too.");
  editor.type("c b 1 Escape a c");
  editor.controller.group();
  assert.deepEqual([editor.entities(), editor.stored()], [["a 1 2", "b 2 1"], ["1 anatomical 2"]]);
  editor.type("Escape a b");
  assert.throws(() => editor.controller.group(), /different concepts/);
});

test("any run of edits leaves every label on two entities, every letter unique, and undo complete", () => {
  let seed = 7;
  const random = (count) => (seed = (seed * 48271) % 2147483647) % count;
  for (let round = 0; round < 60; round += 1) {
    const { controller, annotation, type } = abstract(`${LINKED} ${UNLINKED} [Both=2,3]`);
    const { mentionEditor } = controller;
    const concept = () => [undefined, "1", "2", "9", "2,9"][random(5)];
    const letter = () => annotation.letter(annotation.entities[random(annotation.entities.length)].id);
    const edits = [
      () => type(`${letter()} ${letter()} ${random(5)}`),
      () => (type(`Escape ${letter()} ${letter()}`), controller.group()),
      () => (
        type(`Escape ${letter()}`),
        [() => mentionEditor.setConcept(concept()), () => mentionEditor.linkEntity(concept())][random(2)]()
      ),
      () => (type(`Escape ${letter()}`), annotation.mentions.length > 4 && mentionEditor.remove()),
      () => (random(2) ? controller.undo() : controller.redo()),
    ];
    for (let step = 0; step < 25; step += 1) {
      try {
        edits[random(edits.length)]();
      } catch (error) {
        assert.equal(error.constructor.name, "InputError", error.stack);
      }
      assert.equal(annotation.content().relations.length, annotation.snapshot.labels.size);
      assert.equal(new Set(annotation.entities.map(({ id }) => annotation.letter(id))).size, annotation.entities.length);
      assert.ok(controller.ends(...controller.selectedIds).every(Boolean));
    }
    while (annotation.canUndo) controller.undo();
    assert.equal(controller.changed, false);
  }
});

test("a suggestion across sentences is in view in a long list, and is accepted with its attributes", () => {
  const suggestion = { head: "12", tail: "9", label: "causes", attributes: { novelty: "Novel" } };
  const { controller, annotation } = abstract(many(12), { suggestions: [suggestion] });
  assert.equal(controller.shownPairs.filter((pair) => controller.suggestionOf(pair)).length, 1);
  controller.accept();
  assert.deepEqual(annotation.content().relations, [suggestion]);
});

test("a draft restores groups, and two versions are compared by their entities", () => {
  const first = abstract(UNLINKED);
  first.type("a c");
  first.controller.group();
  first.type("Escape a d 1");
  const second = abstract(UNLINKED, { draft: JSON.parse(JSON.stringify(first.annotation.content())) });
  assert.deepEqual([second.entities(), second.stored()], [first.entities(), ["m1 anatomical m4"]]);
  const [plain, labelled] = [abstract(LINKED), abstract(LINKED)];
  labelled.type("a d 1");
  const versions = [plain, labelled].map(({ controller }) => controller.submission());
  assert.deepEqual(differences(plain.controller.text.string, versions, schema), [[], ["vagus – lung: anatomical"]]);
});

test("a side's labels and groups are taken, whatever ids its mentions have", () => {
  const editor = abstract("The [vagus] supplies the [gut=2]. The [tenth nerve] too.");
  const mentions = editor.annotation.mentions.map((each, at) => ({ ...each, id: `t${at}`, ...(at === 0 && { group: "t2" }) }));
  const alignment = Object.fromEntries(mentions.map(({ id }, group) => [id, { group }]));
  const dispute = new Dispute(editor.controller, [{ mentions, alignment, relations: [{ head: "2", tail: "t2", label: "causes" }] }]);
  assert.deepEqual(dispute.labelOf(dispute.sides[0], editor.controller.pairs[0]).head, "2");
  dispute.takeAll(0);
  assert.deepEqual([editor.annotation.entities.length, editor.stored()], [2, ["2 causes m3"]]);
});
