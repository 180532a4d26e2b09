import assert from "node:assert/strict";
import { test } from "node:test";

import { OFFLINE, Storage, fakeSite, refusal } from "./fake-site.js";

const drafted = (server) => [...server.drafts.values()].map(({ relations }) => relations[0].label).sort();

test("a draft is called saved only once the server has it", async (t) => {
  const { server, storage, wait, open } = fakeSite(t);
  const tab = await open();
  tab.edit("anatomical");
  tab.edit("functional");
  assert.deepEqual([tab.saveStatus, drafted(server)], ["Saving…", []]);
  await wait();
  assert.deepEqual([tab.saveStatus, drafted(server), Object.keys(storage)], ["Draft saved ✓", ["functional"], []]);
});

test("an edit made while a draft is on its way is sent after it", async (t) => {
  const { server, wait, open } = fakeSite(t);
  const tab = await open();
  let arrive;
  server.delay = new Promise((resolve) => (arrive = resolve));
  tab.edit("anatomical");
  await wait();
  server.delay = null;
  tab.edit("functional");
  await wait();
  assert.equal(tab.saveStatus, "Saving…");
  arrive();
  await wait();
  assert.deepEqual([tab.saveStatus, drafted(server)], ["Draft saved ✓", ["functional"]]);
});

for (const [why, failure] of Object.entries({
  offline: OFFLINE,
  "signed out": refusal(401, "No credentials."),
  "made a viewer": refusal(403, "You are a viewer."),
  removed: refusal(404, "You are not a member."),
  "in an archived project": refusal(400, "It is archived."),
})) {
  test(`the draft of a curator who is ${why} is not called saved, and outlasts a reload`, async (t) => {
    const { server, wait, open, reload } = fakeSite(t);
    let tab = await open();
    server.failure = failure;
    tab.edit("functional", "Is it?");
    await wait(20000);
    const { lastFailure, refusedDrafts } = tab.queue.status;
    assert.deepEqual([tab.saveStatus, lastFailure ?? refusedDrafts[0].failure], ["Not saved ⚠", failure]);
    tab = await reload(tab);
    assert.equal(tab.saveStatus, "Not saved ⚠");
    server.failure = null;
    await wait(10000);
    assert.deepEqual([tab.saveStatus, tab.label, tab.controller.annotation.snapshot.comment], ["Draft saved ✓", "functional", "Is it?"]);
    assert.deepEqual(drafted(server), ["functional"]);
  });
}

test("a refused draft can be tried again, or discarded along with what is on screen", async (t) => {
  const { server, storage, wait, open } = fakeSite(t);
  const tab = await open();
  server.failure = refusal(400, "It is archived.");
  tab.edit("functional");
  await wait();
  tab.queue.discardDraft(tab.queue.status.refusedDrafts[0]);
  assert.deepEqual([tab.saveStatus, tab.label, Object.keys(storage)], ["Saved ✓", undefined, []]);
  tab.edit("anatomical");
  await wait();
  server.failure = null;
  await tab.queue.retry();
  assert.deepEqual([tab.saveStatus, drafted(server)], ["Draft saved ✓", ["anatomical"]]);
});

test("a tab learns that another has submitted its sentence, and its draft is kept", async (t) => {
  const { server, wait, open } = fakeSite(t);
  const [first, second] = [await open(), await open()];
  first.edit("functional", "Is it?");
  await wait();
  second.submit("anatomical");
  await wait(2000);
  assert.deepEqual([first.saveStatus, second.saveStatus, drafted(server)], ["Only in History ⚠", "Saved ✓", ["functional"]]);
  first.submit();
  await wait();
  await first.queue.overwrite(first.queue.status.refused[0]);
  assert.deepEqual([first.saveStatus, server.current(1).comment], ["Saved ✓", "Is it?"]);
});

test("a submission from another browser is found when the tab is looked at again", async (t) => {
  const { wait, open } = fakeSite(t);
  const [here, there] = [await open(), await open(new Storage())];
  here.edit("functional");
  there.submit("anatomical");
  await wait();
  here.queue.recheck();
  await wait();
  assert.equal(here.saveStatus, "Only in History ⚠");
});

test("offline, one tab neither overwrites nor deletes the draft of another", async (t) => {
  const { server, wait, open } = fakeSite(t);
  const [first, second] = [await open(), await open()];
  server.failure = OFFLINE;
  first.edit("functional");
  second.submit("anatomical");
  await wait();
  first.closed = second.closed = true;
  server.failure = null;
  const third = await open();
  assert.deepEqual([server.saved, drafted(server), third.saveStatus], [["1 anatomical"], ["functional"], "Saved ✓"]);
});

test("a draft that was stored before drafts had tabs is shown and sent", async (t) => {
  const { server, storage, open } = fakeSite(t);
  const content = { mentions: server.serve(1).mentions, relations: [{ head: "m1", tail: "m2", label: "causes" }], revision: 0 };
  storage.setItem("axonote:ana:drafts:1", JSON.stringify({ id: 1, content }));
  const tab = await open();
  assert.deepEqual([tab.label, drafted(server), Object.keys(storage)], ["causes", ["causes"], []]);
});

test("with the storage full, closing the tab is risky only until the server has the work", async (t) => {
  const { server, storage, wait, open } = fakeSite(t);
  const tab = await open();
  storage.fill();
  tab.submit("anatomical");
  tab.edit("functional");
  assert.equal(tab.queue.hasUnstoredWork, true);
  await wait();
  assert.deepEqual([tab.queue.hasUnstoredWork, server.saved, drafted(server)], [false, ["1 anatomical"], ["functional"]]);
});
