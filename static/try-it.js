// Try it: says why a request failed, as htmx shows only successful answers, and keeps the text while the tab is open.

const KEY = `axonote:try-it:${document.body.dataset.owner}`;
const REFUSALS = {
  400: "The server could not take this. Try less text, or fewer files.",
  403: "You are not allowed to do this, or you have signed in again since this page opened. Reload the page.",
  404: "This project or this answer is no longer there. Reload the page.",
  413: "This is more than the server accepts. Give it one part at a time.",
};

const main = document.querySelector("main");
const textBox = () => document.getElementById("try-text");
const isFromTryIt = (event) => event.target.closest("#try-it");

function keep(text) {
  try {
    sessionStorage.setItem(KEY, text);
  } catch {}
}

function restore() {
  try {
    if (textBox()) textBox().value ||= sessionStorage.getItem(KEY) ?? "";
  } catch {}
}

function showProblem(...words) {
  const heading = Object.assign(document.createElement("h3"), { textContent: "No answer" });
  const notice = Object.assign(document.createElement("p"), { className: "notice error", role: "alert" });
  notice.append(...words);
  document.getElementById("answer").replaceChildren(heading, notice);
}

restore();
main.addEventListener("htmx:load", restore);
main.addEventListener("input", (event) => event.target === textBox() && keep(event.target.value));
main.addEventListener("reset", (event) => isFromTryIt(event) && keep(""));

main.addEventListener("htmx:sendError", (event) => {
  if (isFromTryIt(event)) showProblem("The server could not be reached. Check your connection, then press Read it again.");
});

main.addEventListener("htmx:beforeSwap", (event) => {
  const { status, responseURL } = event.detail.xhr;
  if (!isFromTryIt(event)) return;
  if (new URL(responseURL).pathname === "/accounts/login/") {
    // Otherwise site.js would reload the page.
    event.stopPropagation();
    event.detail.shouldSwap = false;
    const link = Object.assign(document.createElement("a"), { href: location.pathname, textContent: "Sign in again" });
    showProblem("Your sign-in has expired. ", link, ", and your text will be here.");
  } else if (status >= 400) {
    showProblem(REFUSALS[status] ?? `The server failed (error ${status}). Press Read it to try again.`);
  }
});
