// How an edge's sign reads, looks and multiplies. No DOM here.

/** Pathway diagrams show inhibition with a bar in place of the arrowhead. */
export const SIGNS = {
  increases: {
    hue: "hue-1",
    arrow: "→",
    back: "←",
    verbs: { asserted: "increases", hedged: "may increase", associative: "is associated with more", negated: "does not increase" },
  },
  decreases: {
    hue: "hue-0",
    arrow: "⊣",
    back: "⊢",
    verbs: { asserted: "decreases", hedged: "may decrease", associative: "is associated with less", negated: "does not decrease" },
  },
  unknown: {
    hue: "hue-none",
    arrow: "→",
    back: "←",
    verbs: { asserted: "affects", hedged: "may affect", associative: "is associated with", negated: "is not linked to" },
  },
};

/** The sign of several edges in a row, as `product_of` in ml/causal/findings.py. */
export function signProduct(edges) {
  if (edges.some((edge) => edge.sign === "unknown")) return "unknown";
  return edges.filter((edge) => edge.sign === "decreases").length % 2 ? "decreases" : "increases";
}
