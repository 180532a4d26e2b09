from annotator.curation.annotations.drafts import unsubmitted_drafts
from annotator.curation.models import Draft
from tests.lab import relations


def draft(person, sentence, *labels):
    body = {"mentions": sentence["mentions"], "relations": relations(*labels), "revision": sentence["revision"]}
    assert person.api("PUT", f"sentences/{sentence['id']}/draft/", body).status_code == 204


def listed(person):
    return [sentence.pk for sentence in unsubmitted_drafts(person.member)]


def test_a_draft_is_listed_to_its_author_while_it_changes_something(lab):
    lab.fill(2)
    ana = lab.person("ana")
    sentence = ana.next()
    draft(ana, sentence)
    assert listed(ana) == []
    draft(ana, sentence, (1, 2, "anatomical"))
    assert (listed(ana), listed(lab.lead)) == ([sentence["id"]], [])
    ana.submit(sentence, (1, 2, "anatomical"))
    assert listed(ana) == []
    draft(ana, ana.open(sentence["id"]))
    assert listed(ana) == [sentence["id"]]


def test_discarding_a_draft_leaves_submitted_work_and_other_peoples_drafts(lab):
    lab.fill(1)
    ana = lab.person("ana")
    [labelled] = ana.label(1)
    for person in (ana, lab.lead):
        draft(person, person.open(labelled), (1, 2, "general"))
    assert ana.api("DELETE", f"sentences/{labelled}/draft/").status_code == 204
    assert Draft.objects.get().member == lab.lead.member
    assert ana.open(labelled)["relations"][0]["label"] == "anatomical"
