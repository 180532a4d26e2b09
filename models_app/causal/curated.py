"""A run's findings with curators' gold in place of the model's links. The run's own file never changes."""

from annotator.core.chunks import chunks
from annotator.corpus.models import Sentence, State
from annotator.curation.blinding import show_derived
from annotator.curation.gold import read_annotated
from annotator.projects.models import Member, Project
from ml.causal.extraction.gold_links import cause_labels, corrected_findings
from ml.causal.findings import Findings
from models_app.causal.models import Destination


def destination_of(project: Project) -> Project | None:
    """The cause-effect project that gets this project's uncertain sentences. None until one has been made."""
    if cause_labels(project.schema):
        return project
    made = Destination.objects.filter(origin=project).select_related("project").first()
    return made.project if made else None


def with_gold(findings: Findings, member: Member) -> Findings:
    project = destination_of(member.project)
    if project is None or project.deleted or not cause_labels(project.schema):
        return findings
    texts = {each.text for each in findings.readings}
    rows = Sentence.objects.of(project).filter(state=State.GOLD).order_by("pk").values_list("pk", "text")
    # Someone who is not in that project labels nothing there, so has nothing to be blind to.
    reader = project.members.filter(user=member.user, removed=False).first()
    ids = show_derived(reader, [pk for pk, text in rows if text in texts], lambda pk: pk, unless_own=True)
    outcomes = ((each.text, each.outcome(project.schema)) for chunk in chunks(ids) for each in read_annotated(chunk))
    gold = {text: outcome.markup for text, outcome in outcomes if outcome.state == State.GOLD}
    return corrected_findings(findings, gold, project.schema) if gold else findings
