// Keeps the Language model page's total of tokens in step with the limit that the lead types.
const estimate = document.getElementById("estimate");
const limit = document.getElementById("id_limit");

function showTotal() {
  const sentences = Math.min(limit.valueAsNumber, Number(estimate.dataset.unread));
  const total = (sentences * Number(estimate.dataset.each)).toLocaleString("en", { maximumSignificantDigits: 2 });
  estimate.textContent = sentences > 0 ? `, or ${total} for ${sentences.toLocaleString("en")}` : "";
}

if (estimate) {
  limit.addEventListener("input", showTotal);
  showTotal();
}
