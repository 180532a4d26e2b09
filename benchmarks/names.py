"""Whether names keep their meaning on the way to a node: python -m benchmarks.names

The names are the Disease Ontology's labels, and the mentions in the training files of BioRED and BC5CDR.
"""

import csv
import gzip
import os
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator

from benchmarks.support.data import SHARED
from ml.causal.names.glossary import Glossary
from ml.causal.names.phrases import names_in_phrase
from ml.markup import Span
from ml.text.vocabulary import term_key
from models_app.graph.node_names import node_name

CORPORA = SHARED / "corpora"
FILES = {"BioRED": "biored/Train.PubTator.gz", "BC5CDR": "bc5cdr/CDR_TrainingSet.PubTator.txt.gz"}

# A text, a name's place in it, and its concept.
Named = tuple[str, Span, str]


def ontology_names() -> Iterator[Named]:
    with (CORPORA / "disease_ontology/HumanDO.tsv").open(encoding="utf-8") as file:
        for label, concept in {row["label"]: row["id"] for row in csv.DictReader(file, delimiter="\t")}.items():
            yield f"It causes {label} in mice.", (10, 10 + len(label)), concept


def mentions(path: str) -> Iterator[Named]:
    text = ""
    for line in gzip.decompress((CORPORA / path).read_bytes()).decode().splitlines():
        cells = line.split("\t")
        if len(parts := cells[0].split("|", 2)) == 3:
            text = parts[2] if parts[1] == "t" else f"{text} {parts[2]}"
        elif len(cells) > 5 and cells[1].isdecimal() and cells[5] not in ("-", "-1"):
            yield text, (int(cells[1]), int(cells[2])), cells[5]


def collisions(names: dict[str, set[str]], key: Callable[[str], str]) -> list[list[str]]:
    """The groups of names that share a key, though two of them differ by more than case and share no concept."""
    groups = defaultdict(list)
    for name in names:
        groups[key(name)].append(name)
    return [
        group
        for group in groups.values()
        if any(a.lower() != b.lower() and not names[a] & names[b] for a in group for b in group)
    ]


def is_restored(text: str, name: Span, part: Span) -> bool:
    """Whether the whole name comes back when it is the tagged phrase, and the entity is only a part of it."""
    return any(start <= name[0] and name[1] <= end for start, end in names_in_phrase(text, name, [part]))


def report(source: str, named: list[Named]) -> None:
    names = defaultdict(set)
    places: dict[str, tuple[str, Span]] = {}
    for text, (start, end), concept in named:
        names[text[start:end]].add(concept)
        places.setdefault(text[start:end], (text, (start, end)))
    glossary = Glossary([])
    nodes = {name: glossary.concepts([("", name)])[1][0] for name in names}
    altered = [name for name, node in nodes.items() if node.name != name]
    last_words = {name: (end - len(name.split()[-1]), end) for name, (_, (_, end)) in places.items() if " " in name}
    cut = [name for name, part in last_words.items() if not is_restored(*places[name], part)]
    keys = (lambda name: nodes[name].id, lambda name: node_name(name).key, term_key)
    merged = [collisions(names, key) for key in keys]
    counts = " | ".join(str(len(each)) for each in merged)
    print(f"| {source} | {len(names):,} | {len(altered)} | {len(cut):,} of {len(last_words):,} | {counts} |")
    if "--list" in sys.argv:
        print(altered, cut[:: len(cut) // 60 + 1], *merged, sep="\n", file=sys.stderr)


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annotator.config.settings")
    print("| Names | Distinct | Altered | Cut short | Merged in Causes | in Knowledge | in a vocabulary |")
    print("|---|---|---|---|---|---|---|")
    report("Disease Ontology", list(ontology_names()))
    for source, path in FILES.items():
        report(source, list(mentions(path)))


if __name__ == "__main__":
    main()
