// The project's API. A call never throws: no connection is status 0.

const TIMEOUT = 15000;

export class Api {
  constructor({ api, member }) {
    this.base = api;
    this.member = member;
  }

  async call(method, path, content) {
    const headers = {
      "Content-Type": "application/json",
      // Read each time, as signing in again in another tab changes it.
      "X-CSRFToken": document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? "",
      // So that nothing is saved under the name of whoever signs in next in this browser.
      "X-Axonote-Member": this.member,
    };
    const body = JSON.stringify(content, (key, value) => (typeof value === "string" ? value.toWellFormed() : value));
    try {
      const response = await fetch(this.base + path, { method, headers, body, signal: AbortSignal.timeout(TIMEOUT) });
      if (response.status === 204) return { ok: true, status: 204, body: null };
      const answer = await response.json().catch(() => null);
      // A proxy's or a hotel's sign-in page can answer 200 too.
      return { ok: response.ok && answer !== null, status: response.status, body: answer };
    } catch {
      return { ok: false, status: 0, body: null };
    }
  }
}

export const isSignedOut = (status) => status === 401 || status === 403;

export function troubleWith(status) {
  if (isSignedOut(status)) return "you are signed out";
  return status ? `the server answered with error ${status}` : "there is no connection";
}
