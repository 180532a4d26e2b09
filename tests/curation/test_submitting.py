import pytest
from msgspec.structs import replace

from annotator.corpus.models import State
from annotator.curation.gold import read_annotated
from annotator.curation.models import Claim, Revision
from annotator.projects.schemas import store_schema
from tests.lab import Lab, line, relations


@pytest.fixture
def held(lab):
    lab.fill(2)
    return lab.lead.next()


def outcome(lab, sentence):
    return read_annotated([sentence["id"]])[0].outcome(lab.project.schema)


def test_a_pair_that_is_not_judged_stays_so(lab, held):
    assert lab.lead.submit(held, (1, 2, "anatomical")).json()["revision"] == 1
    assert lab.lead.open(held["id"])["relations"] == relations((1, 2, "anatomical"))


def test_a_correction_is_appended(lab, held):
    lab.lead.submit(held, (1, 2, "anatomical"))
    lab.lead.submit(lab.lead.open(held["id"]), (1, 2, "general"))
    history = [(each.number, each.current, each.markup.relations[0].label) for each in Revision.objects.order_by("pk")]
    assert history == [(1, False, "anatomical"), (2, True, "general")]


def test_a_stale_submission_gets_409_and_both_versions_survive(lab, held):
    lab.lead.submit(held, (1, 2, "anatomical"))
    response = lab.lead.submit(held, (1, 2, "general"))
    assert response.status_code == 409
    assert response.json()["current"]["relations"] == relations((1, 2, "anatomical"))
    assert outcome(lab, held).markup.relations[0].label == "anatomical"
    assert "Sent from a stale tab" in lab.lead.get(f"sentences/{held['id']}/history/").text


def test_sending_one_submission_twice_saves_it_once(lab, held):
    answers = [lab.lead.submit(held, (1, 2, "anatomical"), key="once") for _ in range(2)]
    assert [(answer.status_code, answer.json()["revision"]) for answer in answers] == [(200, 1)] * 2
    assert Revision.objects.count() == 1


def mention(*spans, **fields):
    return {"mentions": [{"id": "m1", "spans": spans, **fields}]}


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        (mention([4, 999]), "mention 'm1' has the span 4 to 999, outside the text"),
        (mention([-1, 3]), "outside the text"),
        (mention([5, 5]), "empty or backwards"),
        (mention([0, 5], [3, 8]), "overlap each other"),
        (mention(), "has no span"),
        (mention([0, "2"]), "$.mentions[0].spans[0][1]"),
        (mention([0, 2], type="gene"), "unknown mention type 'gene'"),
        ({"relations": relations((1, 2, "friendly"))}, "unknown label 'friendly'"),
        ({"relations": relations((1, 9, "general"))}, "'m9', which is missing"),
        ({"relations": relations((1, 1, "general"))}, "to itself"),
        ({"relations": relations((1, 2, "general"), (2, 1, "anatomical"))}, "a pair can have only one"),
        ({"revision": None}, "$.revision"),
        ({"comment": "a\0b"}, "$.comment"),
        ({"comment": "\ud800"}, "JSON is not right"),
        ({"unusable": "dull"}, "$.unusable"),
    ],
)
def test_bad_input_is_named_and_nothing_is_saved(lab, held, fields, cause):
    response = lab.lead.submit(held, **fields)
    assert response.status_code == 400
    assert cause in response.json()["detail"]
    assert (Revision.objects.count(), Claim.objects.count()) == (0, 1)


def test_a_draft_comes_back_to_its_author_alone_until_it_is_submitted(lab, held):
    draft = held | {"relations": relations((1, 3, "general")), "comment": "half done"}
    assert lab.lead.api("PUT", f"sentences/{held['id']}/draft/", draft).status_code == 204
    assert lab.lead.next()["draft"]["comment"] == "half done"
    assert lab.person("other").open(held["id"])["draft"] is None
    lab.lead.submit(held, (1, 2, "general"))
    assert lab.lead.open(held["id"])["draft"] is None


def test_a_stale_draft_is_refused_but_can_be_found_in_the_history(lab, held):
    lab.lead.submit(held, (1, 2, "general"))
    assert lab.lead.api("PUT", f"sentences/{held['id']}/draft/", held | {"comment": "late"}).status_code == 409
    assert lab.lead.open(held["id"])["draft"] is None
    assert "Comment: late" in lab.lead.get(f"sentences/{held['id']}/history/").text


def test_work_is_not_saved_under_whoever_signed_in_next(lab, held):
    other = lab.person("other")
    other.client.defaults["HTTP_X_AXONOTE_MEMBER"] = str(lab.lead.member.pk)
    assert other.submit(held).status_code == 403


def test_only_the_agreed_pairs_of_a_dispute_are_common_ground(lab, held):
    lab.lead.submit(held, (1, 2, "anatomical"), (1, 3, "functional"), (2, 3, "no-relation"))
    lab.person("other").submit(held, (2, 1, "anatomical"), (1, 3, "general"))
    state, markup, _ = outcome(lab, held)
    assert (state, [relation.label for relation in markup.relations]) == (State.DISPUTED, ["anatomical"])


def test_direction_is_a_difference_only_for_a_directed_label(transactional_db):
    lab = Lab(template="cause-effect")
    for name, ends in (("first", (1, 2)), ("second", (2, 1))):
        both = [line("[Smoking] and [cancer].", (*ends, label), document=label) for label in ("causes", "associated")]
        lab.load(both, annotator=name)
    assert [sentence.state for sentence in lab.sentences] == [State.DISPUTED, State.GOLD]


def test_the_trail_keeps_the_order_of_first_submission(lab, held):
    first, second = lab.lead.label(2)
    lab.lead.submit(lab.lead.open(first))
    assert lab.lead.api("GET", "trail/").json()["results"] == [second, first]


def test_resubmitting_after_a_merge_keeps_the_labels_that_were_not_touched(lab, held):
    lab.lead.submit(held, (1, 2, "general"), (1, 3, "general"))
    labels = [
        replace(each, merged_into="no-relation") if each.name == "general" else each
        for each in lab.project.schema.labels
    ]
    store_schema(lab.project, replace(lab.project.schema, labels=tuple(labels)))
    lab.lead.submit(lab.lead.open(held["id"]), (1, 2, "no-relation"), (1, 3, "anatomical"))
    assert [each.label for each in Revision.objects.current().get().markup.relations] == ["general", "anatomical"]
