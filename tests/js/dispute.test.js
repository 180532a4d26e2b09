import assert from "node:assert/strict";
import { test } from "node:test";

import { Dispute } from "../../static/editor/state/dispute.js";
import { editorWith } from "./editor-fixture.js";

/** A side whose mentions are [start, end, group, contested], and whose first and last mentions have this label. */
function side(label, ...rows) {
  const mentions = rows.map(([start, end], index) => ({ id: `s${index}`, spans: [[start, end]], type: "structure" }));
  const alignment = Object.fromEntries(rows.map(([, , group, contested = false], index) => [`s${index}`, { group, contested }]));
  return { mentions, alignment, relations: [{ head: "s0", tail: mentions.at(-1).id, label }] };
}

function disputeOver(marked) {
  const at = editorWith(marked);
  // "vagus nerve" against "vagus" and "nerve". The server has paired it with "vagus".
  const sides = [side("anatomical", [5, 16, 0, true], [21, 24, 2]), side("functional", [5, 10, 0, true], [11, 16, 1, true], [21, 24, 2])];
  const dispute = new Dispute(at.controller, sides);
  const labels = (pair = at.controller.pairs[0]) => dispute.sides.map((each) => dispute.labelOf(each, pair)?.label);
  return { ...at, dispute, labels };
}

test("each side's label follows the server's alignment", () => {
  const { dispute, labels } = disputeOver("left [vagus nerve] and [gut]");
  assert.deepEqual(labels(), ["anatomical", "functional"]);
  assert.deepEqual(dispute.contested(dispute.sides[1]), dispute.sides[1].mentions.slice(0, 2));
});

test("a mention that the lead drew takes the labels of the only group under it", () => {
  assert.deepEqual(disputeOver("[left vagus] nerve and [gut]").labels(), ["anatomical", "functional"]);
  assert.deepEqual(disputeOver("[left vagus nerve] and [gut]").labels(), [undefined, undefined]);
});

test("with both readings of a mention in the verdict, each keeps its own side's label", () => {
  const { controller, dispute, labels } = disputeOver("left [vagus nerve] and [gut]");
  dispute.toggle(dispute.sides[1].mentions[0]);
  const withGut = controller.pairs.filter(({ second }) => second.id === "m2");
  assert.deepEqual(withGut.map(labels), [
    [undefined, "functional"],
    ["anatomical", undefined],
  ]);
});
