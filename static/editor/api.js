// Calls to the project's REST API. A call never throws: a lost connection is status 0.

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
      // The server checks this, so that unsent work is never saved under the name of whoever signs in next.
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

export const randomId = () => [...crypto.getRandomValues(new Uint32Array(4))].map((part) => part.toString(36)).join("-");

/** The server has understood the request and said no, so sending it again straight away would not help. */
export const isRefusal = ({ status, body }) => [400, 404, 409, 413].includes(status) && Boolean(body?.detail);

/** Why a call failed, as a sentence for the curator. */
export function describeFailure({ status, body }) {
  if (status === 401) return "You are signed out.";
  if (status < 500 && body?.detail) return body.detail;
  if (status === 200) return "Another page answered in place of the server, such as a network's sign-in page.";
  return status ? `The server answered with error ${status}.` : "There is no connection.";
}
