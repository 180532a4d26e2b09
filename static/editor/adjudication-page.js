// The lead's page for settling disputes.

import { UNUSABLE } from "./commands.js";
import * as dialogs from "./views/dialogs.js";
import { Docket } from "./queues/review-queue.js";
import { fill, h } from "../common/dom.js";
import { renderSides, sideColumns } from "./views/dispute-sides.js";
import { Sides } from "./state/dispute.js";
import { part } from "./editor.js";

let sides;

const hidden = () => Boolean(docket.shelf.get("hide names"));
const nameOf = (index) => (hidden() ? `Curator ${index + 1}` : sides.all[index].name);

function prepare(sheet) {
  const { sides: all, reopened, state } = sheet.sentence;
  // With names hidden, the order must not give them away either.
  const turn = hidden() ? Math.floor(Math.random() * all.length) : 0;
  sides = new Sides(sheet, [...all.slice(turn), ...all.slice(0, turn)]);
  bench.columns = sideColumns(bench, sides, nameOf);
  sheet.goTo(sheet.unjudged[0]?.key);
  const note = reopened ? "Changed by a curator since it was settled" : state !== "disputed" && `Not in dispute. Your verdict replaces ${state === "gold" ? "this gold" : "“unusable”"}`;
  fill(part("place"), note && h(".tag.warn", {}, note));
}

function chooseMention() {
  const items = sides.all.flatMap((side, index) =>
    sides.contested(side).map((mention) => ({
      title: `${sides.isTaken(mention) ? "Drop" : "Take"} ${bench.sheet.text.surface(mention.spans)}`,
      note: `${mention.concept ?? mention.type}, from ${nameOf(index)}`,
      run: () => bench.act(() => sides.toggle(mention)),
    })),
  );
  dialogs.choose("Disputed mentions", dialogs.among(items));
}

// With more than two curators, the same key again goes on to the next one.
const nextSide = () => (sides.taken ? sides.taken + 1 : 1) % sides.all.length || Math.min(1, sides.all.length - 1);

/** A lead who came from another page to correct one sentence goes back there, and not on to the disputes. */
function leave() {
  const from = new URLSearchParams(location.search).get("from");
  if (!from) return false;
  fill(part("place"));
  bench.showNothing(
    h("h2", {}, "Your verdict is saved"),
    h("p", {}, history.length > 1 && h("button.primary", { onclick: () => history.back() }, "Go back"), " ", h("a.button", { href: "?" }, "Go to the disputes")),
  );
  if (from === "inbox") location.replace(`${bench.settings.pages}inbox/`);
  return true;
}

function save(sheet, content) {
  const verdict = sides.unusable ? { ...sheet.work.content(), unusable: sides.unusable } : content;
  return docket.sendVerdict(sheet, { ...verdict, inbox: sheet.sentence.inbox });
}

const docket = new Docket({
  list: "disputes/",
  item: "verdict",
  noun: "dispute",
  done: "Every dispute is settled",
  prepare,
  save,
  leave,
  submitText: () => sides.unusable && `Settle as unusable: ${UNUSABLE[sides.unusable].toLowerCase()}`,
  onRender: () => renderSides(part("sides"), bench, sides, nameOf, hidden()),
  doubt: () => sides.doubt,
  commands: [
    { id: "left", keys: ["["], title: "Take all of the first side", run: () => sides.takeAll(0) },
    { id: "right", keys: ["]"], title: "Take all of the second side; again, of the next", run: () => sides.takeAll(nextSide()) },
    { id: "left-label", keys: ["ArrowLeft"], title: "Take the first side's label for this pair", run: () => sides.takeLabel(0) },
    { id: "right-label", keys: ["ArrowRight"], title: "Take the second side's label for this pair", run: () => sides.takeLabel(1) },
    { id: "contested", keys: ["Shift+K"], title: "Take or drop a disputed mention", run: chooseMention },
    { id: "names", keys: ["Shift+W"], title: "Hide or show who said what", button: "Hide names", pressed: hidden, run: () => docket.shelf.put("hide names", !hidden()) },
  ],
});
const { bench } = docket;
docket.start();
