// The lead's page for settling disputes. A verdict is saved before the screen moves on, so it needs no outbox.

import { troubleWith } from "./api.js";
import { noteCommand } from "./commands.js";
import * as dialogs from "./dialogs.js";
import { counted, fill, h } from "./dom.js";
import { Shelf } from "./shelf.js";
import { renderSides, sideColumns } from "./sides-view.js";
import { Sides } from "./sides.js";
import { Workbench, part } from "./workbench.js";

let queue = [];
let sides;
let saving = false;
let example = false;
const passed = [];

const hidden = () => Boolean(shelf.get("hide names"));
const nameOf = (index) => (hidden() ? `Curator ${index + 1}` : sides.all[index].name);

function show(sentence, draft = shelf.get(sentence.id)) {
  // With names hidden, the order must not give them away either.
  const turn = hidden() ? Math.floor(Math.random() * sentence.sides.length) : 0;
  const order = [...sentence.sides.slice(turn), ...sentence.sides.slice(0, turn)];
  example = false;
  history.replaceState(null, "", `?sentence=${sentence.id}`);
  bench.show({ ...sentence, draft }, (sheet) => {
    sides = new Sides(sheet, order);
    bench.columns = sideColumns(bench, sides, nameOf);
    sheet.goTo(sheet.unjudged[0]?.key);
  });
  const note = sentence.reopened ? "Changed by a curator since it was settled" : sentence.state !== "disputed" && "Not in dispute";
  fill(part("place"), note && h(".tag.warn", {}, note));
}

async function open(id) {
  fill(part("batch"), h("b", {}, `${counted(queue.length, "dispute")} left`));
  const back = h("a.button", { href: `${bench.settings.pages}agreement/` }, "Agreement");
  if (!id) return bench.showNothing(h("h2", {}, "Every dispute is settled"), h("p", {}, "The verdicts are gold, for training and for export."), back);
  const { ok, status, body } = await bench.api.call("GET", `sentences/${id}/verdict/`);
  if (ok) return show(body);
  const why = status === 404 ? "nobody has labelled it, or you may still have to" : troubleWith(status);
  bench.showNothing(h("p", {}, `That sentence cannot be opened: ${why}.`), h("a.button", { href: "?" }, "Go to the disputes"));
}

async function save({ sentence }, content) {
  if (saving) return;
  saving = true;
  const { revision, basis, id } = sentence;
  const { ok, status, body } = await bench.api.call("PUT", `sentences/${id}/verdict/`, { ...content, revision, basis, example });
  fill(part("saved"), ok ? "Saved ✓" : "Not saved ⚠").className = ok ? "hint" : "problem";
  if (ok) {
    shelf.drop(id);
    passed.push(id);
    queue = queue.filter((each) => each !== id);
    await open(queue[0]);
  } else {
    if (body?.current) show(body.current, content);
    bench.say(`Not saved: ${body?.current || status === 400 ? body.detail : `${troubleWith(status)}.`} Your verdict is kept here. Submit it again.`);
  }
  saving = false;
}

function skip({ sheet: { sentence } }) {
  passed.push(sentence.id);
  queue = [...queue.filter((id) => id !== sentence.id), ...queue.filter((id) => id === sentence.id)];
  open(queue[0]);
}

function chooseMention() {
  const items = sides.all.flatMap((side, index) =>
    sides.contested(side).map((mention) => ({
      title: `${sides.has(mention) ? "Drop" : "Take"} ${bench.sheet.text.surface(mention.spans)}`,
      note: `${mention.type}, from ${nameOf(index)}`,
      run: () => bench.act(() => sides.toggle(mention)),
    })),
  );
  dialogs.choose("Disputed mentions", dialogs.among(items));
}

// With more than two curators, the same key again goes on to the next one.
const nextSide = () => (sides.taken ? sides.taken + 1 : 1) % sides.all.length || Math.min(1, sides.all.length - 1);

const commands = [
  { id: "left", keys: ["["], title: "Take all of the first side", run: () => sides.takeAll(0) },
  { id: "right", keys: ["]"], title: "Take all of the second side; again, of the next", run: () => sides.takeAll(nextSide()) },
  { id: "left-label", keys: ["ArrowLeft"], title: "Take the first side's label for this pair", run: () => sides.takeLabel(0) },
  { id: "right-label", keys: ["ArrowRight"], title: "Take the second side's label for this pair", run: () => sides.takeLabel(1) },
  { id: "contested", keys: ["Shift+K"], title: "Take or drop a disputed mention", run: chooseMention },
  noteCommand("Note for the curators", "Note"),
  { id: "example", keys: ["Shift+E"], title: "Add the verdict and its note to the guidelines", button: "Guideline example", pressed: () => example, run: () => (example = !example) },
  { id: "names", keys: ["Shift+W"], title: "Hide or show who said what", button: "Hide names", pressed: hidden, run: () => shelf.put("hide names", !hidden()) },
  { id: "skip", keys: ["Shift+S"], title: "Leave this dispute for later", button: "Skip", run: skip },
  { id: "back", keys: ["Shift+B"], title: "Step back", button: "Back", idle: true, run: () => passed.length && open(passed.pop()) },
];

const bench = new Workbench({
  commands,
  onFinish: save,
  onChange: (sheet) => shelf.put(sheet.sentence.id, sheet.work.content()),
  onRender: () => renderSides(part("sides"), bench, sides, nameOf),
  doubt: () => sides.doubt,
});
const shelf = new Shelf(localStorage, `${bench.settings.scope}:verdicts`);
const { ok, status, body } = await bench.api.call("GET", "disputes/");
queue = ok ? body.results : [];
if (ok) open(Number(new URLSearchParams(location.search).get("sentence")) || queue[0]);
else bench.showNothing(h("p", {}, `The disputes cannot be fetched: ${troubleWith(status)}.`));
