// One namespace of localStorage, for work that the server does not have yet. Each item has its own key, so tabs do not clash.
// The keys and stored values must stay as they are, so that unsent work survives an upgrade.

export class LocalStore {
  // For when the browser's storage is full or turned off.
  #fallback = new Map();

  constructor(storage, name) {
    this.storage = storage;
    this.prefix = `axonote:${name}:`;
  }

  /** True while some item is only in memory, and would be lost if the tab closed. */
  get hasUnstoredWork() {
    return this.#fallback.size > 0;
  }

  get(key) {
    return this.#fallback.get(String(key)) ?? JSON.parse(this.storage.getItem(this.prefix + key));
  }

  put(key, value) {
    try {
      this.storage.setItem(this.prefix + key, JSON.stringify(value));
      this.#fallback.delete(String(key));
    } catch {
      this.#fallback.set(String(key), value);
    }
  }

  drop(key) {
    this.storage.removeItem(this.prefix + key);
    this.#fallback.delete(String(key));
  }

  keys() {
    const stored = Object.keys(this.storage).filter((key) => key.startsWith(this.prefix));
    return [...new Set([...stored.map((key) => key.slice(this.prefix.length)), ...this.#fallback.keys()])];
  }

  all() {
    return this.keys()
      .map((key) => this.get(key))
      .filter(Boolean);
  }
}
