import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from annotator.corpus.models import DocumentPart, Split
from annotator.corpus.texts import NOT_WHOLE
from annotator.corpus.vocabulary import add_terms
from annotator.curation.models import Claim, Exposure
from annotator.curation.queue.random_sample import drawn_at_random
from annotator.curation.reading import views
from ml.text.vocabulary import VocabularyEntry
from tests.lab import Lab, line

PAPER = (
    "Rats were fasted 🐀. The vagus supplies\nthe gut in rat 0. They recovered well.\n\n"
    + " ".join(f"The vagus supplies the gut in rat {n}." for n in range(1, 6))
    + "\n\nWe thank the <b>rats</b>."
)


@pytest.fixture
def paper(lab):
    add_terms(lab.project, [VocabularyEntry(text, text, "structure") for text in ("vagus", "gut")])
    lab.load(PAPER.encode(), name="PMC1.txt")
    return lab.project.documents.get()


def read(person, paper, **query):
    return person.get(f"corpus/papers/{paper.pk}/", **query).text


def relations(html):
    return re.findall(r'<li>(\w+) <span class="label[^>]*>(\w+)', html)


def claim(person, paper, start=None):
    return person.api("POST", f"documents/{paper.pk}/claims/", {"start": start}).json()["sentences"]


def rats(sentences):
    return [int(each["text"][-2]) for each in sentences]


def test_the_paragraph_holds_sentences_that_are_not_in_the_pool(lab, paper):
    html = lab.lead.get(f"sentences/{lab.sentences[0].pk}/paragraph/").text
    assert "Rats were fasted 🐀. <mark>The vagus supplies the gut in rat 0.</mark> They recovered well." in html
    assert NOT_WHOLE[:30] not in html


def test_a_paper_is_shown_whole_with_its_mentions(lab, paper):
    html = read(lab.person("ana"), paper)
    assert re.findall("<mark class[^>]*title[^>]*>(.*?)</mark>", html) == ["vagus", "gut"] * 6
    assert "They recovered well." in html
    assert "&lt;b&gt;rats" in html
    assert "Label 6 sentences in order" in html


def test_a_released_project_says_that_text_is_missing(lab, paper):
    DocumentPart.objects.all().delete()
    lab.sentences.update(before="Its true neighbour.")
    paragraph = lab.lead.get(f"sentences/{lab.sentences[0].pk}/paragraph/").text
    assert NOT_WHOLE[:60] in read(lab.lead, paper)
    assert NOT_WHOLE[:60] in paragraph
    assert "Its true neighbour." in paragraph
    assert rats(claim(lab.lead, paper)) == [0, 1]


def test_each_role_sees_only_what_blinding_allows(lab, paper):
    ana, ben, viewer = lab.person("ana"), lab.person("ben"), lab.person("vic", "viewer")
    finished, overlapping = claim(ana, paper)
    lab.sentences.filter(pk=overlapping["id"]).update(needed=2)
    ana.submit(finished, (1, 2, "anatomical"))
    ana.submit(overlapping, (1, 2, "functional"))
    ana.api("POST", f"sentences/{claim(ana, paper)[0]['id']}/skip/", {"comment": "Surely anatomical"})
    assert relations(read(ana, paper)) == [("vagus", "anatomical"), ("vagus", "functional")]
    assert relations(read(ben, paper)) == []
    assert not Exposure.objects.exists()
    for person in (lab.lead, viewer):
        assert relations(read(person, paper)) == [("vagus", "anatomical")]
        assert [each.sentence_id for each in person.member.exposures.all()] == [finished["id"]]
    listed = ben.api("GET", "documents/").json()["results"]
    assert [(each["in_pool"], each["labelled_by_you"], each["gold"]) for each in listed] == [(6, 0, None)]
    assert rats(claim(ben, paper)) == [1, 2]


def test_labelling_in_order_passes_over_what_is_done_skipped_or_held(lab, paper):
    ana, ben = lab.person("ana"), lab.person("ben")
    first, second = claim(ana, paper)
    assert rats(claim(ben, paper)) == [2, 3]
    ana.submit(first)
    assert rats(claim(ana, paper, second["id"])) == [1, 4]
    ana.api("POST", f"sentences/{second['id']}/skip/")
    assert rats(claim(ana, paper, second["id"])) == [4, 5]
    assert rats(claim(ben, paper)) == [1, 2]
    assert Claim.objects.count() == 4
    assert ana.api("POST", f"documents/{paper.pk}/claims/", {"start": 10**30}).status_code == 400


def test_people_who_start_a_paper_at_once_get_different_sentences(lab, paper):
    def start(person):
        try:
            return rats(claim(person, paper))
        finally:
            connection.close()

    with ThreadPoolExecutor(3) as threads:
        claimed = threads.map(start, [lab.person(name) for name in ("ana", "ben", "cy")])
        assert sorted(claimed) == [[0, 1], [2, 3], [4, 5]]


def test_held_out_sentences_that_were_chosen_stay_out_of_the_random_sample(lab, paper):
    lab.project.documents.update(split=Split.TEST)
    for at, sentence in enumerate(lab.sentences):
        lab.sentences.filter(pk=sentence.pk).update(split=Split.TEST, rank=0.999 - at / 10000)
    ana = lab.person("ana")
    for sentence in claim(ana, paper):
        ana.submit(sentence, (1, 2, "anatomical"))
    for start in (0, PAPER.index("They")):
        added = ana.api("POST", f"documents/{paper.pk}/sentences/", {"start": start}).json()["id"]
        assert ana.submit(claim(ana, paper, added)[0]).status_code == 200
    assert lab.sentences.filter(state="gold", out_of_turn=True).count() == 4
    assert not drawn_at_random(lab.project).filter(state="gold").exists()


@pytest.mark.parametrize("start", ["", "x", 3, 10**30])
def test_an_offset_where_no_sentence_starts_adds_nothing(lab, paper, start):
    assert "notice error" in lab.lead.post(f"corpus/papers/{paper.pk}/add/", start=start).text
    assert lab.sentences.count() == 6


def test_the_api_gives_the_text_and_offsets(lab, paper):
    found = lab.lead.api("GET", f"documents/{paper.pk}/").json()
    texts = [(found["text"][each["start"] : each["end"]], each["id"]) for each in found["sentences"]]
    assert texts[:2] == [("Rats were fasted 🐀.", None), ("The vagus supplies\nthe gut in rat 0.", lab.sentences[0].pk)]
    assert found["whole"]
    assert found["sections"][0]["start"] == 0
    assert Lab("other").lead.api("GET", f"documents/{paper.pk}/").status_code == 404


def test_papers_are_found_by_id_title_or_text(lab, paper):
    lab.load([line("The [aorta] leaves the [heart].", document="77") | {"title": "Über C++ (100%) vessels"}])

    def names(text):
        return [each["name"] for each in lab.lead.api("GET", f"documents/?text={text}").json()["results"]]

    assert names("") == ["PMC1", "77"]
    assert [names(text) for text in ("pmc1", "vessels %C3%BCber", "c%2B%2B (100%25)", "aorta", "liver")] == [
        ["PMC1"],
        ["77"],
        ["77"],
        ["77"],
        [],
    ]
    assert "No paper matches" in lab.lead.get("corpus/papers/", text="liver").text


def test_a_link_to_a_sentence_finds_its_page_of_a_long_text(lab, paper, monkeypatch):
    monkeypatch.setattr(views, "SENTENCES_A_PAGE", 4)
    last = lab.sentences.last().pk
    assert lab.lead.get(f"sentences/{last}/paper/").url.endswith(f"/{paper.pk}/?page=2#sentence-{last}")
    pages = [read(lab.lead, paper, page=number) for number in (1, 2, 3)]
    assert [re.findall(r"in rat (\d)", html) for html in pages] == [["0", "1"], ["2", "3", "4", "5"], []]


def test_an_abstract_shows_its_relations_between_concepts_and_can_be_labelled(transactional_db):
    lab = Lab(template="abstract-relations")
    abstract = (
        "{0}|t|Aspirin in {0} rats.\n{0}|a|They developed ulcers.\n"
        "{0}\t0\t7\tAspirin\tChemicalEntity\tD1\n{0}\t38\t44\tulcers\tDiseaseOrPhenotypicFeature\tD2\n"
    )
    lab.load((abstract.format(11111) + "11111\tAssociation\tD1\tD2\tNovel\n").encode(), annotator="first")
    lab.load(abstract.format(22222).encode())
    labelled, unlabelled = lab.project.documents.order_by("pk")
    html = read(lab.lead, labelled)
    assert relations(html) == [("Aspirin", "Association")]
    assert re.findall("<mark class[^>]*title[^>]*>(.*?)</mark>", html) == ["Aspirin", "ulcers"]
    ana = lab.person("ana")
    assert relations(read(ana, labelled)) == []
    assert claim(ana, labelled) == []
    assert "Label 1 abstract in order" in read(ana, unlabelled)
    assert [each["document"] for each in claim(ana, unlabelled)] == ["22222"]
