// The few behaviours that plain pages need. Inline handlers are ruled out by the Content-Security-Policy.

import { sendAndList, signOutQuestion } from "./editor/saving/unsent-work.js";
import { warnSignedOut } from "./form-drafts.js";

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
