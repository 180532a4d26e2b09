"""Giving a project suggestions without training a model."""

from annotator.corpus.models import Sentence
from annotator.curation.queue.ranking import publish_ranking, stage_ranking
from annotator.curation.suggestions.store import COMBINED, MODEL, save_suggestions
from ml.markup import Markup


def suggest(project, ranked, version=1):
    """Stores what a round would: `ranked` has sentence ids, each with relations between its starting mentions."""
    markups = {pk: Markup(Sentence.objects.get(pk=pk).start.mentions, relations) for pk, relations in ranked}
    publish_ranking(stage_ranking(project, version, markups))
    for name in (MODEL, COMBINED):
        save_suggestions(project, name, markups, model_version=version)
