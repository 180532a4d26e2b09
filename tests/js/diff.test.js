import assert from "node:assert/strict";
import { test } from "node:test";

import { differences } from "../../static/editor/state/diff.js";
import { SCHEMA, typist } from "./editor-fixture.js";

function differ(...keys) {
  const sheets = keys.map((each) => {
    const at = typist("𝛼 [vagus] and [gut] wall");
    at.type(each);
    return at.sheet;
  });
  return differences(sheets[0].text.string, sheets.map((sheet) => sheet.submission()), SCHEMA.directed);
}

test("the order of a pair is a difference only under a directed label", () => {
  assert.deepEqual(differ("a b 1", "b a 1"), [[], []]);
  assert.deepEqual(differ("a b 3", "b a 3"), [["vagus → gut: causes"], ["gut → vagus: causes"]]);
});

test("a resized mention is a difference", () => {
  assert.deepEqual(differ("b ArrowRight", "4"), [["Mention “gut wall” (structure)"], ["Mention “gut” (structure)"]]);
});
