// The curator's page.

import { noteCommand, remotePanel } from "./commands.js";
import * as dialogs from "./views/dialogs.js";
import { Session } from "./queues/curator-queue.js";
import { SessionView } from "./views/queue-status.js";
import { Workbench } from "./editor.js";

async function showHistory(bench) {
  const { sheet } = bench;
  const panel = await remotePanel("History", "history")(bench);
  panel.addEventListener("click", ({ target }) => {
    if (!target.dataset.restore) return;
    dialogs.close();
    bench.act(() => {
      sheet.work.restore(JSON.parse(target.dataset.restore));
      sheet.letGo();
    });
  });
}

const commands = [
  {
    id: "undo",
    keys: ["Ctrl+Z"],
    title: "Undo; with nothing to undo, step back",
    button: "Undo",
    run: ({ sheet }) => (sheet.work.canUndo || sheet.work.canRedo ? sheet.undo() : session.back()),
  },
  {
    id: "precedents",
    keys: ["Shift+P"],
    title: "How were sentences like this settled?",
    button: "Precedents",
    run: remotePanel("How were sentences like this settled?", "precedents"),
  },
  { id: "history", keys: ["Shift+H"], title: "Show this sentence's history", button: "History", run: showHistory },
  {
    id: "unsure",
    keys: ["Shift+U"],
    title: "Flag as unsure",
    button: "Unsure",
    pressed: ({ sheet }) => sheet.work.now.unsure,
    run: ({ sheet }) => sheet.work.change({ unsure: !sheet.work.now.unsure }),
  },
  noteCommand("Comment for the lead", "Comment"),
  { id: "skip", keys: ["Shift+S"], title: "Skip this sentence", button: "Skip", run: ({ sheet }) => session.finish(sheet, null) },
  { id: "back", keys: ["Shift+B"], title: "Step back to an earlier sentence", button: "Back", idle: true, run: () => session.back() },
  { id: "resume", keys: ["Shift+Q"], title: "Return to the queue", run: () => session.resume() },
];

const bench = new Workbench({
  commands,
  onFinish: (sheet, content) => session.finish(sheet, content),
  onChange: (sheet) => session.edited(sheet),
  doubt: ({ sentence }) => sentence.claimed === false && !sentence.revision && "This sentence needs no annotation from you",
});
const session = new Session(bench, new SessionView(bench), localStorage);
addEventListener("online", () => session.sync());
addEventListener("focus", () => session.recheck());
addEventListener("storage", (event) => session.storageChanged(event));
addEventListener("beforeunload", (event) => session.fragile && event.preventDefault());
session.start(new URLSearchParams(location.search));
