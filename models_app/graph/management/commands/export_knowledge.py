from argparse import ArgumentParser
from pathlib import Path
from typing import Any, get_args

from annotator.curation.search.attribute_filters import HOW_TO_WRITE
from annotator.exchange.exports.disk import check_output, save_file
from annotator.projects.commands import ProjectCommand
from annotator.projects.models import Project
from ml.errors import InputError
from models_app.graph.exports import WRITERS
from models_app.graph.queries import graph_with_evidence, visible_graph
from models_app.graph.selection import GraphView
from models_app.graph.structs import EvidenceKind


class Command(ProjectCommand):
    help = "Write the project's relations, gathered by concept, with the papers and sentences behind them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--format", required=True, choices=WRITERS, type=str.lower)
        parser.add_argument("--output", required=True, type=Path, metavar="PATH")
        parser.add_argument("--node", metavar="NAME", help="only the relations of this name or concept")
        kinds = get_args(EvidenceKind)
        parser.add_argument("--evidence", choices=kinds, default="all", help="only this kind; default: %(default)s")
        repeated: dict[str, Any] = {"action": "append", "default": []}
        parser.add_argument("--attribute", metavar="NAME=VALUE", help=f"only evidence with {HOW_TO_WRITE}", **repeated)
        gather = "make one node of this concept with its parts and kinds; may be repeated"
        parser.add_argument("--gather", metavar="CONCEPT", help=gather, **repeated)

    def run(self, project: Project, **options: Any) -> None:
        output, node, edge_ids = options["output"], options["node"], None
        check_output(output, folder=False)
        view = GraphView(
            evidence=options["evidence"], attribute=tuple(options["attribute"]), gather=tuple(options["gather"])
        )
        if node and not (
            edge_ids := [edge.id for edge in visible_graph(project, None, node, GraphView(gather=view.gather)).edges]
        ):
            raise InputError(f"No relation names {node!r}.")
        graph, evidence = graph_with_evidence(project, None, edge_ids, view)
        save_file(output, [WRITERS[options["format"]].write(graph, evidence)])
        if options["json"]:
            self.print_json({"nodes": len(graph.nodes), "edges": len(graph.edges)})
        else:
            self.stdout.write(f"Wrote {output} (nodes: {len(graph.nodes):,}, edges: {len(graph.edges):,}).")
