from argparse import ArgumentParser
from typing import Any

from annotator.core.template_filters import counted, percent
from annotator.curation.models import Queue, Rank
from annotator.jobs.context import JobContext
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

        def train(context: JobContext) -> int:
            version = train_round(context, full=options["full"])
            return version.number if version else 0

        version = project.versions.filter(number=run_in_foreground(project, "round", "Round", train)).first()
        if version is None:
            ranked = Rank.objects.filter(ranking__in=Queue.objects.filter(project=project).values("ranking")).count()
            if options["json"]:
                self.print_json({"version": None, "ranked": ranked})
            else:
                self.stdout.write(f"There is no label to train a model on yet. Ranked {counted(ranked, project.noun)}.")
            return
        if options["json"]:
            self.print_json(describe_version(version, project.schema))
            return
        test, covered = version.test, ", ".join(scored_labels(version, project.schema)) or "mentions"
        if lacking := shortfall(test, project.noun):
            score = f"No score yet: the gold test {project.noun}s need {lacking}."
        else:
            score = f"F1 on {test['sentences']:,} test {project.noun}s: {percent(test['target']['f1'])} ({covered})."
        weak = f" and the suggestions for {version.suggested_sentences:,}" if version.suggested_sentences else ""
        self.stdout.write(
            f"Version {version.number}: {version.encoder}, {version.sentences:,} {project.noun}s{weak}, "
            f"{version.seconds:.0f} s. "
            f"{score} {premarking_summary(version, project.noun)} {version.encoder_note}".strip()
        )
        if version.held_back:
            self.stdout.write("It is clearly worse on validation than the version in use, so it does not take over.")
