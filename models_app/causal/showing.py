"""A run's graph, sentences and files, as one member may have them."""

from codecs import BOM_UTF8
from collections.abc import Iterable, Mapping

from django.http import Http404
from msgspec.structs import replace

from annotator.curation.exposure import record_predictions_seen
from annotator.projects.models import Member
from ml.causal.findings import Certainty, Findings, Link
from ml.causal.graph import edge_id_of, edges_of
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
        # A graph lists a denial against its edge. In a table it would be a row like any other, and pass for support.
        findings = _only(findings, verdicts, verdict, with_denials=not name.endswith(".csv"))
        title = f"{title}: {verdict}"
    record_predictions_seen(member, [each.text for each in findings.readings])
    # Without the mark, Excel shows "SjÃ¶gren". The command's files have none, as scripts rely on their first heading.
    return [BOM_UTF8 if name.endswith(".csv") else b"", *FILES[name](findings, title, verdicts)]


def _only(findings: Findings, verdicts: Mapping[str, str], verdict: str, *, with_denials: bool) -> Findings:
    edges = [edge for edge in edges_of(findings) if edge.links and verdicts.get(edge.id) == verdict]
    ids = {edge.id for edge in edges}
    denials = {(each.sentence, each.link) for edge in edges for each in edge.denials if with_denials}

    def wanted(sentence: int, link: Link) -> bool:
        return (sentence, link) in denials if link.certainty == Certainty.NEGATED else edge_id_of(link) in ids

    readings = (
        replace(each, links=tuple(link for link in each.links if wanted(sentence, link)))
        for sentence, each in enumerate(findings.readings)
    )
    return replace(findings, readings=[each for each in readings if each.links])
