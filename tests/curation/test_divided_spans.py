"""A mention in two pieces with only a space between them is the same mention, in new work and in stored work."""

from importlib import import_module

from django.db.migrations.loader import MigrationLoader

from annotator.corpus.models import State
from annotator.curation.gold import annotations_fingerprint, read_annotated
from annotator.curation.models import Revision, Verdict
from tests.lab import line

MIGRATION = "0004_join_spans"
WHOLE, DIVIDED = "[[4,15]]", "[[4,9],[10,15]]"


def stored_as_released(lab, second_label):
    """Two annotations, of which one has its first mention in two pieces."""
    for name, label in (("one", "anatomical"), ("two", second_label)):
        lab.load([line("The [vagus nerve] supplies the [heart].", (1, 2, label))], annotator=name)
    revision = Revision.objects.get(member__name="two")
    Revision.objects.filter(pk=revision.pk).update(markup_json=revision.markup_json.replace(WHOLE, DIVIDED))
    lab.sentences.update(state=State.DISPUTED)
    [case] = read_annotated([revision.sentence_id])
    assert case.outcome(lab.project.schema).state == State.DISPUTED
    return case


def migrated(lab):
    apps = MigrationLoader(None).project_state(("curation", MIGRATION)).apps
    import_module(f"annotator.curation.migrations.{MIGRATION}").join_spans(apps, None)
    [case] = read_annotated([lab.sentences.get().pk])
    outcome = case.outcome(lab.project.schema)
    assert case.stored_state == outcome.state
    return outcome


def test_a_dispute_over_a_space_alone_becomes_gold(lab):
    stored_as_released(lab, "anatomical")
    assert migrated(lab).state == State.GOLD


def test_a_real_dispute_stays(lab):
    stored_as_released(lab, "functional")
    outcome = migrated(lab)
    assert (outcome.state, len(outcome.markup.mentions)) == (State.DISPUTED, 2)


def test_a_verdict_still_stands(lab):
    case = stored_as_released(lab, "functional")
    chosen, basis = case.annotations[1].markup_json, annotations_fingerprint(case.annotations)
    verdict = Verdict.objects.create(sentence_id=case.id, member=lab.lead.member, markup_json=chosen, basis=basis)
    lab.sentences.update(state=State.GOLD)
    outcome = migrated(lab)
    assert (outcome.verdict, outcome.markup.mentions[0].spans) == (verdict, ((4, 15),))


def test_the_editor_saves_it_in_one_piece_and_keeps_a_real_gap(lab):
    lab.load([line("The [vagus nerve] supplies the [heart].")])
    mentions = [{"id": "m1", "spans": [[4, 9], [10, 15]]}, {"id": "m2", "spans": [[4, 9], [29, 34]]}]
    assert lab.lead.submit(lab.lead.next(), mentions=mentions).status_code == 200
    assert [each.spans for each in Revision.objects.get().markup.mentions] == [((4, 15),), ((4, 9), (29, 34))]
