import pytest

from annotator.corpus.models import Split
from annotator.curation.models import Revision
from tests.exchange.support import add_terms
from tests.lab import line


@pytest.fixture
def paper(lab):
    lines = [line(f"In rat {n} the [Vagus] supplies the [gut].", document="one" if n < 4 else "two") for n in range(5)]
    lab.load(lines, as_pool=True, split="train")
    return list(lab.sentences.values_list("pk", flat=True))


def concepts(person, sentence):
    return [each.get("concept") for each in person.open(sentence)["mentions"]]


def link(person, sentence, concept):
    return person.api("POST", f"sentences/{sentence}/paper-concept/", {"words": "vagus", "concept": concept}).json()


def defaults(person, sentence, words):
    return person.api("GET", f"sentences/{sentence}/mention-defaults/?q={words}").json()


def test_a_choice_reaches_only_the_curators_own_sentences_of_that_paper(lab, paper):
    ann, bob = lab.person("ann"), lab.person("bob")
    for person, sentence in ((ann, paper[0]), (bob, paper[0]), (ann, paper[4])):
        assert person.submit(person.open(sentence), (1, 2, "anatomical"), comment="Kept").status_code == 200
    before = ann.open(paper[0])
    assert link(ann, paper[1], "V:1") == {"changed": 1, "left": 0}
    assert concepts(ann, paper[0]) == concepts(ann, paper[2]) == ["V:1", None]
    assert concepts(bob, paper[0]) == concepts(bob, paper[2]) == concepts(ann, paper[4]) == [None, None]
    after = ann.open(paper[0])
    assert (after["revision"], after["relations"], after["comment"]) == (2, before["relations"], "Kept")
    assert Revision.objects.count() == 4
    assert link(ann, paper[1], "V:1") == {"changed": 0, "left": 0}
    assert link(ann, paper[1], None) == {"changed": 1, "left": 0}
    assert concepts(ann, paper[0]) == concepts(ann, paper[2]) == [None, None]


def test_a_sentence_with_unfinished_work_is_left_alone(lab, paper):
    lab.lead.submit(lab.lead.open(paper[0]))
    draft = {"mentions": lab.lead.open(paper[0])["mentions"], "relations": [], "revision": 1, "comment": "Half done"}
    assert lab.lead.api("PUT", f"sentences/{paper[0]}/draft/", draft).status_code == 204
    assert link(lab.lead, paper[1], "V:1") == {"changed": 0, "left": 1}
    assert lab.lead.open(paper[0])["draft"]["comment"] == "Half done"


def test_a_new_mention_follows_own_work_and_then_the_vocabulary_but_never_anothers_work(lab, paper):
    ann, bob = lab.person("ann"), lab.person("bob")
    assert defaults(ann, paper[4], "vagus") == {"type": None, "concept": None}
    add_terms(lab, b"term,concept\nvagus,LISTED\n")
    served = ann.open(paper[0])
    served["mentions"][0]["concept"] = "OWN"
    ann.submit(served)
    assert defaults(ann, paper[4], "vagus") == {"type": "structure", "concept": "OWN"}
    assert defaults(bob, paper[4], "vagus") == {"type": "structure", "concept": "LISTED"}
    lab.sentences.filter(document__name="one").update(split=Split.TEST)
    assert [defaults(ann, each, "vagus")["concept"] for each in (paper[1], paper[4])] == ["OWN", "LISTED"]
