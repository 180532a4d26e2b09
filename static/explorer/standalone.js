// The exported page: the explorer, fed by the data in the file itself (`standalone_page` in models_app/graph/exports.py).

import { Explorer } from "./explorer.js";

const PAGE_SIZE = 25;
const { graph, papers, texts, evidence, names, keys } = JSON.parse(document.getElementById("data").textContent);

function unpacked([at, lengths, , confidence, certainty, sign, more]) {
  const [paper, text] = texts[at];
  const [name, link, title, year] = papers[paper];
  // Lengths are in code points.
  const left = [...text];
  const pieces = lengths.map((each) => [each].flat()).map(([length, part = ""]) => [left.splice(0, length).join(""), part]);
  return { document: name, link, title, year, pieces, confidence, certainty, sign, ...more };
}

function kindOf([, , predicted, , certainty, , more]) {
  if (more?.negated) return predicted ? "predicted_negated" : "negated";
  return certainty === "negated" ? certainty : predicted ? "predicted" : "curated";
}

const keyOf = new Map(keys);

/** Finds nodes by name. It has no spelling rules: `spellings_of` in models_app/graph/search.py has listed each word's variants. */
async function find(query) {
  const typed = query.normalize().trim().toLowerCase();
  const words = (typed.match(/\p{L}+|\p{Nd}+|\+/gu) ?? []).map((word) => keyOf.get(word) ?? word).filter(Boolean);
  const isWhole = ([name, key]) => name.toLowerCase() === typed || key === words.join("");
  const hasWords = ([name, key]) => name.toLowerCase().includes(typed) || (words.length > 0 && words.every((word) => key.includes(word)));
  const matches = names.flatMap(([node, spellings]) => {
    const found = spellings.find(isWhole) ?? spellings.find(hasWords);
    return found ? [{ node, name: found[0], exact: isWhole(found), alias: found === spellings[0] ? "" : found[0] }] : [];
  });
  // The keys have no signs or capitals, so "CD4-" as typed must come before "CD4".
  const literal = matches.filter(({ name }) => name.toLowerCase() === typed);
  return literal.length ? matches.map((match) => ({ ...match, exact: literal.includes(match) })) : matches;
}

new Explorer(document.getElementById("explorer"), graph, {
  find,
  async evidence({ id }, kind, page) {
    const sentences = kind === "factor" ? evidence[`factor ${id}`] : evidence[id].filter((sentence) => kindOf(sentence) === kind);
    return { results: sentences.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE).map(unpacked), next: page * PAGE_SIZE < sentences.length };
  },
});
