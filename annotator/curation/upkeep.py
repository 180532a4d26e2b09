"""The job that brings a project's sentences into line with a change to its schema or vocabulary."""

from annotator.curation.schema.changing import settle_all
from annotator.curation.vocabulary.marking import mark_term
from annotator.jobs.run import Run

TASKS = {"states": settle_all, "term": mark_term}


def run_upkeep(run: Run) -> int:
    return TASKS[run.job.arguments["task"]](run)
