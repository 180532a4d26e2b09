"""The job that brings a project's sentences into line with a change to its schema, vocabulary, filters or sources."""

from annotator.curation.pool.refilter import apply_filters
from annotator.curation.schema.changes import refresh_all_states
from annotator.curation.suggestions.sources import delete_source
from annotator.curation.vocabulary.mark_terms import mark_term
from annotator.jobs.context import JobContext

TASKS = {"states": refresh_all_states, "source": delete_source, "term": mark_term, "filters": apply_filters}


def run_sentence_update(run: JobContext) -> int:
    return TASKS[run.job.arguments["task"]](run)
