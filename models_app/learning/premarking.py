"""A model version's changes to the starting mentions of sentences that nobody has opened."""

from collections.abc import Sequence
from functools import partial

from annotator.curation.starting_mentions import MentionChange, StartingMentions, unopened_starts
from annotator.jobs.context import JobContext
from ml.markup import Example
from ml.pipeline import Pipeline
from models_app.learning import datasets


def premark(context: JobContext, pipeline: Pipeline, ids: Sequence[int]) -> list[MentionChange]:
    starts = unopened_starts(ids)
    marked = pipeline.mark(
        datasets.with_vocabulary_mentions(context.project, starts), partial(context.progress, "Marking mentions")
    )
    return mention_changes(pipeline, starts, marked)


def mention_changes(
    pipeline: Pipeline, starts: dict[int, StartingMentions], marked: Sequence[Example]
) -> list[MentionChange]:
    """If this version does not pre-mark, the changes undo the pre-marking of earlier versions."""
    changes = (
        MentionChange(
            each.id, start, StartingMentions.of(each.markup.mentions if pipeline.premarks else start.given, start.given)
        )
        for each in marked
        if (start := starts.get(each.id)) and not start.source
    )
    return [change for change in changes if change.after != change.before]
