// The Curate page: the editor, fed by the curator's queue.

import { noteCommand, remotePanel } from "./commands.js";
import { Editor } from "./editor.js";
import { NOUN } from "./noun.js";
import { CuratorQueue } from "./queues/curator-queue.js";
import * as dialogs from "./views/dialogs.js";
import { QueueView } from "./views/queue-status.js";

async function showHistory(editor) {
  const { controller } = editor;
  const panel = await remotePanel("History", "history")(editor);
  panel.addEventListener("click", ({ target }) => {
    if (!target.dataset.restore) return;
    dialogs.close();
    editor.act(() => {
      // An old version of one sentence says nothing about its paper today.
      controller.annotation.restore({ ...JSON.parse(target.dataset.restore), attributes: null });
      controller.clearSelection();
    });
  });
}

const commands = [
  {
    id: "undo",
    keys: ["Ctrl+Z"],
    title: "Undo; with nothing to undo, step back",
    button: "Undo",
    run: ({ controller }) => (controller.annotation.canUndo || controller.annotation.canRedo ? controller.undo() : queue.back()),
  },
  {
    id: "precedents",
    keys: ["Shift+P"],
    title: `How were ${NOUN}s like this settled?`,
    button: "Precedents",
    run: remotePanel(`How were ${NOUN}s like this settled?`, "precedents"),
  },
  { id: "history", keys: ["Shift+H"], title: `Show this ${NOUN}'s history`, button: "History", run: showHistory },
  {
    id: "unsure",
    keys: ["Shift+U"],
    title: "Flag as unsure",
    button: "Unsure",
    pressed: ({ controller }) => controller.annotation.snapshot.unsure,
    run: ({ controller }) => controller.annotation.change({ unsure: !controller.annotation.snapshot.unsure }),
  },
  noteCommand("Comment for the lead", "Comment"),
  { id: "skip", keys: ["Shift+S"], title: `Skip this ${NOUN}`, button: "Skip", run: ({ controller }) => queue.finish(controller, null) },
  { id: "back", keys: ["Shift+B"], title: `Step back to an earlier ${NOUN}`, button: "Back", idle: true, run: () => queue.back() },
  { id: "resume", keys: ["Shift+Q"], title: "Return to the queue", run: () => queue.resume() },
];

const editor = new Editor({
  commands,
  onFinish: (controller, content) => queue.finish(controller, content),
  onChange: (controller) => queue.edited(controller),
  submitWarning: ({ sentence }) => sentence.claimed === false && !sentence.revision && `This ${NOUN} needs no annotation from you`,
});
const queue = new CuratorQueue(editor, new QueueView(editor), localStorage);
editor.onPaperLinked = () => queue.sync();
addEventListener("online", () => queue.sync());
addEventListener("focus", () => queue.recheck());
addEventListener("storage", (event) => queue.storageChanged(event));
addEventListener("beforeunload", (event) => queue.hasUnstoredWork && event.preventDefault());
queue.start(new URLSearchParams(location.search));
