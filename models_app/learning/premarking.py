"""A model version's changes to the starting mentions of sentences that nobody has opened."""

from collections.abc import Sequence
from functools import partial

from annotator.corpus.vocabulary import cached_matcher
from annotator.curation.starting_mentions import MentionChange, StartingMentions, unopened_starts, with_matches
from annotator.jobs.context import JobContext
from annotator.projects.models import Project
from ml.markup import Example
from ml.pipeline import Pipeline
from models_app.learning import datasets


def premark(context: JobContext, pipeline: Pipeline, ids: Sequence[int]) -> list[MentionChange]:
    starts = unopened_starts(ids)
    marked = pipeline.mark(
        datasets.with_vocabulary_mentions(context.project, starts), partial(context.progress, "Marking mentions")
    )
    return mention_changes(context.project, pipeline, starts, marked)


def mention_changes(
    project: Project, pipeline: Pipeline, starts: dict[int, StartingMentions], marked: Sequence[Example]
) -> list[MentionChange]:
    """If this version does not pre-mark, the changes undo the pre-marking of earlier versions."""
    matcher = cached_matcher(project)

    def after(example: Example, start: StartingMentions) -> StartingMentions:
        if not pipeline.premarks:
            return StartingMentions(start.given)
        # A lead has added these terms since the tagger was trained, so it is no judge of them.
        newer = [each for each in matcher.matches(example.text) if not pipeline.matcher.entry_of(each.entry.text)]
        return StartingMentions.of(with_matches(example.markup.mentions, newer, project.schema), start.given)

    changes = (
        MentionChange(each.id, start, after(each, start))
        for each in marked
        if (start := starts.get(each.id)) and not start.source
    )
    return [change for change in changes if change.after != change.before]
