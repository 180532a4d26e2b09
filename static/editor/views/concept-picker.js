// The concept picker: search the vocabulary, or type an id, and link one mention or the same words in the whole paper.

import { counted, h, kbd } from "../../common/dom.js";
import { describeFailure } from "../api.js";
import * as dialogs from "./dialogs.js";

const RELATIONS = { is_a: "kind of", part_of: "part of" };
const MAX_ID = 200;
// "MESH:D003920" or "7157", and not "IL6".
const LOOKS_LIKE_ID = /^(\d+|\S+[:_|]\S+|\S*\d{3}\S*)$/;

export function chooseConcept(editor) {
  const { controller } = editor;
  const mention = controller.requireMention();
  const words = controller.text.surface(mention.spans, " ");
  // Only a curator's own work can be linked throughout a paper, so only the Curate page sets `onPaperLinked`.
  const offersPaper = Boolean(editor.onPaperLinked && controller.sentence.document) && controller.schema.unit !== "document";
  const [entity] = controller.ends(...controller.selectedIds);
  const offersEntity = entity.mentions.length > 1;
  // A group was made because its mentions name one thing, so they are linked together unless the curator says otherwise.
  const checked = offersEntity && !entity.concept;
  const all = h("input", { type: "checkbox", checked, onchange: () => document.querySelector("#dialog [role=combobox]").focus() });
  const item = (title, note, concept) => ({
    title,
    note,
    run(event) {
      const wantsAll = all.checked || event.shiftKey;
      const { mentionEditor } = controller;
      editor.act(() => (offersEntity && wantsAll ? mentionEditor.linkEntity(concept) : mentionEditor.setConcept(concept)));
      if (offersPaper && wantsAll) linkInPaper(editor, words, concept);
    },
  });
  const search = async (query) => {
    const answer = await editor.api.call("GET", `concepts/?${new URLSearchParams({ q: query, sentence: controller.sentence.id })}`);
    const results = answer.body?.results ?? [];
    const items = results.map((each) => item(each.name, details(each, mention.concept), each.concept));
    if (query && query !== words && query.length <= MAX_ID && !results.some(({ concept }) => sameId(concept, query))) {
      const typed = item(`Use “${query}” as the id`, answer.ok ? "It is not in the vocabulary." : "", query);
      // Enter must not take another concept whose id merely begins like the typed one.
      if (LOOKS_LIKE_ID.test(query) && !results.some(({ term }) => sameId(term, query))) items.unshift(typed);
      else items.push(typed);
    }
    return [...items, item("No concept", answer.ok ? "" : `The search failed. ${describeFailure(answer)}`, undefined)];
  };
  const others = offersEntity
    ? `All ${entity.mentions.length} mentions of this entity`
    : `Every “${words}” in this paper, in your own work`;
  const option = h("label.whole-paper", {}, all, ` ${others} `, kbd("Shift+Enter"));
  dialogs.choose("Concept", search, words, (offersEntity || offersPaper) && option);
}

/** With or without its prefix, in any case. */
const sameId = (id, typed) => [id, id.split(":").at(-1)].some((each) => each.toLowerCase() === typed.toLowerCase());

function details({ concept, name, term, definition, parents }, current) {
  const facts = [
    concept !== name && concept,
    term.toLowerCase() !== name.toLowerCase() && `also “${term}”`,
    concept === current && "linked now",
  ];
  return [
    facts.filter(Boolean).join(" · "),
    parents.length > 0 && h("div.parents", {}, parents.map((each) => `${RELATIONS[each.relation]} ${each.name}`).join("; ")),
    definition && h("div.definition", {}, definition),
  ];
}

async function linkInPaper(editor, words, concept) {
  const { controller } = editor;
  const plain = (text) => text.toLowerCase().replace(/\s+/g, " ");
  editor.act(() => {
    for (const { id, spans } of controller.annotation.mentions)
      if (plain(controller.text.surface(spans, " ")) === plain(words)) controller.annotation.update(id, { concept }, { amend: true });
  });
  // First, so that a sentence which was submitted a moment ago is revised too.
  await editor.onPaperLinked();
  const answer = await editor.api.call("POST", `sentences/${controller.sentence.id}/paper-concept/`, { words, concept: concept ?? null });
  if (!answer.ok) return editor.showMessage(`Only this sentence was changed. ${describeFailure(answer)}`);
  await editor.onPaperLinked();
  const { changed, left } = answer.body;
  const kept = left ? ` Not changed: ${counted(left, "sentence")} with a verdict or a draft.` : "";
  editor.showMessage(
    `Changed “${words}” in ${counted(changed, "earlier sentence")}. Your later ones from this paper will have it too.${kept}`,
  );
}
