// Requests to the server, for the Knowledge and Causes pages. The exported page does not include this module.

import { fill, h } from "../common/dom.js";
import { download } from "./widgets.js";

const headers = { ...JSON.parse(document.body.getAttribute("hx-headers")), "Content-Type": "application/json" };

export async function request(url, options = {}) {
  const response = await fetch(url, { headers, ...options }).catch(() => null);
  if (!response) throw new Error("The server cannot be reached. Try again in a moment.");
  if (response.status === 401 || response.redirected) throw new Error("You have been signed out. Reload the page to sign in.");
  if (!response.ok) throw new Error((await response.json().catch(() => ({}))).detail ?? response.statusText);
  return response;
}

/** Makes a source's `find` from the URL of a search route. */
export const searchAt = (url) => async (name) => (await (await request(`${url}?${new URLSearchParams({ name })}`)).json()).results;

/** For an export: the ids of what passes the filters, or null if everything does. */
export const idsOf = (chosen, all) => (chosen.length < all.length ? chosen.map(({ id }) => id) : null);

export async function downloadFrom(url, choice) {
  const response = await request(url, { method: "POST", body: JSON.stringify(choice) });
  download(await response.blob(), fileNameOf(response));
}

const fileNameOf = (response) => response.headers.get("Content-Disposition")?.match(/filename="(.*)"/)?.[1];

let loading;

/** Loads Cytoscape.js and D3 when the diagram is first wanted, so that the table does not wait for half a megabyte. */
export function loadLibraries(urls) {
  const load = (src) =>
    new Promise((resolve, reject) => {
      const failed = () => ((loading = null), reject(new Error("The graph's scripts did not load. Try again.")));
      const script = h("script", { src, onload: resolve, onerror: failed });
      script.async = false;
      document.head.append(script);
    });
  return (loading ??= Promise.all(urls.trim().split(" ").map(load)));
}

/** Fetches a graph, and gives it to `open` with a function that starts the explorer on a source. */
export async function withGraph(url, open) {
  const status = document.getElementById("explorer-status");
  try {
    // The explorer's modules load while the server builds the graph.
    const [graph, { Explorer }] = await Promise.all([request(url).then((response) => response.json()), import("./explorer.js")]);
    status.hidden = true;
    open(graph, (source) => new Explorer(document.getElementById("explorer"), graph, source));
  } catch (error) {
    Object.assign(fill(status, error.message), { className: "notice error", hidden: false });
  }
}
