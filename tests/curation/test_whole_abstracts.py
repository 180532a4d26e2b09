"""Curating whole abstracts, where relations join entities."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.urls import reverse
from django.utils.html import strip_tags
from msgspec.structs import replace

from annotator.corpus.models import State
from annotator.curation.queue.order import held_out_per_batch
from annotator.curation.schema.changes import change_schema
from annotator.projects.models import Project
from annotator.projects.schema_edits import TermEditor
from ml.errors import InputError
from tests.curation.test_racing_saves import in_thread
from tests.lab import Lab, command

GENE, DISEASE, DRUG = "GeneOrGeneProduct", "DiseaseOrPhenotypicFeature", "ChemicalEntity"
TEXT = "Zeltamib and breast and ovarian cancer. ZMB blocks QRX1. The receptor QRX1 drives breast cancer."


def mention(name, words, kind, concept=None, last=False, **fields):
    start = TEXT.rindex(words) if last else TEXT.index(words)
    return {"id": name, "spans": [[start, start + len(words)]], "type": kind, "concept": concept, **fields}


def relation(head, tail, label="Association", **attributes):
    return {"head": head, "tail": tail, "label": label} | ({"attributes": attributes} if attributes else {})


ZELTAMIB, ZMB = mention("a", "Zeltamib", DRUG), mention("b", "ZMB", DRUG, group="a")
CANCERS = mention("c", "breast and ovarian cancer", DISEASE, "D001943,D010051")
QRX, QRX_AGAIN = mention("d", "QRX1", GENE, "901"), mention("e", "QRX1", GENE, "901", last=True)
BREAST = mention("f", "breast cancer", DISEASE, "D001943")
ALL = [ZELTAMIB, ZMB, CANCERS, QRX, QRX_AGAIN, BREAST]
SAID = [relation("a", "901", "Negative_Correlation", novelty="Novel"), relation("901", "D001943")]


@pytest.fixture
def lab(transactional_db):
    lab = Lab(template="abstract-relations", overlap_share=1, test_share=0)
    lab.ann, lab.bob = lab.person("ann"), lab.person("bob")
    lab.load([{"document": "doc", "text": TEXT, "mentions": ALL}], keep_all=True)
    lab.id = lab.ann.next()["id"]
    return lab


def save(lab, person, mentions, relations, **fields):
    return person.submit(person.open(lab.id), mentions=mentions, relations=relations, **fields)


def both(lab, first, second):
    for person, work in ((lab.ann, first), (lab.bob, second)):
        assert (response := save(lab, person, *work)).status_code == 200, response.content
    return lab.sentences.get().state


def dispute(lab):
    return lab.lead.api("GET", f"sentences/{lab.id}/verdict/").json()


def settle(lab, shown, **fields):
    body = {name: shown[name] for name in ("mentions", "relations", "revision", "basis")}
    return lab.lead.api("PUT", f"sentences/{lab.id}/verdict/", body | fields)


def test_ids_the_head_of_a_group_and_the_spelling_of_a_list_are_not_opinions(lab):
    theirs = [
        ZELTAMIB | {"id": "x", "group": "y"},
        ZMB | {"id": "y", "group": None},
        CANCERS | {"concept": "D010051|D001943"},
        *ALL[3:],
    ]
    said = [relation("901", "y", "Negative_Correlation", novelty="Novel"), SAID[1]]
    assert both(lab, (ALL, SAID), (theirs, said)) == State.GOLD
    assert dispute(lab)["relations"] == SAID


def test_curators_who_mark_different_mentions_of_an_entity_are_compared_on_the_pair(lab):
    ours, theirs = [each for each in ALL if each != QRX], [each for each in ALL if each not in (QRX_AGAIN, ZMB)]
    assert (
        both(lab, (ours, SAID), (theirs, [SAID[0], relation("901", "D001943", "Positive_Correlation")])) == "disputed"
    )
    [pair] = command("agreement", "lab")["curator_pairs"]
    assert (pair["matched"], pair["agreement"], pair["only_first"], pair["only_second"]) == (2, 0.5, 0, 0)
    shown = dispute(lab)
    assert shown["relations"] == SAID[:1]
    assert settle(lab, shown).status_code == 200
    assert lab.sentences.get().state == State.GOLD


def test_a_group_agrees_with_the_same_mentions_linked_to_a_concept(lab):
    linked = [ZELTAMIB | {"concept": "C000111"}, ZMB | {"concept": "C000111"}, *ALL[2:]]
    said = [SAID[0] | {"head": "C000111"}, SAID[1]]
    assert both(lab, (ALL, SAID), (linked, said)) == State.GOLD
    assert dispute(lab)["relations"] == said


def test_regrouping_is_a_dispute_and_reopens_a_verdict(lab):
    apart = [ZELTAMIB, ZMB | {"group": None}, *ALL[2:]]
    assert both(lab, (ALL, SAID), (apart, SAID)) == State.DISPUTED
    shown = dispute(lab)
    assert [name for name, each in shown["sides"][0]["alignment"].items() if each["contested"]] == ["b"]
    assert settle(lab, shown).status_code == 200
    assert save(lab, lab.bob, ALL, SAID).status_code == 200
    assert dispute(lab)["reopened"]


def test_relinking_the_last_mention_of_a_labelled_concept_is_refused_and_loses_nothing(lab):
    said = [relation("901", "D010051")]
    assert save(lab, lab.ann, ALL, said).status_code == 200
    response = save(lab, lab.ann, [each | {"concept": "D001943"} if each == CANCERS else each for each in ALL], said)
    assert response.status_code == 400
    assert response.json()["detail"].startswith(f"Abstract {lab.id} was not saved: a relation points at 'D010051'")
    assert lab.ann.open(lab.id)["relations"] == said


def test_a_merge_of_labels_can_be_undone_after_a_concept_was_relinked(lab):
    assert save(lab, lab.ann, ALL, [relation("a", "901", "Bind")]).status_code == 200
    change_schema(lab.project, lambda schema: TermEditor(schema, "labels").merge("Bind", "Association"))
    relinked = [each | {"concept": "902"} if each["concept"] == "901" else each for each in ALL]
    assert save(lab, lab.ann, relinked, [relation("a", "902")]).status_code == 200
    assert [each.label for each in lab.sentences.get().revisions.get(current=True).markup.relations] == ["Bind"]


def test_search_finds_one_concept_of_a_composite_mention(lab):
    assert lab.lead.get("corpus/", mention="D010051").context["page"].paginator.count == 1
    assert lab.lead.get("corpus/", mention="D0100").context["page"].paginator.count == 0


def test_pages_speak_of_abstracts_and_name_each_entity(lab):
    said = [relation("901", "D001943"), relation("901", "D010051"), relation("901", "901", "Bind")]
    assert save(lab, lab.ann, ALL, said, unsure=True, comment="A dimer?").status_code == 200
    assert save(lab, lab.bob, ALL, [relation("901", "D001943", "Positive_Correlation")]).status_code == 200
    cell = "agreement/cell/?row=Association&column=Positive_Correlation"
    pages = ["", "corpus/", "inbox/", "disputes/", "agreement/", "agreement/methods/", cell]
    for page in (*pages, "settings/", "settings/team/", "settings/schema/", "settings/delete/"):
        response = lab.lead.client.get(lab.lead.pages + page)
        assert response.status_code == 200, page
        assert not re.findall(r"(?i).{0,40}\b(?:sentence|unit)s?\b.{0,40}", strip_tags(response.text)), page
    shown = strip_tags(lab.lead.get("corpus/").text)
    assert "breast and ovarian cancer (D010051)" in shown
    assert "(D001943)" not in shown


def test_the_unit_is_chosen_at_creation_and_sizes_the_batch(transactional_db):
    command("create_project", "drugs", "--template", "drug-effects", "--unit", "document")
    project = Project.objects.get()
    assert (project.schema.unit, project.batch_size, held_out_per_batch(project)) == ("document", 5, 1)
    assert "sentence" not in project.schema_json + project.guidelines.latest().text
    lead = Lab().lead
    for unit, template, chosen in (("", "abstract-relations", "document"), ("document", "blank", "document")):
        lead.client.post(reverse("new-project"), {"name": template, "template": template, "unit": unit})
        assert Project.objects.get(name=template).schema.unit == chosen


def test_the_unit_cannot_change_once_there_are_texts(lab):
    with pytest.raises(InputError, match="go on labelling an abstract"):
        change_schema(lab.project, lambda schema: replace(schema, unit="sentence"))
    assert Project.objects.get().schema.unit == "document"


def test_a_curator_who_regroups_while_the_lead_has_the_dispute_open_is_not_overruled_unseen(lab):
    assert both(lab, (ALL, SAID), (ALL, SAID[:1])) == State.DISPUTED
    shown = dispute(lab)
    assert save(lab, lab.bob, [ZELTAMIB, ZMB | {"group": None}, *ALL[2:]], SAID[:1]).status_code == 200
    assert settle(lab, shown).status_code == 409
    assert lab.sentences.get().state == State.DISPUTED


@pytest.mark.django_db(transaction=True)
def test_two_curators_who_save_at_once_make_gold(lab):
    opened, together = [(each, each.open(lab.id)) for each in (lab.ann, lab.bob)], threading.Barrier(2)

    def submit(person, shown):
        together.wait(60)
        return in_thread(lambda: person.submit(shown, mentions=ALL, relations=SAID).status_code)

    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(submit, *zip(*opened, strict=True))) == [200, 200]
    assert lab.sentences.get().state == State.GOLD
