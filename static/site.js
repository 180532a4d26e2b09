// The few behaviours that plain pages need. Inline handlers are ruled out by the Content-Security-Policy.

import { h } from "./common/dom.js";
import { sendAndList, signOutQuestion } from "./editor/saving/unsent-work.js";
import { isDrafted, warnSignedOut } from "./form-drafts.js";

// The editor sends and lists its own unsent work.
if (!document.getElementById("editor")) sendAndList(document.querySelector("main"));

document.addEventListener("submit", (event) => {
  const signingOut = event.target.getAttribute("action") === "/accounts/logout/";
  const question = signingOut ? signOutQuestion() : event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("change", (event) => {
  if (event.target.matches("[data-submit]")) event.target.form.requestSubmit();
});

document.addEventListener("click", (event) => {
  if (event.target.matches("input[readonly], textarea[readonly]")) event.target.select();
});

// htmx follows a redirect to the sign-in page, which must not be swapped into a corner of this one.
document.addEventListener("htmx:beforeSwap", (event) => {
  if (new URL(event.detail.xhr.responseURL).pathname !== "/accounts/login/") return;
  event.detail.shouldSwap = false;
  if (!warnSignedOut()) location.reload();
});

const editedForms = new Set();
document.addEventListener("input", ({ target }) => target.form && editedForms.add(target.form));

// A job's progress bar reloads the page when the job ends, which would empty a form that is being filled in.
document.addEventListener("htmx:beforeOnLoad", (event) => {
  const bar = event.detail.elt.closest(".job");
  if (!bar || !event.detail.xhr.getResponseHeader("HX-Refresh")) return;
  if (![...editedForms].some((form) => form.isConnected && !isDrafted(form))) return;
  event.preventDefault();
  const words = `${bar.querySelector("strong").textContent} has ended. Finish the form, or reload now to see how it went.`;
  const reload = h("button.small", { onclick: () => location.reload() }, "Reload");
  bar.replaceWith(h("div.notice.row", { role: "status" }, h(".grow", {}, words), reload));
});
