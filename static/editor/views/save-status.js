// Says whether the curator's work is saved, and shows what is not.

import { troubleWith } from "../api.js";
import { counted, excerpt, fill, h } from "../../common/dom.js";
import { differences } from "../state/diff.js";
import { part } from "../editor.js";

const STALE =
  "You have submitted this sentence from another tab, so the lead will not see the labels or the comment here. " +
  "They are kept in its history. Submit them to choose between the two versions.";

let shown = "";

export function renderSaveStatus(session) {
  const { words, trouble, stale, waiting, refused, refusedDrafts } = session.status;
  fill(part("saved"), words).className = words.endsWith("⚠") ? "problem" : "hint";
  // Redrawing on each retry would take the focus from its buttons, and make a screen reader repeat it.
  const reasons = [refused.map(({ key, refusal }) => [key, refusal.detail]), refusedDrafts.map(({ id, tab, failure }) => [id, tab, failure])];
  const content = JSON.stringify([trouble && troubleWith(trouble), stale, reasons, waiting.length, refused.map((item) => session.latest(item))]);
  if (content === shown) return;
  shown = content;
  fill(
    part("outbox"),
    trouble && retrying(session, trouble, waiting),
    stale && h("p.notice.warning", {}, STALE),
    refused.map((item) => refusal(session, item)),
    refusedDrafts.map((draft) => refusedDraft(session, draft)),
  );
}

/** A 403 may mean that someone else has signed in, or that the page's token is out of date. */
export const signInLink = ({ status }, selector = "a") =>
  [401, 403].includes(status) && h(selector, { href: `/accounts/login/?next=${location.pathname}` }, "Sign in again");

const button = (text, action) => h("button.small", { onclick: action }, text);
const warning = (heading, text, ...buttons) => h("div.notice.warning.row", {}, h(".grow", {}, h("b", {}, `${heading} `), text), buttons);

function retrying(session, answer, waiting) {
  const what = waiting.length ? `${counted(waiting.length, "sentence")} in the outbox` : "Your draft";
  return h(
    "div.notice.error",
    {},
    h(
      "div.row",
      {},
      h(".grow", {}, h("b", {}, `Not saved. ${troubleWith(answer)} `), `${what} will be kept in this browser, and sent again until it is saved.`),
      signInLink(answer),
      button("Try now", () => session.sync()),
    ),
    waiting.map((item) => h("div.hint.cut", {}, excerpt(item.sentence))),
  );
}

function refusal(session, item) {
  const text = `${excerpt(item.sentence)} ${item.refusal.detail}`;
  const open = item.content && button("Open", () => session.reopen(item));
  if (item.refusal.current) return conflict(session, item, text, open);
  return warning("Not saved.", text, open, button("Try again", () => session.retry()), button("Discard", () => session.discard(item)));
}

function conflict(session, item, text, open) {
  const { current } = item.refusal;
  const [here, saved] = differences(current.text, [session.latest(item), current], session.bench.settings.directed);
  const version = (heading, lines, ...buttons) =>
    h(
      "div",
      { role: "group", "aria-label": heading },
      h("div.row", {}, h("b", {}, heading), buttons),
      lines.length ? h("ul", {}, lines.map((line) => h("li", {}, line))) : h(".hint", {}, "No relation, mention or note that the other lacks."),
    );
  return h(
    "div.notice.warning",
    {},
    h("b", {}, "Conflict. "),
    `${text} They differ in this:`,
    h(
      "div.versions",
      {},
      version("Not saved yet", here, button("Use this version", () => session.overrule(item)), open),
      version("Saved earlier", saved, button("Keep the saved version", () => session.discard(item))),
    ),
  );
}

function refusedDraft(session, draft) {
  const text = `${excerpt(draft)} ${troubleWith(draft.failure)} The draft is kept in this browser only.`;
  return warning("Draft not saved.", text, button("Try again", () => session.retry()), button("Discard", () => session.discardDraft(draft)));
}
