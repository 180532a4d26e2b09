// Work that only this browser has. Pages other than the editor send it and list what is left, and Sign out asks first.

import { Api, troubleWith } from "../api.js";
import { counted, excerpt, fill, h } from "../../common/dom.js";
import { Drafts } from "./drafts.js";
import { memberships } from "./memberships.js";
import { Outbox } from "./outbox.js";
import { Shelf } from "./local-store.js";

// A lead's unfinished decisions: the name of their shelf, and the page that opens one.
const DECISIONS = { verdict: "disputes/adjudicate/", review: "review/labels/" };

class UnsentWork {
  constructor(membership) {
    this.membership = membership;
    const api = new Api(membership);
    this.outbox = new Outbox(this.#shelf("outbox"), api);
    this.drafts = new Drafts(this.#shelf("drafts"), api, () => {});
  }

  #shelf(name) {
    return new Shelf(localStorage, `${this.membership.scope}:${name}`);
  }

  async send() {
    this.outbox.retry();
    await this.outbox.flush();
    await this.drafts.flush();
  }

  /** Each as {kind, sentence, why, path, discard}. */
  get items() {
    const { outbox, drafts } = this;
    const submissions = outbox.items.map((item) => ({
      kind: item.content ? "Submission" : "Skip",
      sentence: item.sentence,
      why: item.refusal?.detail ?? (outbox.trouble && troubleWith(outbox.trouble)),
      path: "curate/",
      discard: () => outbox.discard(item),
    }));
    const unfinished = drafts.unsent.map((draft) => ({
      kind: "Draft",
      sentence: draft,
      why: draft.failure && troubleWith(draft.failure),
      path: `curate/?sentence=${draft.id}`,
      discard: () => drafts.discard(draft),
    }));
    const decisions = Object.entries(DECISIONS).flatMap(([name, page]) => {
      const shelf = this.#shelf(name);
      return shelf.keys().filter(Number).map((id) => ({
        kind: "Verdict",
        sentence: { id },
        why: "You have not submitted it.",
        path: `${page}?sentence=${id}`,
        discard: () => shelf.drop(id),
      }));
    });
    return [...submissions, ...unfinished, ...decisions].map((item) => ({ ...item, ...this.membership }));
  }
}

const findWork = () => memberships().map((membership) => new UnsentWork(membership));

function summary(items) {
  const sentences = new Set(items.map(({ sentence }) => sentence.id)).size;
  return `Your work on ${counted(sentences, "sentence")} is in this browser only.`;
}

/** What to ask before signing out, or "". */
export function signOutQuestion() {
  const items = findWork().flatMap((work) => work.items);
  if (!items.length) return "";
  return `${summary(items)} It stays unsaved until you sign in here again, and is lost if the browser's data is cleared. Sign out all the same?`;
}

export async function sendAndList(main) {
  const works = findWork().filter((work) => work.items.length);
  if (!works.length) return;
  const notice = h("div.notice.warning.field", { id: "unsent", role: "status" });
  const row = ({ kind, sentence, why, project, pages, path, discard }) => {
    const onclick = () => confirm("Discard this work? It cannot be brought back.") && (discard(), render());
    const words = h(".grow", {}, `${kind} in ${project}: `, h("a", { href: pages + path }, excerpt(sentence)), " ", why);
    return h("div.row", {}, words, h("button.small", { onclick }, "Discard"));
  };
  const render = () => {
    const items = works.flatMap((work) => work.items);
    if (items.length) main.prepend(fill(notice, h("b", {}, `Not saved. ${summary(items)}`), items.map(row)));
    else notice.remove();
  };
  const send = () => Promise.all(works.map((work) => work.send())).then(render);
  addEventListener("online", send);
  addEventListener("storage", render);
  await send();
}
