from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.core.charts.line_charts import ChartPoint, line_chart
from annotator.core.template_filters import percent
from annotator.corpus.models import Split
from annotator.jobs.progress_bar import progress_bar
from annotator.projects.commands import ProjectCommand
from annotator.projects.models import Project
from ml.errors import InputError
from ml.nn.encoders import load_encoder
from ml.sampling.strategy_names import STRATEGIES
from models_app.learning.datasets import relation_dataset
from models_app.learning.tuning import training_settings

COSTS = ("sentences", "pairs")
SENTENCE_BUDGET, ABSTRACT_BUDGET = 500, 100


class Command(ProjectCommand):
    help = "Replay the project's labelled sentences, test ones aside, under sampling strategies and against random."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--strategy", action="append", choices=STRATEGIES, help="repeat for several")
        parser.add_argument("--seeds", type=int, default=2)
        parser.add_argument("--folds", type=int, default=5)
        parser.add_argument(
            "--budget",
            type=int,
            help=f"labelled in each run; default: {SENTENCE_BUDGET} sentences, or {ABSTRACT_BUDGET} abstracts",
        )
        parser.add_argument("--batch-size", type=int, help="default: the project's")
        parser.add_argument("--encoder", action="store_true", help="train the whole model, not only its word model")
        parser.add_argument("--charts", type=Path, metavar="DIR", help="draw the curves as SVG files here")

    def run(self, project: Project, **options: Any) -> None:
        if not project.schema.labels:
            raise InputError(f"A simulation replays labelled pairs, and {project.slug} has mentions only.")
        from ml.sampling import learners
        from ml.sampling.simulation import SimulationPlan, simulate

        if options["charts"]:
            options["charts"].mkdir(parents=True, exist_ok=True)
        budget = ABSTRACT_BUDGET if project.schema.whole_documents else SENTENCE_BUDGET
        plan = SimulationPlan(
            strategies=options["strategy"] or [project.strategy],
            batch_size=project.batch_size if options["batch_size"] is None else options["batch_size"],
            budget=budget if options["budget"] is None else options["budget"],
            **{name: options[name] for name in ("seeds", "folds")},
        )
        schema = project.schema
        examples = (
            relation_dataset(project, Split.TRAINING).examples + relation_dataset(project, Split.VALIDATION).examples
        )
        if options["encoder"]:
            learner = learners.encoder_learners(
                schema, load_encoder(project.encoder or None), training_settings(project)
            )
        else:
            learner = learners.word_learners(schema)
        with progress_bar() as display:
            results = simulate(examples, schema, learner, plan, lambda done, total: display("Simulating", done / total))
        if options["charts"]:
            for cost in COSTS:
                (options["charts"] / f"by-{cost}.svg").write_text(_chart(results, cost, schema.noun), encoding="utf-8")
        if options["json"]:
            self.print_json({"strategies": results})
            return
        for strategy, result in results.items():
            self._describe(strategy, result, f"{schema.noun}s")

    def _describe(self, strategy: str, result: dict[str, Any], units: str) -> None:
        self.stdout.write(strategy)
        self.stdout.write(f"{units:>11}{'pairs':>8}{'F1':>8}{'average precision':>19}{'targets found':>15}")
        for step in result["curve"]:
            scores = f"{percent(step['f1']):>8}{percent(step['average_precision']):>19}"
            self.stdout.write(f"{step['sentences']:11,.0f}{step['pairs']:8,.0f}{scores}{percent(step['found']):>15}")
        if step := result.get("matches_random"):
            self.stdout.write(
                f"  Matches random's last step at {step['sentences']:,.0f} {units}, {step['pairs']:,.0f} pairs."
            )
        for cost, counted in zip(COSTS, (units, "pairs"), strict=True):
            if test := result.get(f"by_{cost}"):
                chance = "undefined" if test["p"] is None else f"{test['p']:.3f}"
                self.stdout.write(
                    f"  For as many {counted}: {100 * test['gain']:+.1f} points on random (t-test, p {chance})."
                )


def _chart(results: dict[str, Any], cost: str, noun: str) -> str:
    lines = {
        strategy: [ChartPoint(step[cost], step["average_precision"], step["interval"]) for step in result["curve"]]
        for strategy, result in results.items()
    }
    ticks = {point.x: f"{point.x:,.0f}" for point in lines["random"]}
    title = "Pairs judged" if cost == "pairs" else f"{noun.capitalize()}s labelled"
    return line_chart("Sampling strategies", lines, ticks, x_title=title, y_title="Average precision")
