import pytest
from django.core.exceptions import PermissionDenied
from django.http import Http404

from annotator.jobs.queue import enqueue
from annotator.projects.archiving import archive
from annotator.projects.models import Member, Project
from benchmarks.support.causal_findings import findings_of, reading
from ml.errors import InputError
from models_app.causal.models import Judgement
from models_app.causal.review.judgements import judge
from models_app.causal.training_locks import KIND
from tests.causal.runs import drugs, finished
from tests.lab import Lab, line


def test_a_training_that_another_project_asked_for_is_not_offered_again(lab):
    enqueue(Lab("other").project, KIND, "Training the causal model")
    lab.lead.member.user.is_superuser = True
    lab.lead.member.user.save()
    for path in ("causes/", "causes/model/"):
        page = lab.lead.get(path).text
        assert "is being trained" in page
        assert not any(words in page for words in ("No causal model", "none yet", "Train the"))
    assert "is being trained" in lab.lead.api("POST", "causes/", {}).json()["detail"]


def refusal(lab, run):
    return lab.lead.api("POST", f"{run}corrections/", {}).json()["detail"]


def test_with_nothing_to_send_the_true_reasons_are_given(lab):
    assert "found no sentence" in refusal(lab, finished(lab, findings_of(reading("It rained."))))
    lab.load([line("[Drug0] causes [rash0].")])
    lab.sentences.update(split="test")
    held_out = refusal(lab, finished(lab, drugs(1)))
    assert "never sent: 1." in held_out
    assert "curators" not in held_out
    assert Project.objects.count() == 1
    lab.lead.post(f"{(run := finished(lab, drugs(3)))}corrections/", count=5)
    lab.work()
    assert "labelled: 2. Held out" in refusal(lab, run)


def test_each_sending_lets_in_new_curators_but_nobody_who_was_removed(lab):
    run = finished(lab, drugs(3))
    for name, role in (("first", "curator"), ("second", "curator"), ("reader", "viewer")):
        lab.person(name, role)
    lab.lead.post(f"{run}corrections/", count=1)
    lab.work()
    there = Project.objects.get(slug="lab-causes")
    there.members.filter(name="second").update(removed=True)
    lab.person("later")
    lab.lead.post(f"{run}corrections/", count=1)
    lab.work()
    team = dict(there.members.filter(removed=False).values_list("name", "role"))
    assert team == {"lab-lead": "lead", "first": "curator", "later": "curator"}
    archive(there)
    assert "archived" in refusal(lab, run)
    assert ">Send</button>" not in lab.lead.get(f"{run}corrections/").text


@pytest.mark.parametrize(
    ("change", "error"), [({"removed": True}, Http404), ({"role": "viewer"}, PermissionDenied), (None, InputError)]
)
def test_a_verdict_that_waited_for_the_lock_is_checked_again(lab, change, error):
    lab.lead.post(f"{finished(lab, drugs(1))}review/sample/", size=1)
    member, run = lab.person("first").member, lab.project.extractions.get()
    if change:
        Member.objects.filter(pk=member.pk).update(**change)
    else:
        archive(Project.objects.get(pk=lab.project.pk))
    with pytest.raises(error):
        judge(member, run, run.sample.get().pk, "unrelated")
    assert not Judgement.objects.exists()


def test_a_reviewer_may_have_any_name(lab):
    run = finished(lab, drugs(1))
    lab.lead.post(f"{run}review/sample/", size=1)
    extraction = lab.project.extractions.get()
    judge(lab.person("items").member, extraction, extraction.sample.get().pk, "unrelated")
    assert "items has judged 1." in lab.lead.get(f"{run}review/").text
