import pytest

from annotator.corpus.models import Split
from annotator.corpus.vocabulary import add_terms
from annotator.curation.blinding import may_help
from annotator.curation.gold import annotations_fingerprint, read_annotated
from annotator.curation.models import Revision, Verdict
from ml.markup import Relation
from ml.text.vocabulary import VocabularyEntry
from tests.lab import line
from tests.suggesting import suggest


@pytest.fixture
def suggesting(lab):
    lab.fill(60)
    suggestion = (Relation("m1", "m2", "anatomical", confidence=0.9),)
    suggest(lab.project, [(sentence.pk, suggestion) for sentence in lab.sentences])
    return lab


def helped(lab):
    return [sentence.pk for sentence in lab.sentences if lab.lead.open(sentence.pk)["suggestions"]]


def test_suggestions_are_off_until_the_lead_turns_them_on_and_then_a_share_gets_none(suggesting):
    suggesting.configure(salt="fixed")
    assert helped(suggesting) == []
    suggesting.lead.post("settings/", name="lab", suggestions="on", strategy="uncertainty", batch_size=25)
    assert 30 < len(helped(suggesting)) < 60


@pytest.mark.parametrize("measured", [{"needed": 2}, {"split": Split.TEST}, {"split": Split.VALIDATION}])
def test_overlap_and_held_out_sentences_get_no_help(suggesting, measured):
    suggesting.configure(suggestions=True)
    suggesting.sentences.update(**measured)
    assert helped(suggesting) == []
    assert "No help is shown" in suggesting.lead.get(f"sentences/{suggesting.sentences[0].pk}/precedents/").text


def test_a_revision_records_whether_help_was_shown(suggesting):
    suggesting.configure(suggestions=True)
    shown = set(helped(suggesting))
    suggesting.lead.label(20)
    for revision in Revision.objects.all():
        assert revision.help == ("suggestions" if revision.sentence_id in shown else "")


def test_precedents_are_the_likest_adjudicated_sentences_and_never_test_ones(lab):
    texts = ["The [vagus] supplies the [liver].", "[Skin] covers [bone].", "Does the [vagus] supply the [stomach]?"]
    lab.load([line(text, (1, 2, "general"), document=text) for text in texts], annotator="earlier")
    for case in read_annotated([sentence.pk for sentence in lab.sentences]):
        markup, basis = case.annotations[0].markup_json, annotations_fingerprint(case.annotations)
        Verdict.objects.create(sentence_id=case.id, member=lab.lead.member, markup_json=markup, basis=basis)
    lab.fill(30)
    lab.sentences.filter(text__startswith="Does").update(split=Split.TEST)
    sentence = next(each for each in lab.sentences.filter(state="open") if may_help(lab.project, each))
    page = lab.lead.get(f"sentences/{sentence.pk}/precedents/").text
    assert ["liver" in page, "bone" in page, "Does" in page] == [True, False, False]
    lab.lead.submit(lab.lead.open(sentence.pk))
    assert Revision.objects.get(sentence=sentence).help == "precedents"


def test_a_curator_starts_from_the_vocabulary_and_never_from_anothers_work(lab):
    add_terms(lab.project, [VocabularyEntry("gut", "gut", "structure")])
    lab.load([line("The [left vagus] supplies the [gut].", (1, 2, "anatomical"))], annotator="other")
    curator, sentence = lab.person("curator"), lab.sentences.get()
    served = curator.open(sentence.pk)
    assert ([mention["concept"] for mention in served["mentions"]], served["relations"]) == (["gut"], [])
    assert "anatomical" not in curator.get(f"sentences/{sentence.pk}/history/").text


def test_concepts_are_found_by_any_of_their_words(lab):
    terms = {"stellate ganglion": "UBERON:1", "nodose ganglion": "UBERON:2", "vagus": "UBERON:3"}
    add_terms(lab.project, [VocabularyEntry(text, concept, "structure") for text, concept in terms.items()])

    def search(query):
        body = lab.lead.api("GET", f"concepts/?q={query}").json()
        return body["exact"], [each["concept"] for each in body["results"]]

    assert search("Ganglion") == (None, ["UBERON:2", "UBERON:1"])
    assert search("stellate ganglia") == ("UBERON:1", ["UBERON:1"])
    assert search("left vagus") == (None, ["UBERON:3"])
