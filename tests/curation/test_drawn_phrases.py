import pytest

from annotator.corpus.models import Split
from annotator.curation.source_mentions import adopt_source_mentions, withdraw_source_mentions
from annotator.curation.starting_mentions import load_starting_mentions, mark_opened
from annotator.curation.vocabulary.proposals import proposals_for
from ml.markup import Mention
from tests.exchange.support import add_terms


@pytest.fixture
def pool(lab):
    text = "In rat {} the left vagus nerve reaches two ganglia, as AS does."
    lab.load([{"document": f"d{n}", "text": text.format(n)} for n in range(9)], keep_all=True)
    lab.sentences.update(split=Split.TRAINING)
    return lab


def marks(task):
    return [task["text"][slice(*each["spans"][0])] for each in task["mentions"]]


def draw(person, task, *phrases, **fields):
    """Saves the task with these mentions alone."""
    spans = [[[at := task["text"].index(each), at + len(each)]] for each in phrases]
    kept = {str(each["spans"]): each for each in task["mentions"]}
    mentions = [kept.get(str(each), {"id": f"n{n}", "spans": each, "edited": True}) for n, each in enumerate(spans)]
    response = person.submit(task, mentions=mentions, **fields)
    assert response.status_code == 200, response.content


def test_a_drawn_phrase_is_marked_for_the_next_curator_with_no_round(pool):
    draw(pool.lead, pool.lead.next(), "vagus nerve", "AS")
    task = pool.person("other").next()
    assert marks(task) == ["vagus nerve", "AS"]
    assert not any(each.get("edited") for each in task["mentions"])
    assert load_starting_mentions(pool.sentences.get(pk=task["id"]).start_json).given == ()


@pytest.mark.parametrize("split", [Split.TEST, Split.VALIDATION])
def test_a_held_out_sentence_teaches_nothing(pool, split):
    task = pool.lead.next()
    pool.sentences.filter(pk=task["id"]).update(split=split)
    draw(pool.lead, task, "vagus nerve")
    assert marks(pool.lead.next()) == []


def test_both_curators_of_a_sentence_start_alike(pool):
    pool.configure(overlap_share=1)
    first, other = pool.person("first"), pool.person("other")
    task = first.next()
    draw(first, task, "vagus nerve")
    assert other.next() == task


def test_a_sentence_read_before_somebody_else_opened_it_gets_their_mentions(pool):
    draw(pool.lead, pool.lead.next(), "vagus nerve")
    stale = pool.sentences.filter(state="open").first()
    pool.lead.open(stale.pk)
    pool.project.drawn_phrases.all().delete()
    mark_opened(pool.project, stale)
    assert [each.surface(stale.text) for each in stale.start.mentions] == ["vagus nerve"]


def test_a_phrase_that_is_mostly_deleted_stops_but_one_that_is_widened_does_not(pool):
    draw(pool.lead, pool.lead.next(), "vagus nerve", "rat")
    for _ in range(2):
        task = pool.lead.next()
        assert "rat" in marks(task)
        draw(pool.lead, task, "left vagus nerve")
    assert marks(pool.lead.next()) == ["left vagus nerve"]
    pool.load([{"document": "new", "text": "A rat has vagus nerves."}], keep_all=True)
    assert marks(pool.lead.open(pool.sentences.last().pk)) == ["vagus nerves"]


def test_a_correction_takes_back_what_the_first_save_taught(pool):
    task = pool.lead.next()
    draw(pool.lead, task, "rat")
    draw(pool.lead, pool.lead.open(task["id"]), "ganglia")
    assert marks(pool.lead.next()) == ["ganglia"]


def test_an_unusable_sentence_teaches_nothing(pool):
    draw(pool.lead, pool.lead.next(), "rat", unusable="bad-split")
    assert marks(pool.lead.next()) == []


def test_a_phrase_that_curators_keep_is_proposed_as_a_term(pool):
    for _ in range(2):
        draw(pool.lead, pool.lead.next(), "vagus nerve")
    assert [(each.text, each.sentences) for each in proposals_for(pool.lead.member)] == [("vagus nerve", 2)]


def test_a_sources_mentions_go_to_unopened_sentences_and_outlast_a_term_list(pool):
    opened = pool.lead.next()["id"]
    found = {each.pk: [Mention("s1", ((18, 29),), "structure")] for each in pool.sentences}
    adopted = adopt_source_mentions(pool.project, "tool", found)
    assert set(adopted) == found.keys() - {opened}
    assert adopt_source_mentions(pool.project, "second", found) == []
    add_terms(pool, b"left vagus nerve\nganglion\n", "terms.txt")
    pool.work()
    assert marks(pool.lead.open(adopted[0])) == ["vagus nerve", "ganglia"]
    withdraw_source_mentions(pool.project, "tool", adopted)
    assert marks(pool.lead.open(adopted[0])) == ["vagus nerve", "ganglia"]
    assert marks(pool.lead.open(adopted[1])) == ["left vagus nerve", "ganglia"]
