"""A lab's knowledge, with predictions written in so that a test can say exactly what they are."""

from annotator.corpus.models import Split
from ml.markup import Relation
from tests.lab import line
from tests.suggesting import suggest


def curate(lab, *lines):
    lab.load(list(lines), annotator="first")


def predict(lab, *sentences):
    """Each is (text with [mentions], label of its first pair, document). Returns the pool's new sentences."""
    lab.load([line(text, document=document) for text, _, document in sentences])
    lab.sentences.update(split=Split.TRAINING)
    pool = list(lab.sentences)[-len(sentences) :]
    labels = (label for _, label, _ in sentences)
    suggest(lab.project, [(s.pk, (Relation("m1", "m2", next(labels), confidence=0.8),)) for s in pool])
    return pool


def edges(person, query=""):
    """By (name, label, name), with the names in order unless the label is directed."""
    graph = person.api("GET", f"knowledge/{query}").json()
    names = {node["id"]: node["name"] for node in graph["nodes"]}
    directed = {label["name"] for label in graph["labels"] if label["directed"]}
    found = {}
    for edge in graph["edges"]:
        ends = [names[edge["head"]], names[edge["tail"]]]
        first, second = ends if edge["label"] in directed else sorted(ends)
        found[first, edge["label"], second] = edge
    assert len(found) == len(graph["edges"])
    return found


def evidence(person, edge):
    return person.api("GET", f"knowledge/edges/{edge['id']}/evidence/").json()["results"]


def wiring(lab):
    """Two curated papers and one predicted on the stomach; the heart is curated, and the liver only predicted."""
    curate(
        lab,
        line("The [vagus nerve] supplies the [stomach].", (1, 2, "anatomical"), document="PMC1"),
        line("The [stomach] gets fibres from the [vagal nerves].", (1, 2, "anatomical"), document="PMC2"),
        line("Cutting the [left vagus] sped up the [heart].", (1, 2, "functional"), document="PMC2"),
        line("The [phrenic nerve] reaches the [diaphragm].", (1, 2, "anatomical"), document="PMC3"),
        line("We weighed the [liver] and the [spleen].", (1, 2, "no-relation"), document="PMC3"),
    )
    return predict(
        lab,
        ("Axons of the [vagus] end in the [stomach].", "anatomical", "PMC4"),
        ("The [vagus nerve] reaches the [liver].", "anatomical", "PMC5"),
    )
