import assert from "node:assert/strict";
import { test } from "node:test";

import { differences } from "../../static/editor/state/diff.js";
import { SCHEMA, editorWith } from "./editor-fixture.js";

function differ(...keys) {
  const controllers = keys.map((each) => {
    const at = editorWith("𝛼 [vagus] and [gut] wall");
    at.type(each);
    return at.controller;
  });
  return differences(
    controllers[0].text.string,
    controllers.map((controller) => controller.submission()),
    SCHEMA,
  );
}

test("the order of a pair is a difference only under a directed label", () => {
  assert.deepEqual(differ("a b 1", "b a 1"), [[], []]);
  assert.deepEqual(differ("a b 3", "b a 3"), [["vagus → gut: causes"], ["gut → vagus: causes"]]);
});

test("a resized mention is a difference", () => {
  assert.deepEqual(differ("b ArrowRight", "4"), [["Mention “gut wall” (structure)"], ["Mention “gut” (structure)"]]);
});
