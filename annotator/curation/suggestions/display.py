"""Suggestions as a member is shown them."""

from typing import NamedTuple

import msgspec
from django.db.models import QuerySet

from annotator.core.prepared_queries import prepared
from annotator.corpus.models import Sentence
from annotator.curation.blinding import show_help, show_on_sentence
from annotator.curation.models import Help, Suggestion
from annotator.curation.suggestions.combined import SourceWeights
from annotator.curation.suggestions.store import COMBINED
from annotator.projects.models import Member, Project
from ml.markup import Attributes, Markup, Mention, Relation, load_markup
from ml.suggestions import align, conforming, mention_attributes


class ShownSuggestions(NamedTuple):
    """The combined suggestions on a sentence's starting mentions, and the sources that they rest on."""

    relations: tuple[Relation, ...] = ()
    sources: tuple[str, ...] = ()
    # By the mention's id.
    mention_attributes: dict[str, Attributes] = {}


class SourceSuggestion(msgspec.Struct):
    """A machine's output, on its own mentions. A pair of them that is not listed is suggested as no-relation."""

    source: str
    mentions: tuple[Mention, ...]
    relations: tuple[Relation, ...]


@prepared
def _stored(sentence: int) -> QuerySet[Suggestion, tuple[str, str, str]]:
    rows = Suggestion.objects.current().filter(sentence=sentence)
    return rows.values_list("source__name", "markup_json", "source__weights_json")


def show_suggestions(member: Member, sentence: Sentence) -> ShownSuggestions:
    """For the editor."""
    project = member.project
    shown = project.suggestions and show_help(member, sentence, Help.SUGGESTIONS, lambda: _combined(project, sentence))
    return shown[0] if shown else ShownSuggestions()


def _combined(project: Project, sentence: Sentence) -> list[ShownSuggestions]:
    schema, stored = project.schema, {name: rest for name, *rest in _stored(sentence.pk)}
    if COMBINED not in stored:
        return []
    markup_json, weights_json = stored.pop(COMBINED)
    weights = msgspec.json.decode(weights_json or "{}", type=SourceWeights)
    mentions = schema.resolve(sentence.start).mentions
    suggested = schema.resolve(load_markup(markup_json))
    aligned = align(suggested, mentions, schema)
    offered = schema.without_retired(Markup(mentions, aligned)).relations
    known = tuple(each for each in offered if each.label in schema.label_names)
    sources = tuple(filter(weights.combination.counts, sorted(stored)))
    on_mentions = mention_attributes(schema.without_retired(suggested), mentions)
    return [ShownSuggestions(known, sources, on_mentions)] if known else []


def show_by_source(reader: Member, sentence: Sentence) -> list[SourceSuggestion] | None:
    """What each source, and their combination, made of a sentence. None if that is withheld from the reader."""

    def read() -> list[SourceSuggestion]:
        schema = reader.project.schema
        markups = {
            name: conforming(schema.resolve(load_markup(text)), schema) for name, text, _ in _stored(sentence.pk)
        }
        return [SourceSuggestion(name, each.mentions, each.relations) for name, each in sorted(markups.items())]

    return show_on_sentence(reader, sentence, read)
