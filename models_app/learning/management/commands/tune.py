from argparse import ArgumentParser
from functools import partial
from typing import Any

from annotator.core.template_filters import percent
from annotator.jobs.runner import run_in_foreground
from annotator.projects.commands import ProjectCommand
from annotator.projects.models import Project
from models_app.learning.tuning import TRIALS, run_tuning


class Command(ProjectCommand):
    help = "Search for the learning rate and the number of epochs, on validation sentences. The project keeps the best."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--trials", type=int, default=TRIALS, help="each is a full training")

    def run(self, project: Project, **options: Any) -> None:
        trials = run_in_foreground(project, "tuning", "Tuning", partial(run_tuning, trials=options["trials"]))
        if options["json"]:
            self.print_json({"best": trials[0], "trials": trials})
            return
        self.stdout.write(f"{'learning rate':>14}{'epochs':>8}{'average precision':>19}")
        for trial in trials:
            self.stdout.write(
                f"{trial['learning_rate']:14.1e}{trial['epochs']:8}{percent(trial['average_precision']):>19}"
            )
        self.stdout.write(f"Trainings use the first from now on. `axonote train {project.slug} --full` makes one.")
