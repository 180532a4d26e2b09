// The Adjudicate page: the editor with the curators' sides, fed by the list of disputes.

import { byId, fill, h } from "../common/dom.js";
import { UNUSABLE } from "./commands.js";
import { ReviewQueue } from "./queues/review-queue.js";
import { describeValues } from "./state/attributes.js";
import { Dispute } from "./state/dispute.js";
import * as dialogs from "./views/dialogs.js";
import { describeLink, renderSides, sideColumns } from "./views/dispute-sides.js";

let dispute;

const namesHidden = () => Boolean(queue.store.get("hide names"));
const nameOf = (index) => (namesHidden() ? `Curator ${index + 1}` : dispute.sides[index].name);

function prepare(controller) {
  const { sides, reopened, state } = controller.sentence;
  // With names hidden, the order must not give them away either.
  const rotation = namesHidden() ? Math.floor(Math.random() * sides.length) : 0;
  dispute = new Dispute(controller, [...sides.slice(rotation), ...sides.slice(0, rotation)]);
  editor.columns = sideColumns(editor, dispute, nameOf);
  const { annotation, saved } = controller;
  if (editor.wholeDocuments && controller.unjudged.length)
    controller.inQuestion = ({ key }) =>
      !annotation.label(key) || !saved.labels.has(key) || annotation.label(key).label !== saved.labels.get(key).label;
  controller.goTo(controller.unjudged[0]?.key);
  const note = reopened
    ? "Changed by a curator since it was settled"
    : state !== "disputed" && `Not in dispute. Your verdict replaces ${state === "gold" ? "this gold" : "“unusable”"}`;
  fill(byId("sentence-notice"), note && h(".tag.warn", {}, note));
}

function chooseMention() {
  const items = dispute.sides.flatMap((side, index) =>
    dispute.contested(side).map((mention) => ({
      title: `${dispute.wouldDrop(mention) ? "Drop" : "Take"} ${editor.controller.text.surface(mention.spans)}`,
      note: [
        mention.concept || dispute.groupOf(mention) ? describeLink(editor, dispute, mention) : mention.type,
        ...describeValues(mention.attributes),
        `from ${nameOf(index)}`,
      ].join(", "),
      run: () => editor.act(() => dispute.toggle(mention)),
    })),
  );
  dialogs.choose("Disputed mentions", dialogs.searchIn(items));
}

// With more than two curators, pressing ] again takes the next curator's side.
const nextSide = () => (dispute.takenSide ? dispute.takenSide + 1 : 1) % dispute.sides.length || Math.min(1, dispute.sides.length - 1);

/** A lead who came from another page to correct one sentence returns to that page. Returns true in that case. */
function afterSave() {
  const from = new URLSearchParams(location.search).get("from");
  if (!from) return false;
  fill(byId("sentence-notice"));
  editor.showPlaceholder(
    h("h2", {}, "Your verdict is saved"),
    h(
      "p",
      {},
      history.length > 1 && h("button.primary", { onclick: () => history.back() }, "Go back"),
      " ",
      h("a.button", { href: "?" }, "Go to the disputes"),
    ),
  );
  if (from === "inbox") location.replace(`${editor.settings.pages}inbox/`);
  return true;
}

function save(controller, content) {
  const verdict = dispute.unusable ? { ...controller.annotation.content(), unusable: dispute.unusable } : content;
  return queue.sendVerdict(controller, { ...verdict, inbox: controller.sentence.inbox });
}

const queue = new ReviewQueue({
  listPath: "disputes/",
  itemPath: "verdict",
  noun: "dispute",
  emptyHeading: "Every dispute is settled",
  prepare,
  save,
  afterSave,
  submitText: () => dispute.unusable && `Settle as unusable: ${UNUSABLE[dispute.unusable].toLowerCase()}`,
  onRender: () => renderSides(byId("sides"), editor, dispute, nameOf, namesHidden()),
  submitWarning: () => dispute.submitWarning,
  commands: [
    { id: "left", keys: ["["], title: "Take all of the first side", run: () => dispute.takeAll(0) },
    { id: "right", keys: ["]"], title: "Take all of the second side; again, of the next", run: () => dispute.takeAll(nextSide()) },
    { id: "left-label", keys: ["ArrowLeft"], title: "Take the first side's label for this pair", run: () => dispute.takeLabel(0) },
    { id: "right-label", keys: ["ArrowRight"], title: "Take the second side's label for this pair", run: () => dispute.takeLabel(1) },
    { id: "contested", keys: ["Shift+K"], title: "Take or drop a disputed mention", run: chooseMention },
    {
      id: "names",
      keys: ["Shift+W"],
      title: "Hide or show who said what",
      button: "Hide names",
      pressed: namesHidden,
      run: () => queue.store.put("hide names", !namesHidden()),
    },
  ],
});
const { editor } = queue;
queue.start();
