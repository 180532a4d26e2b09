"""Which sentences a search finds. Every filter runs over only what the member may see, so counts give nothing away."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import msgspec
from django.db.models import Exists, F, OuterRef, Q, QuerySet

from annotator.core.chunks import ids_of
from annotator.core.one_of import OneOf
from annotator.corpus.models import Sentence, State
from annotator.curation.blinding import (
    may_have_to_label,
    visible_gold,
    visible_revisions,
    visible_skips,
)
from annotator.curation.gold import reserved_for_calibration
from annotator.curation.models import Revision, Skip, Verdict
from annotator.curation.queue.priorities import SentToFront, send_all_to_front
from annotator.curation.search.attribute_filters import AttributeFilter, choose_documents, filters_on, read_filters
from annotator.curation.search.filters import SearchFilters, check_filters, fold, words_of
from annotator.projects.models import Member
from ml.entities import named_concepts
from ml.errors import InputError
from ml.markup import Markup, Mention, Relation, load_markup
from ml.schema import NO_RELATION, Schema
from ml.validation import known_name

# The statuses that belong to one annotation, and not to the sentence.
FLAGS = {"unsure": Q(unsure=True), "commented": ~Q(comment="")}


def search(member: Member, filters: SearchFilters) -> list[int] | QuerySet[Sentence, int]:
    """The sentences' ids, in the order of import. `show_hits` reads the work on a page of them."""
    check_filters(member, filters)
    sentences = Sentence.objects.of(member.project) if member.curates else visible_gold(member)
    wanted = read_filters(filters.attribute, member.project.schema)
    on_relations, on_mentions = filters_on("relation", wanted), filters_on("mention", wanted)
    narrowing = _has_text(member, filters.text) & _has_status(member, filters)
    narrowing &= _in_documents(member, filters, filters_on("document", wanted))
    sentences = sentences.filter(narrowing)
    by_person = bool(filters.curator and filters.status != "skipped") or filters.status in ("mine", *FLAGS)
    needs_work = bool(by_person or filters.label or filters.comment or on_relations)
    if not (needs_work or filters.mention or filters.type or on_mentions):
        # A paginator counts a queryset and then fetches it, which would scan every text twice.
        return ids_of(sentences) if filters.text else sentences.order_by("pk").values_list("pk", flat=True)
    found: set[int] = set()
    for work in _searchable_work(member, filters):
        found.update(_in_work(work.filter(_is_on(sentences)) if narrowing else work, member, filters))
    if not (
        filters.label or filters.mention or filters.type or on_relations or on_mentions or filters.status == "mine"
    ):
        found.update(_in_skips(visible_skips(member).filter(_is_on(sentences)), filters))
    if not needs_work and member.curates:
        untouched = sentences.exclude(pk__in=visible_revisions(member).filter(current=True).values("sentence"))
        found.update(_with_markup(untouched, member, filters, columns=("pk", "text", "folded", "start_json")))
    return sorted(found)


def send_results_to_front(lead: Member, filters: SearchFilters) -> SentToFront:
    if not any(value.strip() for value in (*filters.words.values(), *filters.attribute)):
        raise InputError(
            f"Search for something first, to choose the {lead.project.noun}s that go to the front of the queue."
        )
    return send_all_to_front(lead, search(lead, filters))


def _has_text(member: Member, query: str) -> Q:
    if not query.strip():
        return Q()
    # A query of dashes or quotes alone folds to nothing.
    words = _contains_all("folded", words_of(query)) or Q(text__contains=query.strip())
    return words | Q(document__in=member.project.documents.filter(name__iexact=query.strip()))


def _in_documents(member: Member, filters: SearchFilters, wanted: Sequence[AttributeFilter]) -> Q:
    """By the papers' gold, or by one person's values if the search is of that person's work."""
    if not wanted:
        return Q()
    whose = member.pk if member.curates and (filters.status == "mine" or not member.leads) else None
    if filters.curator:
        whose = member.project.members.filter(name=filters.curator).values_list("pk", flat=True).first()
    choice = choose_documents(member.project, member, wanted, whose)
    exceptions = Q(OneOf(F("document"), choice.exceptions))
    return ~exceptions if choice.by_default else exceptions


def _contains_all(column: str, words: Iterable[str]) -> Q:
    return Q(*((f"{column}__contains", word) for word in words))


def _has_status(member: Member, filters: SearchFilters) -> Q:
    status = filters.status
    if status == "skipped":
        return Q(pk__in=visible_skips(member).in_force().filter(_by(filters.curator)).values("sentence"))
    if status == "not-mine":
        return ~Q(pk__in=Revision.objects.current().filter(member=member).values("sentence"))
    if status not in State.values:
        return Q()
    unlabelled = Q(state=State.OPEN) | Q(pk__in=reserved_for_calibration(member.project))
    if status == State.OPEN:
        return unlabelled
    # A sentence that the member may have to label counts as waiting, so that its real state gives nothing away.
    withheld = Q(pk__in=may_have_to_label(member).exclude(state=State.OPEN))
    return (Q(state=status) | withheld) & ~unlabelled if status == State.WAITING else Q(state=status) & ~withheld


def _is_on(sentences: QuerySet[Sentence]) -> Exists:
    return Exists(sentences.filter(pk=OuterRef("sentence")))


def _by(curator: str) -> Q:
    return Q(member__name=curator) if curator else Q()


def _searchable_work(member: Member, filters: SearchFilters) -> list[QuerySet[Any]]:
    """The annotations and adjudications to look in."""
    later = Verdict.objects.filter(sentence=OuterRef("sentence"), pk__gt=OuterRef("pk"))
    verdicts = Verdict.objects.filter(~Exists(later), _is_on(visible_gold(member)))
    if not member.curates:
        # Where gold was not adjudicated, every annotation is the gold.
        agreed = Revision.objects.current().exclude(sentence__in=Verdict.objects.values("sentence"))
        return [agreed.filter(sentence__in=visible_gold(member)), verdicts]
    flagged = FLAGS.get(filters.status, Q())
    annotations = visible_revisions(member).filter(flagged, _by(filters.curator), current=True)
    if filters.status == "mine":
        return [annotations.filter(member=member)]
    if filters.curator or filters.status == "unsure" or not member.leads:
        return [annotations]
    return [annotations, verdicts.filter(flagged)]


def _in_skips(skips: QuerySet[Skip], filters: SearchFilters) -> Iterator[int]:
    """Searches the notes left with skips."""
    if filters.status in FLAGS or filters.comment:
        noted = skips.filter(FLAGS.get(filters.status, Q()), _by(filters.curator)).values_list("sentence", "comment")
        yield from (pk for pk, comment in noted if not filters.comment or _comment_matches(comment, filters))


def _comment_matches(comment: str, filters: SearchFilters) -> bool:
    return all(word in fold(comment) for word in words_of(filters.comment) or [filters.comment])


def _in_work(work: QuerySet[Any], member: Member, filters: SearchFilters) -> Iterator[int]:
    work = work.filter(_has_name("markup_json", "label", filters.label, member.project.schema.label_names))
    columns = ("sentence__text", "sentence__folded", "markup_json")
    if not filters.comment:
        return _with_markup(work, member, filters, columns=("sentence", *columns))
    work = work.exclude(comment="")
    comments = work.values_list("pk", "sentence", "comment")
    matching = {pk: sentence for pk, sentence, comment in comments if _comment_matches(comment, filters)}
    return (matching[pk] for pk in _with_markup(work, member, filters, columns=("pk", *columns)) if pk in matching)


def _has_name(column: str, field: str, name: str, names: Mapping[str, str]) -> Q:
    """Matches stored markup with this label or type, or with a name that was renamed or merged into it."""
    if not name:
        return Q()
    today = names[known_name(name, names, field)]
    stored = [_as_stored(field, each) for each, current in names.items() if current == today]
    return Q(*((f"{column}__contains", each) for each in stored), _connector=Q.OR)


def _as_stored(field: str, value: str) -> str:
    # Quotes inside a JSON string are escaped, so a user's text can never match this pattern.
    return msgspec.json.encode({field: value}).decode()[1:-1]


def _with_markup(
    rows: QuerySet[Any], member: Member, filters: SearchFilters, *, columns: tuple[str, ...]
) -> Iterator[int]:
    """`columns` name the id to give, the text, the folded text and the markup. SQL narrows, and Python decides."""
    key, text, folded, markup = columns
    schema = member.project.schema
    wanted = [each for each in read_filters(filters.attribute, schema) if each.attribute.on != "document"]
    rows = rows.filter(_has_name(markup, "type", filters.type, schema.type_names))
    if not (filters.mention or wanted):
        return iter(rows.values_list(key, flat=True))
    if filters.mention:
        # It may be one of several in a mention's concept.
        concept = Q((f"{markup}__icontains", msgspec.json.encode(filters.mention).decode()[1:-1]))
        rows = rows.filter(_contains_all(folded, fold(filters.mention).split()) | concept)
    if not all(each.accepts_unset for each in wanted):
        rows = rows.filter(Q((f"{markup}__contains", '"attributes":')))
    matches = _markup_test(schema, filters, wanted)
    found = rows.values_list(key, text, markup).iterator()
    return (pk for pk, words, stored in found if matches(words, load_markup(stored)))


def _markup_test(
    schema: Schema, filters: SearchFilters, wanted: Sequence[AttributeFilter]
) -> Callable[[str, Markup], bool]:
    """One mention must pass all the filters about mentions, and one relation all those about relations."""
    types, labels = schema.type_names, schema.label_names
    kind = filters.type and types[known_name(filters.type, types, "type")]
    label = filters.label and labels[known_name(filters.label, labels, "label")]
    words, concept = fold(filters.mention) or filters.mention, filters.mention.casefold()
    holds = cache(lambda surface: words in fold(surface))
    on_relations, on_mentions = filters_on("relation", wanted), filters_on("mention", wanted)

    def is_the_mention(text: str, mention: Mention) -> bool:
        return (
            (
                holds(mention.surface(text))
                or concept in map(str.casefold, (mention.concept or "", *named_concepts(mention)))
            )
            and (not kind or types[mention.type] == kind)
            and all(each.accepts(schema.resolve_attributes("mention", mention.attributes)) for each in on_mentions)
        )

    def is_the_relation(relation: Relation) -> bool:
        return (
            labels[relation.label] != NO_RELATION
            and (not label or labels[relation.label] == label)
            and all(each.accepts(schema.resolve_attributes("relation", relation.attributes)) for each in on_relations)
        )

    def matches(text: str, markup: Markup) -> bool:
        has_mention = any(is_the_mention(text, each) for each in markup.mentions)
        return has_mention and (not on_relations or any(map(is_the_relation, markup.relations)))

    return matches
