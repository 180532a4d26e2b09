// Keeps what is typed into a long form in this browser until the server has saved it, and offers it again on return.
// A long form is any that is posted and has a text area, so a new one needs no code.

const NOT_KEPT = ["file", "password", "submit", "reset", "button"];
// annotator/config/middleware.py answers a saved form's field with a cookie of the same name and value.
const RECEIPT = "saved_form";
const PREFIX = "axonote:unsaved:";

const { owner, posted } = document.body.dataset;

function read(key) {
  try {
    return JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

/** With the storage full or turned off this does nothing, and the page asks before it is left. */
function write(key, draft) {
  try {
    if (draft) localStorage.setItem(key, JSON.stringify(draft));
    else localStorage.removeItem(key);
  } catch {}
}

/** Only the server knows that a form was saved: it may have been sent into an expired sign-in, or to no answer. */
function dropSavedDraft() {
  const receipt = document.cookie.match(`(?:^|; )${RECEIPT}=(\\w+)`)?.[1];
  if (!receipt) return;
  try {
    for (const key of Object.keys(localStorage)) {
      if (key.startsWith(PREFIX) && read(key)?.receipt === receipt) write(key, null);
    }
  } catch {}
}

const isCheckable = (field) => field.type === "checkbox" || field.type === "radio";
const nameOf = (field) => (isCheckable(field) ? `${field.name}=${field.value}` : field.name);
const valueOf = (field) => (isCheckable(field) ? field.checked : field.value);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

class DraftedForm {
  #sending = false;

  constructor(form) {
    this.form = form;
    this.key = `${PREFIX}${owner}:${form.getAttribute("action") ?? location.pathname + location.search}`;
    // Hidden fields are kept too. They name the version that was edited, so another lead's change is still noticed.
    this.fields = [...form.elements].filter(
      (field) => field.name && field.name !== "csrfmiddlewaretoken" && !NOT_KEPT.includes(field.type),
    );
    this.initial = this.values();
    this.receipt = form.appendChild(element("input", { type: "hidden", name: RECEIPT }));
    const draft = read(this.key);
    if (posted) this.store();
    else if (draft) this.offer(draft.values);
    form.addEventListener("input", () => this.store());
    form.addEventListener("submit", () => this.send());
    addEventListener("beforeunload", (event) => {
      const isKept = read(this.key) && !this.differsFrom(read(this.key).values);
      if (this.unsaved && !this.#sending && !isKept) event.preventDefault();
    });
  }

  /** A page that answers a POST is showing a form that the server refused, so it counts as unsaved. */
  get unsaved() {
    return Boolean(posted) || this.differsFrom(this.initial);
  }

  values() {
    return Object.fromEntries(this.fields.map((field) => [nameOf(field), valueOf(field)]));
  }

  differsFrom(values) {
    const shown = this.fields.filter((field) => field.type !== "hidden" && nameOf(field) in values);
    return shown.some((field) => valueOf(field) !== values[nameOf(field)]);
  }

  store(receipt = "") {
    this.#sending = false;
    write(this.key, this.unsaved ? { values: this.values(), receipt } : null);
  }

  send() {
    this.receipt.value = crypto.getRandomValues(new Uint32Array(2)).join("");
    this.store(this.receipt.value);
    this.#sending = true;
  }

  offer(values) {
    if (!this.differsFrom(values)) return write(this.key, null);
    this.fill(values);
    const discard = element("button", { type: "button", className: "small" }, "Discard them");
    const words = element("span", { className: "grow" }, "Your earlier changes are back below. They are not saved yet.");
    const notice = element("div", { className: "notice warning row field", role: "status" }, words, discard);
    discard.addEventListener("click", () => {
      this.fill(this.initial);
      this.store();
      notice.remove();
    });
    this.form.prepend(notice);
  }

  fill(values) {
    for (const field of this.fields.filter((each) => nameOf(each) in values)) {
      field[isCheckable(field) ? "checked" : "value"] = values[nameOf(field)];
    }
    // Refresh any htmx preview. htmx only listens once the page has loaded.
    const announce = () => this.fields.forEach((field) => field.dispatchEvent(new Event("input")));
    if (document.readyState === "complete") announce();
    else addEventListener("load", announce);
  }

  warnSignedOut() {
    const link = element("a", { href: location.href }, "Sign in again");
    const words = ["Your sign-in has expired. ", link, ", and then save your changes."];
    this.warning ??= element("p", { className: "notice warning", role: "alert" }, ...words);
    this.form.prepend(this.warning);
  }
}

dropSavedDraft();
const forms = [...document.forms]
  .filter((form) => form.method === "post" && form.querySelector("textarea:not([readonly])"))
  .map((form) => new DraftedForm(form));

/** Whether what is typed into the form comes back after a reload. A chosen file never does. */
export const isDrafted = (form) => forms.some((each) => each.form === form) && !form.querySelector("[type=file]");

/** Shows "signed out" on each form with unsaved changes. Returns whether there was such a form. */
export function warnSignedOut() {
  const unsaved = forms.filter((form) => form.unsaved);
  unsaved.forEach((form) => form.warnSignedOut());
  return unsaved.length > 0;
}
