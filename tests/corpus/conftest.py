import pytest

from annotator.corpus.models import Split
from annotator.curation.gold import annotations_fingerprint, read_annotated, refresh_states
from annotator.curation.models import Verdict
from ml.markup import Markup, Relation
from tests.lab import line


class Corpus:
    """Four sentences, two curators and a viewer."""

    def __init__(self, lab):
        self.lab = lab
        self.first, self.second = lab.person("first"), lab.person("second")
        self.viewer = lab.person("viewer", "viewer")
        lab.load(
            [
                line("The [vagus nerve] supplies the [stomach].", document="PMC1"),
                line("In SJÖGREN’s syndrome the [parotid] and [lacrimal gland] fail.", document="PMC2"),
                line("The [heart] lies by the [lung], 100% of the_time <b>.", document="PMC3"),
                line("A vagus branch joins the [phrenic nerve] near the [heart].", document="PMC4"),
            ]
        )
        lab.sentences.update(split=Split.TRAINING)
        self.ids = list(lab.sentences.values_list("pk", flat=True))

    def label(self, person, at, label, **fields):
        response = person.submit(person.open(self.ids[at]), (1, 2, label), **fields)
        assert response.status_code == 200, response.content

    def adjudicate(self, at, label, comment=""):
        [case] = read_annotated([self.ids[at]])
        markup = Markup(self.lab.sentences[at].start.mentions, (Relation("m1", "m2", label),))
        Verdict.objects.create(
            sentence_id=case.id,
            member=self.lab.lead.member,
            markup_json=markup.dumps(),
            comment=comment,
            basis=annotations_fingerprint(case.annotations),
        )
        refresh_states(self.lab.project, [case.id])

    def found(self, person, **query):
        response = person.get("corpus/", **query)
        assert not response.context["form"].errors
        hits = [self.ids.index(each["hit"].sentence.pk) for each in response.context["hits"]]
        assert response.context["page"].paginator.count == len(hits)
        return hits


@pytest.fixture
def corpus(lab):
    return Corpus(lab)
