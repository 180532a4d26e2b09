import assert from "node:assert/strict";
import { test } from "node:test";

import { SCHEMA, editorWith } from "./editor-fixture.js";
import { OFFLINE, fakeSite } from "./fake-site.js";

test("the next sentence is on screen before the last is sent, and the last does not return", async (t) => {
  const { server, wait, open } = fakeSite(t);
  const tab = await open();
  const syncing = tab.queue.sync();
  tab.submit("anatomical");
  assert.deepEqual([tab.id, tab.saveStatus, server.saved], [2, "Saving…", []]);
  await syncing;
  tab.submit("functional");
  await wait();
  assert.deepEqual([tab.id, server.saved], [3, ["1 anatomical", "2 functional"]]);
});

test("a look-ahead whose claim may have lapsed is not shown", async (t) => {
  const { server, wait, open } = fakeSite(t);
  const tab = await open();
  t.mock.timers.tick(26 * 60000);
  server.ids = [1, 3];
  tab.submit("anatomical");
  assert.equal(tab.notice, "showFetching");
  await wait();
  assert.deepEqual([tab.id, server.saved], [3, ["1 anatomical"]]);
});

test("the sentence on screen stays when its claim has gone", async (t) => {
  const { server, open } = fakeSite(t);
  const tab = await open();
  server.ids = [3, 4];
  await tab.queue.sync();
  assert.equal(tab.id, 1);
  tab.submit("anatomical");
  assert.equal(tab.id, 3);
});

test("stepping back reaches unsent and saved sentences, and a correction follows what it corrects", async (t) => {
  const { server, wait, open } = fakeSite(t);
  const tab = await open();
  tab.submit("anatomical");
  await wait();
  tab.submit("functional");
  await tab.queue.back();
  assert.deepEqual([tab.id, tab.label], [2, "functional"]);
  tab.submit("causes");
  await wait();
  for (let steps = 0; steps < 3; steps += 1) await tab.queue.back();
  assert.deepEqual([tab.id, server.saved], [1, ["1 anatomical", "2 functional", "2 causes"]]);
  assert.match(tab.message, /no earlier sentence/);
});

test("leaving a labelled sentence with a new note says that the lead does not have it", async (t) => {
  const { wait, open } = fakeSite(t);
  const tab = await open();
  tab.submit("anatomical");
  await wait();
  tab.edit("functional", "This one comes back by itself.");
  await tab.queue.back();
  assert.equal(tab.message, "");
  tab.edit("anatomical", "Is it?");
  await tab.queue.resume();
  assert.deepEqual([tab.id, tab.label], [2, "functional"]);
  assert.match(tab.message, /only a draft/);
});

test("a change of schema reloads the page between sentences, and loses nothing", async (t) => {
  const { server, open, reload } = fakeSite(t);
  const tab = await open();
  server.schema = 2;
  await tab.queue.sync();
  assert.equal(tab.id, 1);
  tab.submit("anatomical");
  assert.equal(tab.notice, "reload");
  await reload(tab);
  assert.deepEqual(server.saved, ["1 anatomical"]);
});

test("an empty queue offers the skipped sentences, and keeps asking for new ones", async (t) => {
  const { server, wait, open } = fakeSite(t, 1);
  const tab = await open();
  tab.skip();
  await wait();
  const [skipped, unskip] = tab.details;
  await unskip();
  assert.deepEqual([skipped, tab.id], [1, 1]);
  tab.submit("anatomical");
  await wait();
  assert.equal(tab.notice, "end");
  server.ids.push(2);
  await wait(16000);
  assert.equal(tab.id, 2);
});

test("a page that opens offline starts by itself when the server is back", async (t) => {
  const { server, wait, open } = fakeSite(t);
  server.failure = OFFLINE;
  const tab = await open();
  assert.equal(tab.notice, "showOffline");
  server.failure = null;
  await wait(2000);
  assert.equal(tab.id, 1);
});

test("a draft with a retired label or type is not submitted, but earlier work may keep them", () => {
  const schema = { ...SCHEMA, retired: { labels: ["general"], types: ["organ"] } };
  const relations = [{ head: "m1", tail: "m2", label: "general" }];
  const { controller } = editorWith("[Vagus] and [gut]", { schema });
  controller.annotation.setLabels(relations);
  controller.annotation.update("m2", { type: "organ" });
  assert.throws(() => controller.submission(), /“organ” is retired. Give “gut”/);
  controller.mentionEditor.setType("structure");
  assert.throws(() => controller.submission(), /“general” is retired/);
  assert.deepEqual(editorWith("[Vagus] and [gut]", { schema, relations }).controller.submission().relations, relations);
});
