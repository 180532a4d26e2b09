// The projects in which the signed-in person has used the editor in this browser, so that any page can find their work.

import { Shelf } from "./local-store.js";

// The owner is "user-joined-project", and this list spans projects.
const user = document.body.dataset.owner.split("-").slice(0, 2).join("-");

const shelf = () => new Shelf(localStorage, `memberships:${user}`);

/** None where the browser's storage is turned off: pages other than the editor must work without it. */
export function memberships() {
  try {
    return shelf().all();
  } catch {
    return [];
  }
}

export function rememberMembership({ scope, project, pages, api, member }) {
  shelf().put(scope, { scope, project, pages, api, member });
}
