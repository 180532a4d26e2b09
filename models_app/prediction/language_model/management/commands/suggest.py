import time
from argparse import ArgumentParser
from functools import partial
from typing import Any

from annotator.jobs.context import JobContext
from annotator.jobs.runner import run_in_foreground
from annotator.projects.commands import ProjectCommand
from annotator.projects.models import Project
from models_app.prediction.language_model.giving_way import GRACE
from models_app.prediction.language_model.models import JOB_KIND, Run
from models_app.prediction.language_model.runs import TITLE, configured_endpoint, counts, new_run


class Command(ProjectCommand):
    help = "Send sentences to the language model, the most promising first, and keep its answers as suggestions."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--limit", type=int, metavar="N", help="send at most N sentences (default: all unread)")

    def run(self, project: Project, **options: Any) -> None:
        run = new_run(project, configured_endpoint().address, options["limit"])
        self.note(f"Sending {project.noun}s to {run.model} at {run.address}.")
        try:
            while not run_in_foreground(project, JOB_KIND, TITLE, partial(_read, run)):
                # It gave way, so let a worker take the waiting job.
                time.sleep(GRACE.total_seconds())
        finally:
            if options["json"]:
                self.print_json(counts(run))
            else:
                self.stdout.write(
                    f"{project.noun.capitalize()}s asked: {run.asked:,}, "
                    f"answered: {run.answered:,}, failed: {run.failed:,}. "
                    f"Bad replies: {run.bad_replies:,}. Tokens used: {run.tokens:,}."
                )


def _read(run: Run, context: JobContext) -> bool:
    from models_app.prediction.language_model.job import read_sentences

    run.job = context.job
    run.save(update_fields=["job"] if run.pk else None)
    return read_sentences(context, run)
