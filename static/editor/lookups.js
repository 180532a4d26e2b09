// What the editor asks the server about mentions. Nobody waits for an answer, and all works without one. No DOM here.

import { conceptsOf } from "./state/entities.js";
import { compare } from "./state/spans.js";

// Ids go in the query string, whose length servers limit.
const IDS_A_REQUEST = 25;

/** The names of concepts, by id. `onLoad` is called when more are known. */
export class ConceptNames {
  // An id that has been asked about and has no name, or none yet, maps to null.
  #names = new Map();

  constructor(api, schema, onLoad) {
    this.schema = schema;
    this.api = api;
    this.onLoad = onLoad;
  }

  /** The concept's name if it is known, and otherwise its id. */
  of(id) {
    return this.#names.get(id) ?? id;
  }

  /** The name and the id, as two concepts can have one name. */
  withId(id) {
    return this.of(id) === id ? id : `${this.of(id)} (${id})`;
  }

  /** Fetches the names that these annotations need. */
  async load(annotations) {
    const concepts = annotations.flatMap((each) => each?.mentions ?? []).flatMap((mention) => conceptsOf(mention, this.schema));
    const missing = [...new Set(concepts)].filter((id) => id && !this.#names.has(id));
    for (const id of missing) this.#names.set(id, null);
    while (missing.length) {
      const ids = missing.splice(0, IDS_A_REQUEST);
      const { ok, body } = await this.api.call("GET", `concepts/names/?${new URLSearchParams(ids.map((id) => ["id", id]))}`);
      if (ok) for (const [id, name] of Object.entries(body.names)) this.#names.set(id, name);
      else for (const id of ids) this.#names.delete(id);
      if (ok) this.onLoad();
    }
  }
}

/** The type and concept that words had before. */
export class KnownPhrases {
  // From the sentences submitted in this tab, which the server may not have yet.
  #recent = new Map();

  constructor(api) {
    this.api = api;
  }

  remember({ annotation, mentionEditor }) {
    for (const { id, type, concept } of annotation.mentions) this.#recent.set(mentionEditor.wordsOf(id), { type, concept });
  }

  recall(words) {
    return this.#recent.get(words);
  }

  /** Asks about a mention that was just drawn or resized. Returns true if the answer changed it. */
  async complete({ annotation, mentionEditor, sentence }, id, stillShown) {
    if (!mentionEditor.isUnsettled(id)) return false;
    const { spans } = annotation.mention(id);
    const query = new URLSearchParams({ q: mentionEditor.wordsOf(id) });
    const { ok, body } = await this.api.call("GET", `sentences/${sentence.id}/mention-defaults/?${query}`);
    const mention = annotation.mention(id);
    if (!ok || !stillShown() || !mention || compare(mention.spans, spans)) return false;
    // This sentence and this tab know better than the server.
    mentionEditor.adopt(id, { concept: body.concept, type: mentionEditor.known(id)?.type ?? body.type });
    return annotation.mention(id) !== mention;
  }
}
