import os
from argparse import SUPPRESS, ArgumentParser
from typing import Any

from annotator.config.celery import QUEUES
from annotator.config.startup_checks import ServiceCommand, warn_of_another_storage
from annotator.config.worker import run_worker


class Command(ServiceCommand):
    help = "Run a Celery worker. `serve` starts its own, so this is for a team deployment."
    needs_secret_key = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--queue", action="append", choices=QUEUES, help="default: all queues")
        parser.add_argument("--parent", type=int, help=SUPPRESS)

    def handle(self, *, queue: list[str] | None, parent: int | None, **options: Any) -> None:
        queues = queue or QUEUES
        if queues != ["short"] and hasattr(os, "nice"):
            # Lower the priority, so that curators' pages come first. A recycled worker has the lower one already.
            os.nice(max(5 - os.nice(0), 0))
        warn_of_another_storage()
        run_worker(queues, parent=parent)
