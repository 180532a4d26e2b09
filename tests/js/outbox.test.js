import assert from "node:assert/strict";
import { test } from "node:test";

import { OFFLINE, Storage, fakeSite, refusal } from "./fake-site.js";

for (const [why, failure] of Object.entries({
  "no connection": OFFLINE,
  "a server error": refusal(503, "The database is away."),
  "an expired sign-in": refusal(401, "No credentials."),
  "a proxy's own 404": { ok: false, status: 404, body: null },
})) {
  test(`after ${why}, submissions are sent again in order, and the page says so`, async (t) => {
    const { server, storage, wait, open } = fakeSite(t);
    const tab = await open();
    server.failure = failure;
    tab.edit("anatomical");
    await wait();
    tab.submit();
    tab.submit("functional");
    await wait();
    assert.deepEqual([tab.saveStatus, tab.notice, tab.queue.status.waiting.length], ["Not saved ⚠", "showOffline", 2]);
    server.failure = null;
    await wait(10000);
    assert.deepEqual([tab.saveStatus, tab.id, Object.keys(storage)], ["Saved ✓", 3, []]);
    assert.deepEqual(server.saved, ["1 anatomical", "2 functional"]);
  });
}

test("a submission whose answer is lost is saved once, though two tabs send it again", async (t) => {
  const { server, wait, open, reload } = fakeSite(t);
  const tab = await open();
  server.losing = true;
  tab.submit("anatomical");
  await wait();
  const tabs = [await reload(tab), await open()];
  server.losing = false;
  await wait(10000);
  assert.deepEqual([server.revisions.length, ...tabs.map(({ saveStatus }) => saveStatus)], [1, "Saved ✓", "Saved ✓"]);
});

test("a refused submission holds back no other, and is tried again once the server takes work", async (t) => {
  const { server, wait, open } = fakeSite(t);
  const tab = await open();
  server.failure = refusal(400, "It is archived.");
  tab.submit("anatomical");
  await wait();
  assert.equal(tab.saveStatus, "Not saved ⚠");
  server.failure = null;
  tab.submit("functional");
  await wait();
  assert.deepEqual([tab.saveStatus, server.saved], ["Saved ✓", ["2 functional", "1 anatomical"]]);
});

test("a refused submission is tried again after a reload", async (t) => {
  const { server, wait, open, reload } = fakeSite(t);
  let tab = await open();
  server.failure = refusal(400, "It is archived.");
  tab.submit("anatomical");
  await wait();
  server.failure = null;
  tab = await reload(tab);
  assert.deepEqual([tab.saveStatus, server.saved], ["Saved ✓", ["1 anatomical"]]);
});

test("a refused submission opens as a draft, with its comment", async (t) => {
  const { server, wait, open } = fakeSite(t);
  const tab = await open();
  server.failure = refusal(400, "The label is retired.");
  tab.edit("anatomical", "Is it?");
  tab.submit();
  await wait();
  server.failure = null;
  tab.queue.reopen(tab.queue.status.refused[0]);
  await wait();
  assert.deepEqual([tab.id, tab.label, tab.saveStatus], [1, "anatomical", "Draft saved ✓"]);
  tab.submit("functional");
  await wait();
  assert.deepEqual([server.saved, server.current(1).comment], [["1 functional"], "Is it?"]);
});

/** A tab that submitted sentence 1 and corrected it, offline, while another browser submitted it too. */
async function conflicted(t) {
  const { server, wait, open, reload } = fakeSite(t);
  const [tab, other] = [await open(), await open(new Storage())];
  other.submit("causes");
  await wait();
  server.failure = OFFLINE;
  tab.submit("anatomical");
  await tab.queue.back();
  tab.submit("functional");
  server.failure = null;
  return { server, tab: await reload(tab) };
}

test("a conflict waits for the curator, who can have their latest version win", async (t) => {
  const { server, tab } = await conflicted(t);
  assert.deepEqual([tab.saveStatus, server.saved], ["Not saved ⚠", ["1 causes"]]);
  await tab.queue.overwrite(tab.queue.status.refused[0]);
  assert.deepEqual([tab.saveStatus, server.saved], ["Saved ✓", ["1 causes", "1 functional"]]);
});

test("keeping the other version does not let a later correction overwrite it", async (t) => {
  const { server, tab } = await conflicted(t);
  await tab.queue.discard(tab.queue.status.refused[0]);
  await tab.queue.discard(tab.queue.status.refused[0]);
  assert.deepEqual([tab.saveStatus, server.saved, server.revisions.length], ["Saved ✓", ["1 causes"], 3]);
});

test("a skip carries its note through a reload, though its draft was never sent", async (t) => {
  const { server, open, reload } = fakeSite(t);
  const tab = await open();
  tab.edit("anatomical", "Is it?");
  tab.skip();
  await reload(tab);
  assert.deepEqual(server.skips.get(1), { comment: "Is it?", unsure: false });
});

test("a note on a skip behind a conflict goes into the version that wins", async (t) => {
  const { server, wait, open } = fakeSite(t);
  const [tab, other] = [await open(), await open(new Storage())];
  other.submit("causes");
  await wait();
  server.failure = OFFLINE;
  tab.submit("anatomical");
  await tab.queue.back();
  tab.edit("anatomical", "Is it?");
  tab.skip();
  server.failure = null;
  await wait();
  await tab.queue.overwrite(tab.queue.status.refused[0]);
  assert.equal(server.current(1).comment, "Is it?");
});
