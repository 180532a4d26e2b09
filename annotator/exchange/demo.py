"""The demo project, made from the files that ship with Axonote."""

from django.conf import settings

from annotator.exchange.importing import File, import_files
from annotator.exchange.preparing import Options
from annotator.exchange.records import Source
from annotator.exchange.vocabularies import import_vocabulary
from annotator.jobs.run import Run
from annotator.jobs.running import run_here
from annotator.projects import schemas
from annotator.projects.creation import create_project
from annotator.projects.models import Project

ANNOTATOR = "model-labelled"


def add_starter_vocabulary(project: Project) -> dict[str, int]:
    path = settings.ASSETS / "fixtures" / "demo" / "vocabulary.tsv"
    return import_vocabulary(project, Source(path.name, path.read_bytes()))


def demo_project() -> Project:
    project = Project.objects.filter(demo=True).first()
    if project is None:
        slug = "axonote-demo" if Project.objects.filter(slug="demo").exists() else "demo"
        project = create_project(slug, schemas.template("connectivity"), name="Demo: autonomic nerves", demo=True)
    paths = [settings.ASSETS / "fixtures" / "demo" / name for name in ("labelled.jsonl", "pool.jsonl")]
    if project.imports.filter(published=True).count() < len(paths):
        add_starter_vocabulary(project)
        files = [File(path.name, path.read_bytes) for path in paths]

        def load(run: Run) -> None:
            import_files(run, files, Options(annotator=ANNOTATOR))

        run_here(project, "import", "Import of the demo", load, show=False)
    return project
