"""A run's graph, sentences and files, as one member may have them."""

from codecs import BOM_UTF8
from collections.abc import Iterable, Mapping

from django.http import Http404
from msgspec.structs import replace

from annotator.curation.exposure import record_predictions_seen
from annotator.projects.models import Member
from ml.causal.findings import Findings, Link
from ml.causal.graph import edge_id
from ml.errors import InputError
from models_app.causal import drawing
from models_app.causal.models import Extraction
from models_app.causal.outputs import FILES
from models_app.causal.review.figures import verdicts_for
from models_app.causal.sight import may_judge, seen_by
from models_app.learning.knowledge.graph import Evidence


def graph_for(member: Member, run: Extraction) -> drawing.CausalGraph:
    return drawing.graph_of(seen_by(member, run).findings, run.title, verdicts_for(member, run))


def sentences_for(member: Member, run: Extraction, query: drawing.SentenceQuery) -> list[Evidence]:
    return drawing.sentences_of(seen_by(member, run).findings, query)


def hand_over(member: Member, sentences: list[Evidence]) -> list[Evidence]:
    record_predictions_seen(member, [each.text for each in sentences])
    return sentences


def file_for(member: Member, run: Extraction, name: str, verdict: str | None = None) -> Iterable[bytes]:
    """With a verdict, of the subgraph that has it."""
    if name not in FILES:
        raise Http404(f"A run's files are {', '.join(FILES)}.")
    findings, verdicts, title = seen_by(member, run).findings, verdicts_for(member, run), run.title
    if verdict:
        if may_judge(member, run):
            raise InputError("The verdicts are kept from you while you may judge. Ask for the review's results first.")
        findings, title = _only(findings, verdicts, verdict), f"{title}: {verdict}"
    record_predictions_seen(member, [each.text for each in findings.readings])
    # Without the mark, Excel shows "SjÃ¶gren". The command's files have none, as scripts rely on their first heading.
    return [BOM_UTF8 if name.endswith(".csv") else b"", *FILES[name](findings, title, verdicts)]


def _only(findings: Findings, verdicts: Mapping[str, str], verdict: str) -> Findings:
    def wanted(link: Link) -> bool:
        return verdicts.get(edge_id(link.cause.node, link.effect.node)) == verdict

    readings = (replace(each, links=tuple(filter(wanted, each.links))) for each in findings.readings)
    return replace(findings, readings=[each for each in readings if each.links])
