// Pagination of the edge table and the factor table.

import { h } from "../common/dom.js";

const PAGE_SIZE = 25;

/** The page of the table that the settings ask for. */
export function pageOf(all, settings) {
  const pages = Math.max(1, Math.ceil(all.length / PAGE_SIZE));
  const page = Math.min(Math.max(1, Math.trunc(Number(settings.page)) || 1), pages);
  return { page, pages, rows: all.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE) };
}

export function pager({ page, pages }, actions) {
  const pageButton = (to, text) => h("button.small", { disabled: to < 1 || to > pages, onclick: () => actions.goToPage(to) }, text);
  const place = h("span.hint", {}, `Page ${page} of ${pages}`);
  return (
    pages > 1 && h("nav.row.pages", { "aria-label": "Pages" }, pageButton(page - 1, "← Previous"), place, pageButton(page + 1, "Next →"))
  );
}
