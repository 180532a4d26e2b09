"""The combined suggestions, made from what the sources have stored. This needs no torch and no worker."""

from collections.abc import Iterable, Mapping
from typing import Any

import msgspec
from django.db import transaction

from annotator.core.chunks import chunks
from annotator.corpus.models import Sentence, State
from annotator.curation.models import Source
from annotator.curation.queue.reranking import request_ranking
from annotator.curation.suggestions.store import (
    COMBINED,
    MODEL,
    delete_suggestions,
    read_by_source,
    save_suggestions,
    suggestions_of,
)
from annotator.projects.models import Project
from ml.markup import Example, Markup, load_markup
from ml.relations.combination import Combination, CombinedScorer
from ml.relations.scorer import Scorer, SuggestionScorer, suggestions_in
from ml.schema import Schema
from ml.suggestions import align, conforming
from ml.unit_sizes import for_unit

# Sentences in one transaction, for which curators wait.
COMBINED_AT_ONCE = 500


class SourceWeights(msgspec.Struct):
    """What `Source.weights_json` holds."""

    combination: Combination = Combination()
    # The scores of the sources and of their combination on the test sentences, when the weights were fitted.
    test: dict[str, Any] = {}


def load_weights(project: Project) -> SourceWeights:
    stored = project.sources.filter(name=COMBINED).values_list("weights_json", flat=True).first()
    return msgspec.json.decode(stored, type=SourceWeights) if stored else SourceWeights()


def save_weights(project: Project, weights: SourceWeights) -> None:
    fields = {"kind": Source.Kind.COMBINED, "weights_json": msgspec.json.encode(weights).decode()}
    project.sources.update_or_create(name=COMBINED, defaults=fields)


def sources_changed(project: Project, sentence_ids: Iterable[int]) -> None:
    """Call this once a source's suggestions have come or gone. Curators get them at once, and a new order follows."""
    if project.schema.labels:
        recombine(project, sentence_ids)
        request_ranking(project)


def recombine(project: Project, sentence_ids: Iterable[int]) -> None:
    """Writes the combined suggestions of these sentences again, with the last weights that were fitted."""
    schema, combination = project.schema, load_weights(project).combination
    for ids in chunks(sorted(sentence_ids), for_unit(COMBINED_AT_ONCE, schema)):
        rows = Sentence.objects.filter(pk__in=ids, state=State.OPEN).values_list("pk", "text", "start_json")
        examples = [Example(text, schema.resolve(load_markup(stored)), pk) for pk, text, stored in rows]
        stored = read_by_source(project, [each.id for each in examples])
        scorers: dict[str, Scorer] = {
            name: SuggestionScorer(schema, markups, calibrated=name == MODEL) for name, markups in stored.items()
        }
        examples = [with_readable_mentions(each, stored, schema) for each in examples]
        combined = suggestions_in(CombinedScorer(schema, scorers, combination).score(examples))
        by_model = suggestions_of(project, MODEL).filter(sentence__in=ids)
        versions = dict(by_model.values_list("sentence", "model_version"))
        with transaction.atomic():
            delete_suggestions(project, COMBINED, ids)
            for version in {versions.get(pk) for pk in combined}:
                markups = {pk: markup for pk, markup in combined.items() if versions.get(pk) == version}
                save_suggestions(project, COMBINED, markups, model_version=version)


def with_readable_mentions(example: Example, stored: Mapping[str, Mapping[int, Markup]], schema: Schema) -> Example:
    """If no source has read any pair of the example's mentions, it gets those of the source that lists the most."""
    theirs = [markups[example.id] for name, markups in stored.items() if example.id in markups and name != MODEL]
    model = stored.get(MODEL, {}).get(example.id, Markup())
    if not theirs or any(align(each, example.markup.mentions, schema) for each in (model, *theirs)):
        return example
    mentions = max(theirs, key=lambda each: len(conforming(each, schema).relations)).mentions
    return msgspec.structs.replace(example, markup=Markup(mentions))
