"""A run's graph, sentences and files, without what is withheld from the member who asks."""

from codecs import BOM_UTF8
from collections.abc import Iterable

from django.http import Http404

from annotator.projects.models import Member
from ml.causal.graph.edges import all_evidence, edges_of
from ml.causal.graph.factors import mentions_by_node
from ml.errors import InputError
from models_app.causal import explorer
from models_app.causal.blinding import may_judge, show_readings, visible_findings
from models_app.causal.export import FILES
from models_app.causal.models import Extraction
from models_app.causal.review.metrics import verdicts_for
from models_app.causal.selection import EVERYTHING, RunSelection
from models_app.graph.search import NodeMatch, search_nodes
from models_app.graph.structs import Evidence


def graph_for(member: Member, run: Extraction) -> explorer.CausalGraph:
    return explorer.graph_of(visible_findings(member, run).findings, run.title, verdicts_for(member, run))


def search_for(member: Member, run: Extraction, name: str) -> list[NodeMatch]:
    """Searches the graph's nodes and the factors by name."""
    findings = visible_findings(member, run).findings
    ends = {end.node for _, _, link in all_evidence(findings) for end in (link.cause, link.effect)}
    return search_nodes(explorer.nodes_of(findings, ends | mentions_by_node(findings).keys()), name)


def sentences_for(member: Member, run: Extraction, query: explorer.RunEvidenceQuery) -> list[Evidence]:
    return explorer.sentences_of(visible_findings(member, run).findings, query)


def file_for(
    member: Member, run: Extraction, name: str, verdict: str | None = None, chosen: RunSelection = EVERYTHING
) -> Iterable[bytes]:
    """One of the run's files, limited to `chosen` or, if a verdict is given, to the edges that have it."""
    if name not in FILES:
        raise Http404(f"A run's files are {', '.join(FILES)}.")
    findings, verdicts, title = visible_findings(member, run).findings, verdicts_for(member, run), run.title
    if verdict:
        if may_judge(member, run):
            raise InputError("The verdicts are kept from you while you may judge. Ask for the review's results first.")
        edges = [edge for edge in edges_of(findings) if edge.links and verdicts.get(edge.id) == verdict]
        ends = {end for edge in edges for end in (edge.cause, edge.effect)}
        # A graph lists a denial against its edge. In a table it would be a row like any other, and pass for support.
        chosen, title = RunSelection({edge.id for edge in edges}, ends, denials=False), f"{title}: {verdict}"
    elif chosen != EVERYTHING:
        title = f"{title}: filtered"
    texts = chosen.texts(findings)
    show_readings(member, (each for each in findings.readings if each.text in texts))
    # Without a byte-order mark Excel shows "SjÃ¶gren". The command's files have none, as it would confuse scripts.
    return [BOM_UTF8 if name.endswith(".csv") else b"", *FILES[name](findings, title, verdicts, chosen)]
