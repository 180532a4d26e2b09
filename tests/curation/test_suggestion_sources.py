"""Suggestions from sources other than the project's model: storing, showing, withholding and deleting them."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from msgspec.structs import replace

from annotator.corpus.models import Split
from annotator.curation.blinding import may_help
from annotator.curation.models import Revision, Suggestion
from annotator.curation.schema.changes import change_schema, remove_labels
from annotator.curation.suggestions import store
from annotator.curation.suggestions.combined import SourceWeights, save_weights, sources_changed
from annotator.curation.suggestions.display import show_suggestions
from ml.errors import InputError
from ml.markup import Markup, Mention, Relation
from ml.relations.combination import TARGET, TARGET_LABEL, Combination, OpinionPool
from tests.graph.support import edges
from tests.lab import command


def said(sentence, label):
    """On the source's own mentions, whose ids are not the project's."""
    first, second, *_ = (Mention(f"t{at}", m.spans, m.type) for at, m in enumerate(sentence.start.mentions))
    return Markup((first, second), (Relation(first.id, second.id, label, confidence=0.9),))


def read_by(lab, name, label="anatomical", sentences=None):
    markups = {each.pk: said(each, label) for each in sentences or lab.sentences}
    store.save_suggestions(lab.project, name, markups)
    sources_changed(lab.project, markups)


def listed(person):
    return {each["name"]: each for each in person.api("GET", "sources/").json()["results"]}


def by_source(person, sentence):
    return person.api("GET", f"sentences/{sentence.pk}/suggestions/").json()


def predicted(person):
    return sum(edge["predicted"]["sentences"] for edge in edges(person).values() if "predicted" in edge)


@pytest.fixture
def pool(lab):
    lab.fill(30)
    lab.sentences.update(split=Split.TRAINING)
    lab.configure(suggestions=True, salt="fixed")
    return lab


def helped(lab):
    return next(each for each in lab.sentences if may_help(lab.project, each))


def test_the_editor_shows_the_combination_on_its_own_mentions_and_names_the_sources(pool):
    read_by(pool, "other tool")
    read_by(pool, store.LANGUAGE_MODEL)
    served = pool.lead.open(helped(pool).pk)
    assert [(each["head"], each["tail"], each["label"]) for each in served["suggestions"]] == [
        ("m1", "m2", "anatomical")
    ]
    assert (served["suggested_by"], served["relations"]) == (["language-model", "other tool"], [])
    assert not Revision.objects.exists()
    assert [each.name for each in pool.project.members.all()] == ["lab-lead"]


def test_a_source_that_earned_no_weight_is_not_named_as_an_origin(pool):
    ignoring = OpinionPool(ignored=frozenset(["useless"]))
    save_weights(pool.project, SourceWeights(Combination({TARGET: ignoring, TARGET_LABEL: ignoring})))
    read_by(pool, "useless")
    read_by(pool, "good", sentences=[helped(pool)])
    assert pool.lead.open(helped(pool).pk)["suggested_by"] == ["good"]
    page = pool.lead.get("knowledge/").text
    assert ("covers 1 of 30" in page, "useless" in page) == (True, False)


def test_showing_suggestions_takes_one_read_however_many_sources_there_are(pool):
    for name in "abc":
        read_by(pool, name)
    member, sentence = pool.lead.member, helped(pool)
    member.project = pool.project
    with CaptureQueriesContext(connection) as queries:
        assert show_suggestions(member, sentence).sources == ("a", "b", "c")
    # PostgreSQL's prepared statements are logged without their SQL.
    assert sum("SELECT" in (each["sql"] or "SELECT") for each in queries) == 1


def test_an_import_is_hidden_until_published_and_undoing_it_uncovers_the_one_before(pool):
    project, sentence = pool.project, pool.sentences[0]
    first, second = (project.imports.create(position=0, name="file", published=shown) for shown in (True, False))
    for imported, label in ((first, "anatomical"), (second, "functional")):
        store.save_suggestions(project, "tool", {sentence.pk: said(sentence, label)}, imported=imported)

    def labels():
        return [each["relations"][0]["label"] for each in by_source(viewer, sentence)["results"]]

    viewer = pool.person("viewer", "viewer")
    assert labels() == ["anatomical"]
    project.imports.update(published=True)
    assert (labels(), listed(viewer)["tool"]["sentences"]) == (["functional"], 1)
    store.withdraw_import(second)
    assert labels() == ["anatomical"]


@pytest.mark.parametrize("name", ["", " ", "Model", "language model", "combined", "a\nb", "x" * 61])
def test_a_reserved_or_unreadable_name_is_refused(name):
    with pytest.raises(InputError):
        store.check_source_name(name)


def test_no_route_shows_a_suggestion_to_somebody_who_may_have_to_label_the_sentence_unaided(pool):
    pool.configure(overlap_share=0.3)
    curators, viewer = [pool.person(name) for name in ("first", "second")], pool.person("viewer", "viewer")
    pool.sentences.filter(pk=pool.sentences[0].pk).update(split=Split.TEST)
    read_by(pool, "tool")
    in_api = {each.pk for each in pool.sentences if by_source(pool.lead, each)["results"]}
    in_editor = {each.pk for each in pool.sentences if curators[0].open(each.pk)["suggestions"]}
    assert set(pool.lead.member.exposures.values_list("sentence", flat=True)) == in_api
    for each in pool.sentences:
        curators[0].api("POST", f"sentences/{each.pk}/claim/")
    aided = {each.pk for each in pool.sentences if may_help(pool.project, each)}
    assert pool.sentences.filter(needed=2).exists()
    assert 5 < len(aided) < 25
    assert in_api == in_editor == aided
    assert all(by_source(viewer, each)["results"] for each in pool.sentences)
    assert curators[1].api("GET", f"sentences/{min(aided)}/suggestions/").status_code == 403


def test_a_revision_records_that_a_sources_suggestions_were_read(pool):
    pool.configure(suggestions=False)
    read_by(pool, "tool")
    sentence = helped(pool)
    assert [each["source"] for each in by_source(pool.lead, sentence)["results"]] == ["combined", "tool"]
    pool.lead.submit(pool.lead.open(sentence.pk))
    assert Revision.objects.get().help == "suggestions"


def test_a_leads_export_has_all_the_predicted_evidence_and_records_that_it_was_seen(pool):
    held = pool.lead.next()["id"]
    read_by(pool, "tool")
    exported = pool.lead.api("POST", "knowledge/export/", {"format": "evidence"}).text
    shown = {each.pk for each in pool.sentences if each.text in exported}
    assert shown == {each.pk for each in pool.sentences} - {held}
    assert set(pool.lead.member.exposures.values_list("sentence", flat=True)) == shown


def test_the_last_label_stays_while_a_source_suggests_it(pool):
    read_by(pool, "tool")
    change_schema(pool.project, lambda schema: replace(schema, labels=schema.labels[:1]))
    with pytest.raises(InputError, match="delete their sources"):
        remove_labels(pool.project, pool.project.schema.labels[0].name)


def test_knowledge_follows_the_sources_with_no_model_and_says_what_it_rests_on(pool, tmp_path):
    assert predicted(pool.lead) == 0
    read_by(pool, "<b>tool", sentences=pool.sentences[:10])
    assert predicted(pool.lead) == 10
    read_by(pool, store.LANGUAGE_MODEL, sentences=pool.sentences[10:12])
    assert predicted(pool.lead) == 12
    read_by(pool, "<b>tool", "no-relation", pool.sentences[:3])
    assert predicted(pool.lead) == 9
    assert not any("curated" in edge for edge in edges(pool.lead).values())
    page = pool.lead.get("knowledge/").text
    for words in ("12 of 30 unlabelled sentences", "10 read by “&lt;b&gt;tool”", "2 read by the language model"):
        assert words in page
    command("export_knowledge", "lab", "--format", "evidence", "--output", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().count('"predicted"') == 9


def test_deleting_a_source_leaves_the_others_and_everybodys_work(pool):
    read_by(pool, "poor", "functional")
    read_by(pool, "good", sentences=pool.sentences[:4])
    pool.lead.submit(pool.lead.open(pool.sentences.last().pk))
    sources = listed(pool.lead)
    assert {name: each["sentences"] for name, each in sources.items()} == {"combined": 30, "good": 4, "poor": 30}
    assert pool.lead.api("DELETE", f"sources/{sources['combined']['id']}/").status_code == 400
    assert pool.lead.api("DELETE", f"sources/{sources['poor']['id']}/").status_code == 202
    pool.work()
    assert {name: each["related"] for name, each in listed(pool.lead).items()} == {"combined": 4, "good": 4}
    assert not Suggestion.objects.filter(markup_json__contains="functional").exists()
    pool.lead.post(f"sources/{sources['good']['id']}/delete/")
    pool.work()
    assert (listed(pool.lead), predicted(pool.lead), Revision.objects.count()) == ({}, 0, 1)
