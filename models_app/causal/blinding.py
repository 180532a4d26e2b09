"""What a member may not see of a run: sentences that curation's blinding withholds, and those of their edge review.

A run knows its sentences by their text, so uploaded copies of a project's sentences obey the same rules.
"""

from collections.abc import Iterable
from typing import NamedTuple, Protocol, TypeVar

from msgspec.structs import replace

from annotator.core.chunks import chunks
from annotator.corpus.models import Sentence
from annotator.corpus.splits import text_digest
from annotator.curation.blinding import may_have_to_label, show_predictions, withheld_digests
from annotator.projects.models import Member
from ml.causal.findings import Findings
from models_app.causal.curated import with_gold
from models_app.causal.models import Extraction, Judgement
from models_app.causal.runs import findings_of


class VisibleFindings(NamedTuple):
    findings: Findings
    # How many sentences were left out.
    withheld: int


class _Quoted(Protocol):
    @property
    def document(self) -> str: ...

    @property
    def text(self) -> str: ...


T = TypeVar("T", bound=_Quoted)


def show_readings(member: Member, items: Iterable[T]) -> list[T]:
    """Passes on sentences with what the model made of them. That counts as help with them, or with their abstracts."""
    shown = show_predictions(member, items, lambda each: each.text)
    for names in chunks({each.document for each in shown if member.project.schema.whole_documents}):
        abstracts = Sentence.objects.of(member.project).filter(document__name__in=names)
        show_predictions(member, abstracts.values_list("text", flat=True), str)
    return shown


def may_judge(member: Member, extraction: Extraction) -> bool:
    """Whether the member is still blind to the review's results, and so may judge its edges."""
    return member.curates and not extraction.unblindings.filter(member=member).exists()


def visible_findings(member: Member, extraction: Extraction) -> VisibleFindings:
    """With curators' corrections."""
    findings, hidden = findings_of(extraction), withheld_digests(member)
    if may_judge(member, extraction) and Judgement.objects.filter(edge__extraction=extraction, member=member).exists():
        # A lead in the middle of a review must not look up what the model made of its edges.
        hidden.update(map(text_digest, extraction.sample.values_list("text", flat=True)))
    readings = findings.readings
    if member.project.schema.whole_documents:
        # The run read single sentences, whose digests are not those of their abstracts.
        papers = set(may_have_to_label(member).values_list("document__name", flat=True))
        readings = [each for each in readings if each.document not in papers]
    if hidden:
        readings = [each for each in readings if text_digest(each.text) not in hidden]
    return VisibleFindings(
        with_gold(replace(findings, readings=readings), member), len(findings.readings) - len(readings)
    )
