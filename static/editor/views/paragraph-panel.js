// The sentence in its paragraph, beside the pairs. Nothing waits for it, and the next sentence's is fetched ahead.

import { fill, h } from "../../common/dom.js";
import { LocalStore } from "../saving/local-store.js";

const KEPT = 8;

export class ParagraphPanel {
  // By a sentence's id, the promise of its HTML, which is null if it could not be loaded.
  #fetched = new Map();
  #current = null;

  constructor(root, { pages, scope }) {
    this.root = root;
    this.pages = pages;
    this.preferences = new LocalStore(localStorage, `${scope}:preferences`);
    root.hidden = !this.preferences.get("paragraph");
    // Keeps the sentence in view when the layout changes around it.
    new ResizeObserver(() => this.#scrollToSentence()).observe(root);
  }

  get isOpen() {
    return !this.root.hidden;
  }

  toggle() {
    this.root.hidden = this.isOpen;
    this.preferences.put("paragraph", this.isOpen);
    this.show(this.#current);
  }

  preload({ id }) {
    if (!this.isOpen || this.#fetched.has(id)) return;
    this.#fetched.set(id, this.#fetch(id));
    if (this.#fetched.size > KEPT) this.#fetched.delete(this.#fetched.keys().next().value);
  }

  async #fetch(id) {
    try {
      // A redirect leads to the sign-in page.
      const response = await fetch(`${this.pages}sentences/${id}/paragraph/`, { redirect: "error" });
      return response.ok ? await response.text() : null;
    } catch {
      return null;
    }
  }

  async show(sentence) {
    this.#current = sentence;
    if (!this.isOpen) return;
    this.preload(sentence);
    // The sentence is painted first, so that laying out a long paragraph does not delay it.
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    if (sentence !== this.#current) return;
    fill(this.root, h("p.hint", {}, "Loading…"));
    const html = await this.#fetched.get(sentence.id);
    if (html === null) this.#fetched.delete(sentence.id);
    if (sentence !== this.#current) return;
    if (html === null) {
      const retry = h("button.small", { onclick: () => this.show(sentence) }, "Try again");
      fill(this.root, h("p.problem", {}, "The paragraph could not be loaded. Check the connection, and that you are signed in."), retry);
    } else {
      this.root.innerHTML = html;
      requestAnimationFrame(() => this.#scrollToSentence());
    }
  }

  #scrollToSentence() {
    const mark = this.root.querySelector("mark");
    const heading = this.root.firstElementChild?.offsetHeight;
    if (mark) this.root.scrollTop = mark.offsetTop - heading - Math.max(0, (this.root.clientHeight - heading - mark.offsetHeight) / 2);
  }
}
