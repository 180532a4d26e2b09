// Says whether the curator's work is saved, and shows what is waiting in the outbox.

import { isSignedOut, troubleWith } from "./api.js";
import { counted, fill, h } from "./dom.js";
import { part } from "./workbench.js";

let shown = "";

export function renderSaveStatus(session) {
  const { outbox, drafts, bench } = session;
  const { items } = outbox;
  const trouble = outbox.trouble ?? drafts.trouble;
  const refused = items.filter((item) => item.refusal);
  const stale = drafts.stale.has(bench.sheet?.sentence.id);
  const failing = trouble !== null || refused.length > 0 || stale;
  const pending = items.length > 0 || drafts.pending;
  const done = bench.sheet?.changed ? "Draft saved ✓" : "Saved ✓";
  fill(part("saved"), failing ? "Not saved ⚠" : pending ? "Saving…" : done).className = failing ? "problem" : "hint";
  const waiting = trouble === null ? [] : items.filter((item) => !item.refusal);
  // Redrawing on each retry would take the focus from its buttons, and make a screen reader repeat it.
  const content = JSON.stringify([trouble, stale, refused.map(({ key }) => key), waiting.length]);
  if (content === shown) return;
  shown = content;
  fill(
    part("outbox"),
    trouble !== null && retrying(session, trouble, waiting),
    stale && h("p.notice.warning", {}, "You have submitted this sentence from another tab. This version is in its history too. Submit it to choose between them."),
    refused.map((item) => refusal(session, item)),
  );
}

const excerpt = ({ sentence }) => `“${[...sentence.text].slice(0, 70).join("")}…”`;

function retrying(session, status, waiting) {
  const what = waiting.length ? `${counted(waiting.length, "sentence")} in the outbox` : "Your draft";
  return h(
    "div.notice.error",
    {},
    h(
      "div.row",
      {},
      h(".grow", {}, h("b", {}, `Not saved: ${troubleWith(status)}. `), `${what} will be kept in this browser, and sent again until it is saved.`),
      isSignedOut(status) && h("a", { href: `/accounts/login/?next=${location.pathname}` }, "Sign in again"),
      h("button.small", { onclick: () => session.sync() }, "Try now"),
    ),
    waiting.map((item) => h("div.hint.cut", {}, excerpt(item))),
  );
}

function refusal(session, item) {
  const { detail, current } = item.refusal;
  const button = (text, action) => h("button.small", { onclick: action }, text);
  const choices = current
    ? [button("Use this version", () => session.overrule(item)), button("Keep the other", () => session.discard(item))]
    : [button("Discard", () => session.discard(item))];
  const open = item.content && button("Open", () => session.reopen(item));
  return h("div.notice.warning.row", {}, h(".grow", {}, h("b", {}, current ? "Conflict. " : "Not saved. "), `${excerpt(item)} ${detail}`), open, choices);
}
