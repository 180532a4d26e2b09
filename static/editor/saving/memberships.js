// The projects in which the signed-in person has used the editor in this browser, so that any page can find their work.

import { LocalStore } from "./local-store.js";

// `data-owner` is "USER-JOINED-PROJECT". This list spans projects, so the last part is dropped.
const user = document.body.dataset.owner.split("-").slice(0, 2).join("-");

const store = () => new LocalStore(localStorage, `memberships:${user}`);

/** Empty if the browser's storage is turned off: pages other than the editor must work without it. */
export function memberships() {
  try {
    return store().all();
  } catch {
    return [];
  }
}

export function rememberMembership({ scope, project, pages, api, member }) {
  store().put(scope, { scope, project, pages, api, member });
}
