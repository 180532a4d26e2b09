from argparse import ArgumentParser
from functools import partial
from typing import Any

from annotator.core.template_filters import percent
from annotator.jobs.runner import run_in_foreground
from annotator.projects.commands import ProjectCommand
from annotator.projects.models import Project
from models_app.learning.api import describe_version
from models_app.learning.model_page import premarking_summary
from models_app.learning.sample_size import shortfall
from models_app.learning.schema_changes import scored_labels


class Command(ProjectCommand):
    help = "Run one round here: train, evaluate, score the pool and pick the next batch."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--full", action="store_true", help="start again from the pretrained encoder")

    def run(self, project: Project, **options: Any) -> None:
        from models_app.learning.rounds import train_round

        train = partial(train_round, full=options["full"])
        version = project.versions.get(
            number=run_in_foreground(project, "round", "Round", lambda context: train(context).number)
        )
        if options["json"]:
            self.print_json(describe_version(version, project.schema))
            return
        test, covered = version.test, ", ".join(scored_labels(version, project.schema)) or "mentions"
        if lacking := shortfall(test):
            score = f"No score yet: the gold test sentences need {lacking}."
        else:
            score = f"F1 on {test['sentences']:,} test sentences: {percent(test['target']['f1'])} ({covered})."
        self.stdout.write(
            f"Version {version.number}: {version.encoder}, {version.sentences:,} sentences, {version.seconds:.0f} s. "
            f"{score} {premarking_summary(version)} {version.encoder_note}".strip()
        )
        if version.held_back:
            self.stdout.write("It is clearly worse on validation than the version in use, so it does not take over.")
