"""A model version's changes to the starting mentions of sentences that nobody has opened."""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from annotator.corpus.concepts import cached_matcher
from annotator.curation.starting_mentions import MentionChange, StartingMentions, unopened_starts
from annotator.curation.vocabulary.mark_terms import with_matches
from annotator.jobs.context import JobContext
from ml.markup import Example, Markup
from ml.pipeline import Pipeline
from models_app.learning import datasets


def premark(context: JobContext, pipeline: Pipeline, ids: Sequence[int]) -> list[MentionChange]:
    starts = unopened_starts(ids)
    marked = pipeline.mark(
        datasets.with_vocabulary_mentions(context.project, starts), partial(context.progress, "Marking mentions")
    )
    matcher = cached_matcher(context.project)

    def with_newer_terms(example: Example) -> Example:
        """A lead has added these terms since the tagger was trained, so it is no judge of them."""
        newer = [each for each in matcher.matches(example.text) if not pipeline.matcher.entry_of(each.entry.text)]
        return replace(example, markup=Markup(with_matches(example.markup.mentions, newer)))

    return mention_changes(pipeline, starts, list(map(with_newer_terms, marked)))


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
