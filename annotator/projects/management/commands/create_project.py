from argparse import ArgumentParser
from pathlib import Path
from typing import Any, get_args

from annotator.core.commands import BaseCommand
from annotator.projects import schemas
from annotator.projects.creation import create_project
from ml.sampling.strategy_names import DEFAULT_STRATEGY, STRATEGIES
from ml.schema import Unit


class Command(BaseCommand):
    help = "Create a project."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", help="the project's short name, used in addresses and commands")
        parser.add_argument("--name", default="", help="the name that pages show")
        source = parser.add_mutually_exclusive_group()
        source.add_argument("--template", choices=schemas.TEMPLATES, default=schemas.TEMPLATES[0])
        source.add_argument("--schema", type=Path, metavar="FILE", help="a schema as JSON, or brat's annotation.conf")
        parser.add_argument(
            "--unit", choices=get_args(Unit), help="label sentences or whole abstracts (default: as the schema says)"
        )
        parser.add_argument("--encoder", default="", help="a Hugging Face id or a folder (default: Bio-ELECTRA Mid)")
        parser.add_argument(
            "--strategy",
            choices=STRATEGIES,
            default=DEFAULT_STRATEGY,
            help="uncertainty (the default) trains a model soonest; likeliest finds the relations soonest",
        )
        parser.add_argument("--test-share", type=float, default=0.2, metavar="X")
        parser.add_argument("--overlap-share", type=float, default=0.1, metavar="X")
        parser.add_argument("--json", action="store_true", help="print JSON alone on standard output")

    def handle(self, *, slug: str, schema: Path | None, encoder: str, unit: Unit | None, **options: Any) -> None:
        file = schemas.read_schema_file(schema.read_bytes(), schema.name) if schema else None
        project = create_project(
            slug,
            schemas.with_unit(file.schema, unit) if file else schemas.template(options["template"], unit),
            name=options["name"],
            # The worker runs in another folder.
            encoder=str(Path(encoder).resolve()) if encoder and Path(encoder).is_dir() else encoder,
            strategy=options["strategy"],
            test_share=options["test_share"],
            overlap_share=options["overlap_share"],
        )
        if file and file.warning:
            self.stderr.write(file.warning)
        if options["json"]:
            self.print_json({"slug": project.slug})
        else:
            self.stdout.write(f"Created the project {project.slug}.")
