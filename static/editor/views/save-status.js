// Says whether the curator's work is saved, and shows what is not.

import { byId, counted, excerpt, fill, h } from "../../common/dom.js";
import { describeFailure } from "../api.js";
import { NOUN } from "../noun.js";
import { differences } from "../state/diff.js";

const STALE_DRAFT_NOTICE =
  `You have submitted this ${NOUN} from another tab, so the lead will not see the labels or the comment here. ` +
  "They are kept in its history. Submit them to choose between the two versions.";

let lastRendered = "";

export function renderSaveStatus(queue) {
  const { summary, lastFailure, stale, waiting, refused, refusedDrafts } = queue.status;
  fill(byId("saved"), summary).className = summary.endsWith("⚠") ? "problem" : "hint";
  // Redrawing on each retry would take the focus from its buttons, and make a screen reader repeat it.
  const reasons = [
    refused.map(({ key, refusal }) => [key, refusal.detail]),
    refusedDrafts.map(({ id, tab, failure }) => [id, tab, failure]),
  ];
  const content = JSON.stringify([
    lastFailure && describeFailure(lastFailure),
    stale,
    reasons,
    waiting.length,
    refused.map((item) => queue.latest(item)),
  ]);
  if (content === lastRendered) return;
  lastRendered = content;
  fill(
    byId("outbox"),
    lastFailure && retryNotice(queue, lastFailure, waiting),
    stale && h("p.notice.warning", {}, STALE_DRAFT_NOTICE),
    refused.map((item) => refusalNotice(queue, item)),
    refusedDrafts.map((draft) => refusedDraftNotice(queue, draft)),
  );
}

/** A 403 may mean that someone else has signed in, or that the page's token is out of date. */
export const signInLink = ({ status }, selector = "a") =>
  [401, 403].includes(status) && h(selector, { href: `/accounts/login/?next=${location.pathname}` }, "Sign in again");

const button = (text, action) => h("button.small", { onclick: action }, text);
const warningNotice = (heading, text, ...buttons) =>
  h("div.notice.warning.row", {}, h(".grow", {}, h("b", {}, `${heading} `), text), buttons);

function retryNotice(queue, answer, waiting) {
  const what = waiting.length ? `${counted(waiting.length, NOUN)} in the outbox` : "Your draft";
  return h(
    "div.notice.error",
    {},
    h(
      "div.row",
      {},
      h(
        ".grow",
        {},
        h("b", {}, `Not saved. ${describeFailure(answer)} `),
        `${what} will be kept in this browser, and sent again until it is saved.`,
      ),
      signInLink(answer),
      button("Try now", () => queue.sync()),
    ),
    waiting.map((item) => h("div.hint.cut", {}, excerpt(item.sentence))),
  );
}

function refusalNotice(queue, item) {
  const text = `${excerpt(item.sentence)} ${item.refusal.detail}`;
  const open = item.content && button("Open", () => queue.reopen(item));
  if (item.refusal.current) return conflictNotice(queue, item, text, open);
  return warningNotice(
    "Not saved.",
    text,
    open,
    button("Try again", () => queue.retry()),
    button("Discard", () => queue.discard(item)),
  );
}

function conflictNotice(queue, item, text, open) {
  const { current } = item.refusal;
  const [here, saved] = differences(current.text, [queue.latest(item), current], queue.editor.settings);
  const version = (heading, lines, ...buttons) =>
    h(
      "div",
      { role: "group", "aria-label": heading },
      h("div.row", {}, h("b", {}, heading), buttons),
      lines.length
        ? h(
            "ul",
            {},
            lines.map((line) => h("li", {}, line)),
          )
        : h(".hint", {}, "No relation, mention or note that the other lacks."),
    );
  return h(
    "div.notice.warning",
    {},
    h("b", {}, "Conflict. "),
    `${text} They differ in this:`,
    h(
      "div.versions",
      {},
      version(
        "Not saved yet",
        here,
        button("Use this version", () => queue.overwrite(item)),
        open,
      ),
      version(
        "Saved earlier",
        saved,
        button("Keep the saved version", () => queue.discard(item)),
      ),
    ),
  );
}

function refusedDraftNotice(queue, draft) {
  const text = `${excerpt(draft)} ${describeFailure(draft.failure)} The draft is kept in this browser only.`;
  return warningNotice(
    "Draft not saved.",
    text,
    button("Try again", () => queue.retry()),
    button("Discard", () => queue.discardDraft(draft)),
  );
}
