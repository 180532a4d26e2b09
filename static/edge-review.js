// The edge review's keys. The server draws each edge, and htmx swaps it in.

const unsaved = document.getElementById("unsaved");

document.addEventListener("keydown", (event) => {
  // A key that is held down would judge edge after edge.
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  // Match the physical key too: on some layouts a digit needs Shift.
  const keys = [event.key, event.code.replace("Digit", "")];
  [...document.querySelectorAll("[data-key]")].find((button) => keys.includes(button.dataset.key))?.click();
});

// The next edge can arrive between the two clicks of a double click, with its verdict under the pointer.
document.addEventListener("click", (event) => event.detail > 1 && event.target.closest(".verdicts") && event.preventDefault());

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  unsaved.hidden = Boolean(detail.successful);
  unsaved.textContent = detail.xhr.status
    ? "That was refused, and nothing was saved. Reload the page."
    : "The server cannot be reached, so that was not saved. Press the key again in a moment.";
});
