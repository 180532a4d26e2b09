"""The demo project, made from the files that ship with Axonote."""

from contextlib import suppress

from django.conf import settings

from annotator.exchange.formats.records import InputFile
from annotator.exchange.imports.options import ImportOptions
from annotator.exchange.imports.pipeline import import_files
from annotator.exchange.imports.vocabulary import AddedTerms, import_vocabulary
from annotator.jobs.context import JobContext
from annotator.jobs.runner import run_in_foreground
from annotator.projects import schemas
from annotator.projects.creation import create_project
from annotator.projects.models import Project
from ml.errors import InputError

ANNOTATOR = "model-labelled"


def add_starter_vocabulary(project: Project) -> AddedTerms:
    path = settings.ASSETS / "fixtures" / "demo" / "vocabulary.tsv"
    return import_vocabulary(project, InputFile(path.name, path.read_bytes()))


def _find_or_create() -> Project:
    for slug in ("demo", "axonote-demo"):
        # The name may belong to a user's project, or to the demo that a second click has just made.
        with suppress(InputError):
            if not Project.objects.filter(demo=True).exists():
                create_project(slug, schemas.template("connectivity"), name="Demo: autonomic nerves", demo=True)
    project = Project.objects.filter(demo=True).first()
    if project is None:
        raise InputError("The demo needs the short name demo or axonote-demo, and other projects have both.")
    return project


def demo_project() -> Project:
    project = _find_or_create()
    paths = [settings.ASSETS / "fixtures" / "demo" / name for name in ("labelled.jsonl", "pool.jsonl")]
    if project.imports.filter(published=True).count() < len(paths):
        add_starter_vocabulary(project)
        files = [InputFile(path.name, path.read_bytes()) for path in paths]

        def load(run: JobContext) -> None:
            import_files(run, files, ImportOptions(annotator=ANNOTATOR))

        run_in_foreground(project, "import", "Import of the demo", load, show=False)
    return project
