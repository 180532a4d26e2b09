"""Made-up abstracts with linked mentions, for the tests of what models do in a project of whole abstracts."""

import re

import msgspec

from ml.markup import Example, Markup

TYPES = {"C": "ChemicalEntity", "D": "DiseaseOrPhenotypicFeature", "G": "GeneOrGeneProduct"}
MARKED = (
    "[Zolmarin|C:C100] and [renal failure|D:D200] in trial {n}. We gave [zolmarin|C:C100] ([ZM|C:C100]) to {n} rats. "
    "They were weighed daily. [Kinase Q|G:300] fell in the cortex. [ZM|C:C100] caused [kidney failure|D:D200]."
)


def abstract(marked=MARKED, *labels, n=1):
    """A jsonl line from text with mentions such as [words|C:concept], and labels such as ("C100", "D200", "Bind")."""
    text, mentions = "", []
    for plain, words, kind, concept in re.findall(r"([^\[]*)(?:\[(.*?)\|(\w):?(.*?)\])?", marked.format(n=n)):
        text += plain + words
        if words:
            mention = {"id": f"m{len(mentions) + 1}", "spans": [[len(text) - len(words), len(text)]]}
            link = {"group": concept[1:]} if concept.startswith("=") else {"concept": concept or None}
            mentions.append(mention | {"type": TYPES[kind]} | link)
    relations = [{"head": head, "tail": tail, "label": label} for head, tail, label in labels]
    return {"document": f"paper{n}", "text": text, "mentions": mentions, "relations": relations}


def example(marked=MARKED, *labels, n=1):
    line = abstract(marked, *labels, n=n)
    return Example(line["text"], msgspec.convert(line, Markup), n, line["document"])
