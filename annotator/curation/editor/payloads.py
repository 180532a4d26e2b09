"""A sentence as its curator's editor, or script, receives it."""

import zlib
from collections.abc import Sequence
from typing import Any

import msgspec
from django.db.models import Exists, OuterRef, QuerySet
from django.urls import reverse

from annotator.core.prepared_queries import first, prepared
from annotator.corpus.models import PaperConcept, Sentence
from annotator.corpus.splits import seeded_random
from annotator.curation.annotations.drafts import drafts_and_attributes
from annotator.curation.annotations.submission import Submission
from annotator.curation.models import Revision
from annotator.curation.queue.batches import batch_progress
from annotator.curation.queue.skips import returnable_skips
from annotator.curation.starting_mentions import mark_opened
from annotator.curation.suggestions.display import ShownSuggestions, show_suggestions
from annotator.curation.vocabulary.paper_concepts import with_paper_concepts
from annotator.projects.attribute_keys import attribute_keys
from annotator.projects.models import Member, Project
from ml.markup import UNKNOWN_CONCEPTS
from ml.schema import Schema, SchemaTerm, with_shortcut_keys
from ml.text.sentences import split_sentences
from ml.validation import max_mentions


def describe_annotation(work: Revision | Submission, schema: Schema) -> dict[str, Any]:
    markup = schema.resolve(work.markup)
    return {
        "mentions": markup.mentions,
        "relations": markup.relations,
        "unusable": work.unusable,
        "unsure": work.unsure,
        "comment": work.comment,
    }


def describe_sentence(sentence: Sentence) -> dict[str, Any]:
    return {
        "id": sentence.pk,
        "text": sentence.text,
        "document": sentence.document.name,
        "title": sentence.document.title,
        "link": sentence.document.link,
    }


def describe_layout(sentence: Sentence, schema: Schema) -> dict[str, Any]:
    """What the editor needs to lay an abstract out, and to put first the pairs that share a sentence."""
    return {"section": sentence.section, "sentences": split_sentences(sentence.text)} if schema.whole_documents else {}


@prepared
def _has_own_work(member: int, sentence: int) -> QuerySet[Sentence, tuple[bool, bool]]:
    """Whether the member has an annotation of it, and concepts for its paper. A new sentence seldom needs either."""
    annotation = Revision.objects.filter(sentence=sentence, member=member, current=True)
    concepts = PaperConcept.objects.filter(document=OuterRef("document"), member=member)
    return Sentence.objects.filter(pk=sentence).values_list(Exists(annotation), Exists(concepts))


@prepared
def _own(member: int, sentence: int) -> QuerySet[Revision]:
    return Revision.objects.current().filter(sentence=sentence, member=member)


def editor_payload(member: Member, sentence: Sentence, *, helped: bool = True) -> dict[str, Any]:
    """The sentence with the member's own annotation, or else with the mentions that everyone starts from."""
    schema = member.project.schema
    has_annotation, has_concepts = first(_has_own_work(member.pk, sentence.pk)) or (False, False)
    own = first(_own(member.pk, sentence.pk)) if has_annotation else None
    number = (own and own.number) or 0
    drafts, attributes = drafts_and_attributes(member, sentence)
    draft = next((each for each in drafts if each.revision == number), None)
    mark_opened(member.project, sentence)
    start = schema.without_retired(sentence.start).mentions
    start = with_paper_concepts(member, sentence, start) if has_concepts else start
    suggested = ShownSuggestions() if own or not helped else show_suggestions(member, sentence)
    return {
        **describe_sentence(sentence),
        **describe_layout(sentence, schema),
        **describe_annotation(own or Submission(start, revision=0), schema),
        "revision": number,
        "draft": describe_annotation(draft, schema) | {"attributes": draft.attributes} if draft else None,
        "attributes": attributes,
        "attributes_seen": attributes,
        "suggestions": suggested.relations,
        "suggested_mention_attributes": suggested.mention_attributes,
        "suggested_by": suggested.sources,
    }


def claims_payload(member: Member, held: Sequence[Sentence]) -> dict[str, Any]:
    return {
        "sentences": [editor_payload(member, sentence) for sentence in held],
        "batch": batch_progress(member.project),
        "schema": schema_checksum(member.project),
        "skipped": 0 if len(held) == 2 else returnable_skips(member).count(),
    }


def schema_checksum(project: Project) -> int:
    return zlib.crc32(project.schema_json.encode())


def _offered(terms: Sequence[SchemaTerm]) -> list[dict[str, Any]]:
    return [msgspec.structs.asdict(term) | {"digit": digit} for digit, term in with_shortcut_keys(terms)]


def _pair_table(schema: Schema) -> dict[str, dict[str, dict[str, str]]]:
    """By the types of a pair's first and second mention, its labels and which way each may run."""
    ways = {(True, True): "both", (True, False): "forward", (False, True): "backward"}
    types = [term.name for term in schema.mention_types]
    return {
        first: {
            second: {each.label: ways[each.forward, each.backward] for each in choices}
            for second in types
            if (choices := schema.labels_between(first, second))
        }
        for first in types
    }


def _offered_attributes(schema: Schema) -> list[dict[str, Any]]:
    return [
        {
            "name": each.name,
            "on": each.on,
            "definition": each.definition,
            "values": each.offered_values,
            "implied": each.implied_value,
            "key": key,
        }
        for each, key in zip(schema.attributes, attribute_keys(schema), strict=True)
        if each.offered
    ]


def editor_settings(member: Member) -> dict[str, Any]:
    project = member.project
    return {
        "api": f"/api/projects/{project.slug}/",
        "pages": reverse("overview", args=[project.slug]),
        "project": project.name,
        "member": member.pk,
        # A prefix for browser storage, so that people or installations sharing a browser keep unsent work apart.
        "scope": f"{seeded_random(project, 'browser', member.pk):.12f}",
        "schema": schema_checksum(project),
        "labels": _offered(project.schema.labels),
        "directed": sorted(project.schema.directed),
        "types": _offered(project.schema.mention_types),
        "retired": {"labels": sorted(project.schema.retired_labels), "types": sorted(project.schema.retired_types)},
        "pairs": _pair_table(project.schema),
        "noConcept": UNKNOWN_CONCEPTS,
        "attributes": _offered_attributes(project.schema),
        "negating": [
            (each.name, value) for each in project.schema.attributes_on("relation") for value in each.negating_values
        ],
        "maxMentions": max_mentions(project.schema),
        "unit": project.schema.unit,
    }
