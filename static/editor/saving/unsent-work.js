// Work that only this browser has. Pages other than the editor send it and list what is left, and Sign out asks first.

import { counted, excerpt, fill, h } from "../../common/dom.js";
import { Api, describeFailure } from "../api.js";
import { Drafts } from "./drafts.js";
import { LocalStore } from "./local-store.js";
import { memberships } from "./memberships.js";
import { Outbox } from "./outbox.js";

// A lead's unsubmitted verdicts: the name of each local store, and the page that opens its sentences.
const VERDICT_PAGES = { verdict: "disputes/adjudicate/", review: "review/labels/" };

class UnsentWork {
  constructor(membership) {
    this.membership = membership;
    const api = new Api(membership);
    this.outbox = new Outbox(this.#store("outbox"), api);
    this.drafts = new Drafts(this.#store("drafts"), api, () => {});
  }

  #store(name) {
    return new LocalStore(localStorage, `${this.membership.scope}:${name}`);
  }

  async send() {
    this.outbox.retry();
    await this.outbox.flush();
    await this.drafts.flush();
  }

  /** Each as {kind, sentence, reason, path, discard}, with the membership's fields. */
  get items() {
    const { outbox, drafts } = this;
    const submissions = outbox.items.map((item) => ({
      kind: item.content ? "Submission" : "Skip",
      sentence: item.sentence,
      reason: item.refusal?.detail ?? (outbox.lastFailure && describeFailure(outbox.lastFailure)),
      path: "curate/",
      discard: () => outbox.discard(item),
    }));
    const unfinished = drafts.unsent.map((draft) => ({
      kind: "Draft",
      sentence: draft,
      reason: draft.failure && describeFailure(draft.failure),
      path: `curate/?sentence=${draft.id}`,
      discard: () => drafts.discard(draft),
    }));
    const decisions = Object.entries(VERDICT_PAGES).flatMap(([name, page]) => {
      const store = this.#store(name);
      return store
        .keys()
        .filter(Number)
        .map((id) => ({
          kind: "Verdict",
          sentence: { id },
          reason: "You have not submitted it.",
          path: `${page}?sentence=${id}`,
          discard: () => store.drop(id),
        }));
    });
    return [...submissions, ...unfinished, ...decisions].map((item) => ({ ...item, ...this.membership }));
  }
}

const unsentByProject = () => memberships().map((membership) => new UnsentWork(membership));

function summary(items) {
  const sentences = new Set(items.map(({ sentence }) => sentence.id)).size;
  return `Your work on ${counted(sentences, "sentence")} is in this browser only.`;
}

/** What to ask before signing out, or "". */
export function signOutQuestion() {
  const items = unsentByProject().flatMap((unsent) => unsent.items);
  if (!items.length) return "";
  return `${summary(items)} It stays unsaved until you sign in here again, and is lost if the browser's data is cleared. Sign out all the same?`;
}

export async function sendAndList(main) {
  const projects = unsentByProject().filter((unsent) => unsent.items.length);
  if (!projects.length) return;
  const notice = h("div.notice.warning.field", { id: "unsent", role: "status" });
  const row = ({ kind, sentence, reason, project, pages, path, discard }) => {
    const onclick = () => confirm("Discard this work? It cannot be brought back.") && (discard(), render());
    const description = h(".grow", {}, `${kind} in ${project}: `, h("a", { href: pages + path }, excerpt(sentence)), " ", reason);
    return h("div.row", {}, description, h("button.small", { onclick }, "Discard"));
  };
  const render = () => {
    const items = projects.flatMap((unsent) => unsent.items);
    if (items.length) main.prepend(fill(notice, h("b", {}, `Not saved. ${summary(items)}`), items.map(row)));
    else notice.remove();
  };
  const send = () => Promise.all(projects.map((unsent) => unsent.send())).then(render);
  addEventListener("online", send);
  addEventListener("storage", render);
  await send();
}
