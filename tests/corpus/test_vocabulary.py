import pytest

from annotator.corpus.vocabulary import add_terms
from annotator.curation.models import Exposure
from annotator.curation.starting_mentions import with_matches
from annotator.curation.suggestions.store import COMBINED, read_suggestions
from annotator.curation.vocabulary.mark_terms import accept_term
from annotator.curation.vocabulary.proposals import proposals_for
from ml.markup import Mention, Relation
from ml.schema import Schema
from ml.suggestions import align
from ml.text.vocabulary import Matcher, VocabularyEntry
from tests.lab import Lab, line
from tests.shared import SPARC, needs_corpora
from tests.suggesting import suggest

PAGE = "settings/vocabulary/"


def added(marked, document):
    """A labelled line whose first mention a person drew."""
    record = line(marked, (1, 2, "general"), document=document)
    record["mentions"][0]["edited"] = True
    return record


def proposed(lab):
    return {each.text: each.sentences for each in proposals_for(lab.lead.member)}


@pytest.fixture
def used(lab):
    add_terms(lab.project, [VocabularyEntry("vagus", "V", "structure"), VocabularyEntry("ganglion", "G", "structure")])
    words = ["left vagus", "Left-vagus", "left vagus", "ganglia", "ganglia", "ansa"]
    lab.load([added(f"The [{each}] meets the [gut].", f"d{n}") for n, each in enumerate(words)], annotator="first")
    return lab


def test_words_added_in_several_sentences_and_not_matched_whole_are_proposed(used):
    used.load([added("The [ansa] meets the [gut].", "d5")], annotator="second")
    assert proposed(used) == {"left vagus": 3}
    page = used.lead.get(PAGE).text
    assert "Added in 3 sentences by 1 curator" in page
    assert "The <mark>left vagus</mark> meets" in page
    assert list(Exposure.objects.values_list("sentence", "help")) == [(used.sentences[0].pk, "others")]


def test_work_that_the_lead_may_not_see_is_not_counted(used):
    used.sentences.filter(document__name="d0").update(state="waiting", needed=2)
    assert proposed(used) == {"left vagus": 2}


def test_a_dismissed_term_stays_away_until_it_is_asked_for(used):
    for _ in range(2):
        used.lead.post(PAGE + "dismiss/", text="LEFT  VAGUS")
    assert proposed(used) == {}
    used.lead.post(f"{PAGE}dismissed/{used.project.dismissals.get().pk}/undo/")
    assert proposed(used) == {"left vagus": 3}


def test_accepting_marks_only_the_sentences_that_nobody_has_opened(used):
    used.load([line("The left [vagus] meets the [gut] and [heart].", document=f"p{n}") for n in range(4)])
    free, claimed, drafted, skipped = used.sentences.filter(state="open").values_list("pk", flat=True)
    curator = used.person("curator")
    curator.api("POST", f"sentences/{claimed}/claim/")
    curator.api("PUT", f"sentences/{drafted}/draft/", {"mentions": [], "revision": 0})
    curator.api("POST", f"sentences/{skipped}/skip/")
    suggest(used.project, [(free, (Relation("m1", "m2", "general"), Relation("m2", "m3", "general")))])
    before = dict(used.sentences.values_list("pk", "start_json"))

    used.lead.post(PAGE + "accept/", text="left vagus", concept="UBERON:1")
    assert proposed(used) == {}
    used.work()

    assert [pk for pk, start in used.sentences.values_list("pk", "start_json") if start != before[pk]] == [free]
    mentions = curator.open(free)["mentions"]
    assert mentions[0] == {"id": "m4", "spans": [[4, 14]], "type": "structure", "concept": "UBERON:1"}
    assert [each["id"] for each in mentions[1:]] == ["m2", "m3"]
    stored = read_suggestions(used.project, COMBINED)[free]
    assert align(stored, used.sentences.get(pk=free).start.mentions, used.project.schema) == (
        Relation("m4", "m2", "general"),
        Relation("m4", "m3", "no-relation"),
        Relation("m2", "m3", "general"),
    )
    assert "changed 1 sentence in the pool" in used.lead.get(PAGE).text
    used.lead.post(f"{PAGE}terms/{used.project.terms.get(text='left vagus').pk}/mark/")
    used.work()
    assert "changed 0 sentences in the pool" in used.lead.get(PAGE).text


@pytest.mark.parametrize(
    "there",
    [
        Mention("m1", ((0, 10),)),
        Mention("m1", ((0, 16),)),
        Mention("m1", ((5, 16),)),
        Mention("m1", ((5, 10),), edited=True),
    ],
    ids=["same", "longer", "crossing", "a person's"],
)
def test_a_match_yields_to_a_mention_that_it_cannot_replace(there):
    assert with_matches((there,), Matcher([VocabularyEntry("left vagus")]).matches("left vagus nerve"), Schema(())) == (
        there,
    )


def test_a_term_can_be_found_and_removed_before_it_is_marked(used):
    used.load([line("The left [vagus] meets the [gut].", document="p")])
    job = accept_term(used.project, "Sjögren vagus", concept="X:1")
    accept_term(used.project, "left vagus")
    for query in ("SJÖGREN", "x:1"):
        assert [term.text for term in used.lead.get(PAGE + "terms/", q=query).context["page"]] == ["Sjögren vagus"]
    used.lead.post(f"{PAGE}terms/{used.project.terms.get(text='left vagus').pk}/remove/")
    used.work()
    job.refresh_from_db()
    assert job.state == "done"
    assert used.sentences.last().start.mentions[0].spans == ((9, 14),)
    assert proposed(used) == {"left vagus": 3}


def test_bad_terms_are_refused(used):
    for data in ({"text": " - "}, {"text": "a" * 201}, {"text": "a\0"}, {"text": "ansa", "type": "nope"}):
        assert "notice error" in used.lead.post(PAGE + "accept/", **data).text
    assert "Remove it to change its concept" in used.lead.post(PAGE + "accept/", text="vagus", concept="W").text
    assert used.project.terms.count() == 2


def test_only_this_projects_lead_has_a_say(used):
    term = used.project.terms.first().pk
    paths = ["accept/", "dismiss/", "dismissed/1/undo/", f"terms/{term}/mark/", f"terms/{term}/remove/"]
    for person in (used.person("curator"), used.person("viewer", "viewer")):
        assert {person.get(PAGE + path).status_code for path in ("", "terms/")} == {403}
        assert {person.post(PAGE + path, text="ansa").status_code for path in paths} == {403}
    Lab("other").lead.post(f"{PAGE}terms/{term}/remove/")
    assert used.project.terms.count() == 2


@needs_corpora
def test_the_real_curators_additions_are_proposed_and_marked_in_the_real_pool(lab):
    terms = (SPARC / "vocabulary.txt").read_text().splitlines()
    add_terms(lab.project, [VocabularyEntry(term.strip(), type="structure") for term in terms if term.strip()])
    lab.load((SPARC / "base.xml").read_bytes(), "base.xml", annotator="first")
    lab.load((SPARC / "pool.xml").read_bytes(), "pool.xml")
    best = proposals_for(lab.lead.member)[:5]
    jobs = [accept_term(lab.project, each.text) for each in best]
    lab.work()
    assert min(each.sentences for each in best) >= 5
    assert not {each.text for each in best} & set(proposed(lab))
    assert sum(lab.project.jobs.get(pk=job.pk).result for job in jobs) > 0
