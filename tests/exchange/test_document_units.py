"""What an import makes of each kind of file in a project of whole abstracts."""

import json

import pytest

from annotator.corpus.models import DocumentPart, Sentence
from annotator.corpus.texts import document_text
from annotator.curation.models import Revision, Suggestion
from annotator.curation.vocabulary.mark_terms import accept_term
from annotator.exchange.imports.undo import start_undo
from benchmarks.support.data import SHARED
from ml.markup import load_markup
from tests.exchange.support import add_terms, preview
from tests.exchange.test_archives import zipped
from tests.lab import Lab
from tests.shared import needs_corpora

TEXT = "Aspirin in rats. It caused ulcers. Codeine did not."
PUBTATOR = b"""12345678|t|Aspirin in rats.
12345678|a|It caused ulcers. Codeine did not.
12345678\t0\t7\tAspirin\tChemicalEntity\tD001
12345678\t27\t33\tulcers\tDiseaseOrPhenotypicFeature\tD002
12345678\t35\t42\tCodeine\tChemicalEntity\tD003
12345678\tPositive_Correlation\tD001\tD002\tNovel

"""
JATS = b"""<article><front><article-meta><article-id pub-id-type="pmc">7</article-id>
<title-group><article-title>Aspirin in rats</article-title></title-group>
<abstract><sec><title>Methods</title><p>We gave it.</p></sec><sec><title>Results</title><p>It hurt.</p></sec></abstract>
</article-meta></front><body><sec><title>Results</title><p>Ulcers came.</p><p>They healed.</p></sec>
<sec><title>Discussion</title><p>This is known.</p></sec></body></article>"""


@pytest.fixture
def lab(transactional_db):
    return Lab(template="abstract-relations")


def texts(lab):
    return list(lab.sentences.values_list("text", flat=True))


def labels(rows):
    return [(r.head, r.tail, r.label) for each in rows for r in load_markup(each.markup_json).relations]


def brat(text, *relations):
    marks = [("Aspirin", "ChemicalEntity"), ("ulcers", "DiseaseOrPhenotypicFeature"), ("Codeine", "ChemicalEntity")]
    lines = [f"T{n}\t{kind} {text.index(w)} {text.index(w) + len(w)}\t{w}" for n, (w, kind) in enumerate(marks, 1)]
    lines += [f"R{n}\tAssociation Arg1:T{a} Arg2:T{b}" for n, (a, b) in enumerate(relations, 1)]
    return zipped({"a.txt": text.encode(), "a.ann": "\n".join(lines).encode()})


def test_a_structured_abstract_is_one_unit_with_its_title(lab):
    lab.load(b"PMID- 12345678\nTI  - Aspirin in rats.\nAB  - METHODS: We gave it. RESULTS: It hurt.\n\n")
    assert list(lab.sentences.values_list("section", "text")) == [
        ("Abstract", "Aspirin in rats. We gave it.\nIt hurt.")
    ]


def test_a_full_paper_gives_its_abstract_and_each_section(lab):
    lab.load(JATS)
    assert texts(lab) == ["Aspirin in rats We gave it.\nIt hurt.", "Ulcers came.\nThey healed.", "This is known."]
    document = document_text(lab.project.documents.get().pk)
    assert [(document.text[each.start : each.end], each.section, each.sentence_id) for each in document.units] == list(
        lab.sentences.values_list("text", "section", "pk")
    )


def test_an_over_long_text_is_divided_at_paragraphs(lab):
    paragraphs = [f"Paragraph {n} starts here. " + "Rats were fed\ndaily. " * 140 + "It ends." for n in range(8)]
    lab.load("\n\n".join(paragraphs).encode(), "paper.txt")
    assert texts(lab) == ["\n\n".join(paragraphs[at : at + 3]) for at in (0, 3, 6)]


def test_a_relation_across_sentences_is_kept_and_one_across_sections_is_listed(lab):
    text = TEXT.replace("Codeine", "\n\nRats were fed daily." * 1000 + "\n\nCodeine")
    added = lab.load(brat(text, (1, 2), (3, 2)), "a.zip", annotator="ann")
    assert labels(Revision.objects.order_by("pk")) == [("m1", "m2", "Association")]
    assert [each["why"].partition(":")[0] for each in added["set_aside"]] == ["a relation across sections"]


def test_a_text_with_too_many_entities_is_divided_and_loses_none(lab):
    text = "Aspirin helps.\n\n" * 250
    lines = (f"T{n + 1}\tChemicalEntity {16 * n} {16 * n + 7}\tAspirin" for n in range(250))
    added = lab.load(zipped({"a.txt": text.encode(), "a.ann": "\n".join(lines).encode()}), "a.zip", annotator="ann")
    assert (added["sentences"], added["mentions"], added["set_aside"]) == (2, 250, [])


def test_exhaustive_judges_each_pair_of_concepts_once_and_a_repeat_adds_nothing(lab):
    options = {"annotator": "ann", "exhaustive": True, "split": "test"}
    assert lab.load(PUBTATOR, "first", **options)["set_aside"] == []
    assert sorted(labels(Revision.objects.all())) == [
        ("D001", "D002", "Positive_Correlation"), ("D001", "D003", "no-relation"), ("D002", "D003", "no-relation")
    ]  # fmt: skip
    assert list(lab.sentences.values_list("text", "split", "state")) == [(TEXT, "test", "gold")]
    again = lab.load(PUBTATOR, "again", **options)
    assert (again["repeats"], again["labels"], again["texts"], again["set_aside"]) == (1, 0, 0, [])
    for name in ("again", "first"):
        start_undo(lab.project.imports.get(name=name))
        lab.work()
    assert (Sentence.objects.count(), DocumentPart.objects.count()) == (0, 0)


def test_suggestions_meet_the_abstract_that_another_format_brought(lab):
    lab.load(b"PMID- 12345678\nTI  - Aspirin in rats.\nAB  - It caused ulcers. Codeine did not.\n\n")
    added = lab.load(PUBTATOR, suggestions="tool")
    assert (added["sentences"], added["suggested"], added["suggested_relations"]) == (0, 1, 1)
    assert labels(Suggestion.objects.filter(source__name="tool")) == [("D001", "D002", "Positive_Correlation")]


def test_two_tasks_of_one_paper_stay_two_units(lab):
    tasks = [{"data": {"text": text, "document": "PMC7"}} for text in (TEXT, "A later passage. It is short.")]
    lab.load(json.dumps(tasks).encode(), format="label-studio")
    assert texts(lab) == [TEXT, "A later passage. It is short."]


def test_a_term_brings_an_abstract_into_the_pool(lab):
    add_terms(lab, b"term,concept,type\naspirin,D001,ChemicalEntity\n")
    assert lab.load(TEXT.encode(), "a.txt")["sentences"] == 0
    accept_term(lab.project, "ulcer", concept="D002", type="DiseaseOrPhenotypicFeature")
    lab.work()
    assert texts(lab) == [TEXT]


def test_the_preview_shows_the_abstract_with_its_relation(lab):
    path = preview(lab.lead, {"a.pubtator": PUBTATOR})
    lab.lead.post(path, annotator="ann")
    lab.work()
    page = lab.lead.get(path)
    assert (page.context["preview"].counts.labels, "Positive_Correlation" in page.text) == (1, True)


@needs_corpora
@pytest.mark.parametrize(
    ("file", "counts"),
    [
        ("biored/Dev.PubTator", (100, 1162)),
        ("biored/Train.PubTator.gz", (400, 4178)),
        ("bc5cdr/CDR_TrainingSet.PubTator.txt.gz", (500, 1038)),
    ],
)
def test_every_relation_of_a_real_corpus_goes_in(lab, file, counts):
    added = lab.load((SHARED / "corpora" / file).read_bytes(), annotator="ann", extend_schema=True)
    assert (added["errors"], added["sentences"], added["labels"]) == ([], *counts), added["set_aside"][:20]
