import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.curation.models import Revision
from annotator.curation.schema.changes import change_schema
from annotator.projects.schema_edits import TermEditor
from tests.lab import Lab, line, pool_lines


def test_text_is_found_whatever_its_case_accents_or_order(corpus):
    expected = {
        "Sjögren": [1],
        "sjogren's": [1],
        "Sjo\u0308gren": [1],
        "NERVE vagus": [0, 3],
        '"vagus nerve"': [0],
        "“vagus-nerve”": [0],
        "pmc3": [2],
        "%": [2],
        "_": [2],
        "-": [],
        "' OR 1=1 --": [],
    }
    assert {text: corpus.found(corpus.first, text=text) for text in expected} == expected


def test_a_hit_shows_its_text_as_text_and_links_to_the_editor(corpus):
    page = corpus.first.get("corpus/", text="<b> HEART").text
    assert "<mark><b>heart</b></mark>" in page
    assert "<b>&lt;b&gt;</b>" in page
    assert f'href="/projects/lab/sentences/{corpus.ids[2]}/"' in page


def test_a_mention_is_looked_for_in_the_work_that_replaced_the_start(lab, corpus):
    assert corpus.found(lab.lead, mention="VAGUS") == [0]
    mentions = [{"id": "m1", "spans": [[2, 7], [33, 38]], "concept": "UBERON:1"}, {"id": "m2", "spans": [[48, 53]]}]
    corpus.label(corpus.first, 3, "general", mentions=mentions)
    for person in (corpus.first, lab.lead):
        assert corpus.found(person, mention="vagus nerve") == [0, 3]
        assert corpus.found(person, mention="uberon:1") == [3]
        assert corpus.found(person, mention="phrenic") == []
    assert corpus.found(corpus.second, mention="vagus") == [0]
    assert corpus.found(corpus.second, mention="phrenic") == [3]


def test_a_lead_reads_comments_flags_and_skips(lab, corpus):
    corpus.label(corpus.first, 0, "anatomical", unsure=True, comment="Is ÉFFERENT <i>implied</i>?")
    corpus.label(corpus.second, 0, "general")
    corpus.label(lab.lead, 1, "general")
    corpus.second.api("POST", f"sentences/{corpus.ids[2]}/skip/")
    statuses = {"unsure": [0], "commented": [0], "disputed": [0], "gold": [1], "mine": [1], "skipped": [2]}
    statuses |= {"open": [2, 3], "not-mine": [0, 2, 3], "waiting": [], "unusable": []}
    assert {status: corpus.found(lab.lead, status=status) for status in statuses} == statuses
    assert corpus.found(lab.lead, comment="éfferent") == [0]
    assert corpus.found(lab.lead, comment="afferent") == []
    assert corpus.found(lab.lead, status="skipped", curator="second") == [2]
    assert corpus.found(lab.lead, status="skipped", curator="first") == []
    assert "Is ÉFFERENT &lt;i&gt;implied" in lab.lead.get("corpus/", status="unsure").text


def test_filters_hold_for_one_current_annotation(lab, corpus):
    corpus.label(corpus.first, 0, "functional")
    corpus.label(corpus.first, 0, "anatomical", comment="hard")
    corpus.label(corpus.second, 0, "general")
    assert corpus.found(lab.lead, curator="first", label="anatomical", mention="vagus", comment="hard") == [0]
    assert corpus.found(lab.lead, curator="second", label="anatomical") == []
    assert corpus.found(lab.lead, label="general", comment="hard") == []
    assert corpus.found(lab.lead, label="functional") == []


def test_nothing_that_a_curator_can_ask_changes_when_others_work(lab, corpus):
    corpus.label(corpus.first, 0, "anatomical")
    queries = [{}, {"comment": "secret"}, {"mention": "supplies"}, {"curator": "second"}, {"type": "structure"}]
    queries += [{"label": label} for label in lab.project.schema.label_names]
    statuses = "open waiting gold disputed unusable mine not-mine unsure commented skipped"
    queries += [{"status": status} for status in statuses.split()]

    def pages():
        return [re.sub(r"\w{64}", "", corpus.first.get("corpus/", **query).text) for query in queries]

    before = pages()
    mentions = [{"id": "m1", "spans": [[16, 24]]}, {"id": "m2", "spans": [[29, 36]]}]
    corpus.label(corpus.second, 0, "general", unsure=True, comment="secret", mentions=mentions)
    corpus.label(corpus.second, 1, "functional")
    corpus.second.api("POST", f"sentences/{corpus.ids[2]}/skip/")
    corpus.adjudicate(0, "structural", "secret")
    assert pages() == before


def test_a_viewer_sees_gold_and_nothing_behind_it(corpus):
    for at in (0, 1):
        corpus.label(corpus.first, at, "anatomical", comment="private")
        corpus.label(corpus.second, at, "general", unsure=True)
    corpus.label(corpus.first, 2, "topological", comment="private")
    corpus.adjudicate(0, "structural")
    corpus.adjudicate(0, "functional", "private")
    assert corpus.found(corpus.viewer) == [0, 2]
    labels = {"functional": [0], "topological": [2], "anatomical": [], "general": [], "structural": []}
    assert {label: corpus.found(corpus.viewer, label=label) for label in labels} == labels
    assert corpus.found(corpus.viewer, mention="heart") == [2]
    assert corpus.found(corpus.viewer, mention="parotid") == corpus.found(corpus.viewer, text="parotid") == []
    page = corpus.viewer.get("corpus/").text
    assert not re.search("private|first|second|unsure|curate/", page)
    for query in ({"comment": "private"}, {"curator": "first"}, {"status": "disputed"}, {"status": "unsure"}):
        context = corpus.viewer.get("corpus/", **query).context
        assert context["form"].errors
        assert not context["hits"]


@pytest.mark.parametrize("why", ["overlap", "claim"])
def test_a_lead_is_blind_where_they_may_still_have_to_label(lab, corpus, why):
    if why == "overlap":
        lab.sentences.filter(pk=corpus.ids[0]).update(needed=2)
    else:
        lab.lead.api("POST", f"sentences/{corpus.ids[0]}/claim/")
    corpus.label(corpus.first, 0, "functional", unsure=True, comment="secret")
    hidden = [{"label": "functional"}, {"curator": "first"}, {"comment": "secret"}, {"status": "unsure"}]
    assert [corpus.found(lab.lead, **query) for query in [*hidden, {"status": "gold"}]] == [[]] * 5
    assert corpus.found(lab.lead, status="waiting") == [0]
    assert not re.search('secret|class="label|tag gold', lab.lead.get("corpus/").text)
    corpus.label(lab.lead, 0, "general")
    assert Revision.objects.get(member=lab.lead.member).help == ""
    assert [corpus.found(lab.lead, **query) for query in hidden] == [[0]] * 4


def test_a_revision_says_that_its_author_had_seen_the_work_of_others(lab, corpus):
    for at in (0, 1):
        corpus.label(corpus.first, at, "functional")
    assert corpus.found(lab.lead, text="stomach") == [0]
    for at in (0, 1):
        corpus.label(lab.lead, at, "functional")
    assert list(lab.lead.member.revisions.order_by("sentence").values_list("help", flat=True)) == ["others", ""]


def test_renamed_and_merged_labels_are_found_under_todays_name(lab, corpus):
    corpus.label(corpus.first, 0, "anatomical")
    corpus.label(corpus.first, 1, "general")
    change_schema(lab.project, lambda schema: TermEditor(schema, "labels").edit("anatomical", name='Über "100%"'))
    change_schema(lab.project, lambda schema: TermEditor(schema, "labels").merge("general", "anatomical"))
    change_schema(lab.project, lambda schema: TermEditor(schema, "mention_types").edit("structure", name="part"))
    corpus.label(corpus.first, 2, 'Über "100%"')
    for person in (lab.lead, corpus.first, corpus.viewer):
        assert corpus.found(person, label='Über "100%"') == corpus.found(person, label="general") == [0, 1, 2]
    assert corpus.found(lab.lead, type="part", mention="heart") == [2, 3]


def test_bad_filters_get_a_message(corpus):
    for query in ({"label": "nope"}, {"type": "nope"}, {"text": "a\0"}, {"mention": "a" * 201}, {"status": "x"}):
        assert corpus.first.get("corpus/", **query).context["form"].errors


def test_other_projects_and_unfinished_imports_stay_out(lab, corpus):
    other = Lab("other")
    other.load([line("The [vagus] and the [gut].", (1, 2, "general"))], annotator="first")
    assert corpus.found(lab.lead, text="gut") == corpus.found(lab.lead, label="general") == []
    assert corpus.found(corpus.viewer, label="general") == []
    assert other.lead.client.get("/projects/lab/corpus/").status_code == 404
    lab.project.imports.update(published=False)
    assert corpus.found(lab.lead) == []


@pytest.mark.parametrize(("role", "most"), [("lead", 23), ("curator", 10), ("viewer", 15)])
def test_a_page_takes_the_same_few_queries_at_any_size(lab, role, most):
    person = lab.person("someone", role)

    def queries(start, count):
        labelled = [{"head": "m1", "tail": "m2", "label": "general"}]
        lines = [each | {"relations": labelled} for each in pool_lines(count, start)]
        lab.load(lines, annotator="someone" if role == "curator" else "first")
        with CaptureQueriesContext(connection) as made:
            page = person.get("corpus/", text="rat", mention="vagus", label="general", page=2).context["page"]
        return len(made), page.paginator.count, len(page)

    few, many = queries(0, 2), queries(2, 600)
    assert (few[1:], many[1:]) == ((2, 2), (602, 25))
    assert few[0] == many[0] <= most
