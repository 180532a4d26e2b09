"""A run's graph, sentences and files, as one member may have them."""

from codecs import BOM_UTF8
from collections.abc import Iterable

from django.http import Http404

from annotator.curation.exposure import record_predictions_seen
from annotator.projects.models import Member
from ml.causal.factors import mentions_by_node
from ml.causal.graph import claims_of, edges_of
from ml.errors import InputError
from models_app.causal import drawing
from models_app.causal.models import Extraction
from models_app.causal.outputs import FILES
from models_app.causal.review.figures import verdicts_for
from models_app.causal.selection import EVERYTHING, Selection
from models_app.causal.sight import may_judge, seen_by
from models_app.learning.knowledge.graph import Evidence
from models_app.learning.knowledge.search import Match, find


def graph_for(member: Member, run: Extraction) -> drawing.CausalGraph:
    return drawing.graph_of(seen_by(member, run).findings, run.title, verdicts_for(member, run))


def find_for(member: Member, run: Extraction, name: str) -> list[Match]:
    """Among the graph's nodes and the factors."""
    findings = seen_by(member, run).findings
    ends = {end.node for _, _, link in claims_of(findings) for end in (link.cause, link.effect)}
    return find(drawing.nodes_of(findings, ends | mentions_by_node(findings).keys()), name)


def sentences_for(member: Member, run: Extraction, query: drawing.SentenceQuery) -> list[Evidence]:
    return drawing.sentences_of(seen_by(member, run).findings, query)


def hand_over(member: Member, sentences: list[Evidence]) -> list[Evidence]:
    record_predictions_seen(member, [each.text for each in sentences])
    return sentences


def file_for(
    member: Member, run: Extraction, name: str, verdict: str | None = None, chosen: Selection = EVERYTHING
) -> Iterable[bytes]:
    """Of what is `chosen` or, with a verdict, of the subgraph that has it."""
    if name not in FILES:
        raise Http404(f"A run's files are {', '.join(FILES)}.")
    findings, verdicts, title = seen_by(member, run).findings, verdicts_for(member, run), run.title
    if verdict:
        if may_judge(member, run):
            raise InputError("The verdicts are kept from you while you may judge. Ask for the review's results first.")
        edges = [edge for edge in edges_of(findings) if edge.links and verdicts.get(edge.id) == verdict]
        ends = {end for edge in edges for end in (edge.cause, edge.effect)}
        # A graph lists a denial against its edge. In a table it would be a row like any other, and pass for support.
        chosen, title = Selection({edge.id for edge in edges}, ends, denials=False), f"{title}: {verdict}"
    elif chosen != EVERYTHING:
        title = f"{title}: filtered"
    record_predictions_seen(member, list(chosen.texts(findings)))
    # Without the mark, Excel shows "SjÃ¶gren". The command's files have none, as scripts rely on their first heading.
    return [BOM_UTF8 if name.endswith(".csv") else b"", *FILES[name](findings, title, verdicts, chosen)]
