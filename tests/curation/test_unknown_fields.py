import msgspec
import pytest

from annotator.core.rest import route
from annotator.curation.models import Draft, Revision, Skip, Verdict
from tests.lab import relations

PAIR = relations((1, 2, "general"))


@pytest.fixture
def labelled(lab):
    lab.fill(2)
    [sentence] = lab.lead.label(1)
    return f"sentences/{sentence}"


def stored():
    return [model.objects.count() for model in (Revision, Draft, Verdict, Skip)]


@pytest.mark.parametrize(("read", "write"), [("annotation",) * 2, ("annotation", "draft"), ("verdict",) * 2])
def test_an_unknown_field_is_named_at_any_depth_and_nothing_is_saved(lab, labelled, read, write):
    served = lab.lead.api("GET", f"{labelled}/{read}/").json()
    for fields, cause in [
        ({"relation": PAIR}, "unknown field `relation`"),
        ({"relations": [PAIR[0] | {"negated": True}]}, "`negated` - at `$.relations[0]`"),
        ({"mentions": [each | {"typ": "x"} for each in served["mentions"]]}, "`typ` - at `$.mentions[0]`"),
        ({"text": "Corrected text."}, "cannot be changed"),
        ({"id": served["id"] + 1}, f"is for sentence {served['id'] + 1}"),
    ]:
        response = lab.lead.api("PUT", f"{labelled}/{write}/", served | fields)
        assert (response.status_code, cause in response.json()["detail"]) == (400, True), response.json()
    assert stored() == [1, 0, 0, 0]


@pytest.mark.parametrize("path", ["{}/skip/", "{}/review/", "{}/claim/", "next/", "archive/"])
def test_a_route_refuses_fields_that_it_does_not_have(lab, labelled, path):
    response = lab.lead.api("POST", path.format(labelled), {"relations": PAIR})
    assert (response.status_code, "unknown field `relations`" in response.json()["detail"]) == (400, True)
    assert lab.lead.client.post(f"/api{lab.lead.pages}{path.format(labelled)}", {"a": "b"}).status_code == 400
    assert lab.lead.client.post(f"/api{lab.lead.pages}{path.format(labelled)}").status_code < 300


def test_a_script_may_send_back_whatever_it_was_served(lab, labelled):
    def send(path, served):
        response = lab.lead.api("PUT", f"{labelled}/{path}/", served | {"relations": PAIR})
        assert response.status_code < 300, response.json()
        return response

    send("draft", lab.lead.api("POST", f"{labelled}/claim/").json())
    assert b"suggestions" not in Draft.objects.get().content_json.encode()
    answer = send("annotation", lab.lead.api("GET", f"{labelled}/annotation/").json())
    send("annotation", answer.json())
    send("annotation", lab.lead.api("GET", "annotations/").json()["results"][0])
    send("annotation", lab.lead.api("GET", f"{labelled}/").json() | {"revision": 4})
    send("verdict", lab.lead.api("GET", f"{labelled}/review/").json())
    assert stored() == [5, 0, 1, 0]


def test_no_route_can_be_made_that_would_drop_a_field():
    class Inner(msgspec.Struct):
        value: int

    outer = msgspec.defstruct("Outer", [("items", list[Inner | None])], forbid_unknown_fields=True)
    with pytest.raises(TypeError, match="Inner"):
        route("POST", None, {204: None}, body=outer)


@pytest.mark.parametrize(
    ("write", "field"),
    [
        ("annotation", "annotations"),
        ("annotation", "suggestions"),
        ("annotation", "gold"),
        ("annotation", "draft"),
        ("draft", "gold"),
        ("verdict", "sides"),
    ],
)
def test_labels_under_an_ignored_field_are_refused_unless_relations_is_sent_too(lab, labelled, write, field):
    served = lab.lead.api("GET", f"{labelled}/{'verdict' if write == 'verdict' else 'annotation'}/").json()
    bare = {name: served[name] for name in ("mentions", "revision", "basis") if name in served}
    response = lab.lead.api("PUT", f"{labelled}/{write}/", bare | {field: PAIR})
    assert (response.status_code, f"`{field}` is ignored" in response.json()["detail"]) == (400, True)
    assert stored() == [1, 0, 0, 0]
    assert lab.lead.api("PUT", f"{labelled}/{write}/", bare | {field: PAIR, "relations": []}).status_code < 300


def test_relations_may_be_left_out_when_no_label_could_be_lost(lab, labelled):
    def send(**fields):
        served = lab.lead.api("GET", f"{labelled}/annotation/").json()
        body = {"mentions": served["mentions"], "revision": served["revision"]} | fields
        return lab.lead.api("PUT", f"{labelled}/annotation/", body).json()["relations"]

    assert send() == send(suggestions=[], gold=None) == send(suggestions=PAIR, unusable="bad-split") == []
