from collections.abc import Mapping
from datetime import datetime
from typing import Annotated

from django.http import Http404
from msgspec import Meta
from rest_framework.request import Request

from annotator.core.rest import Page, Paging, combine_routes, paginate, route
from annotator.corpus.models import State
from annotator.curation.blinding import show_derived, visible_revisions
from annotator.curation.editor.payloads import describe_annotation, describe_sentence
from annotator.curation.editor.responses import AnnotationBase, SentenceBase
from annotator.curation.models import Revision
from annotator.curation.queue import priorities
from annotator.curation.search.attribute_filters import AttributeTexts
from annotator.curation.search.filters import MAX_QUERY, SearchFilters, check_filters
from annotator.curation.search.hits import Hit, show_hits, visible_document_outcomes
from annotator.curation.search.query import search, send_results_to_front
from annotator.projects.access import CURATORS, LEADS, MEMBERS
from annotator.projects.models import Member
from ml.markup import Attributes, Markup, Mention
from ml.schema import Schema

Words = Annotated[str, Meta(max_length=MAX_QUERY)]
STATUSES = "mine, not-mine, unsure, commented or skipped; for a lead, also a state. A viewer has gold alone."


class SentenceQuery(Paging, frozen=True, kw_only=True):
    text: Annotated[Words, Meta(description='Words in any order, "a phrase", or a document\'s id.')] = ""
    mention: Annotated[Words, Meta(description="Part of a mention's words, or the whole of its concept.")] = ""
    type: Words = ""
    label: Words = ""
    curator: Annotated[Words, Meta(description="A member's name. Only a lead may give another's.")] = ""
    status: Annotated[Words, Meta(description=STATUSES)] = ""
    comment: Words = ""
    attribute: AttributeTexts = ()


class AnnotationQuery(Paging, frozen=True, kw_only=True):
    curator: Words = ""
    sentence: Annotated[int, Meta(ge=1, le=2**53)] | None = None


class AnnotationInfo(AnnotationBase):
    """`help` names what the curator had been shown; it is empty for blind work.

    `attributes` are the values that this curator gives the paper.
    """

    sentence: int
    annotator: str
    revision: int
    help: list[str]
    created: datetime
    attributes: Attributes


class SentenceInfo(SentenceBase):
    """`mentions` are those that every curator starts from. A curator gets no `state` or `gold`, and a viewer no
    `annotations`. `withheld` says that others' work is left out, because the caller may still have to label it.
    `attributes` are the paper's: its gold where others' work is shown, and otherwise the caller's own."""

    year: int | None
    section: str
    mentions: tuple[Mention, ...]
    state: State | None
    withheld: bool
    gold: Markup | None
    annotations: list[AnnotationInfo]
    attributes: Attributes


def _annotation(revision: Revision, schema: Schema, by_member: Mapping[int, Attributes]) -> AnnotationInfo:
    return AnnotationInfo(
        **describe_annotation(revision, schema),
        sentence=revision.sentence_id,
        annotator=revision.member.name,
        revision=revision.number or 0,
        help=revision.help.split(",") if revision.help else [],
        created=revision.created,
        attributes=by_member.get(revision.member_id, {}),
    )


def _sentence(hit: Hit, schema: Schema) -> SentenceInfo:
    sentence = hit.sentence
    return SentenceInfo(
        **describe_sentence(sentence),
        year=sentence.document.year,
        section=sentence.section,
        mentions=schema.resolve(sentence.start).mentions,
        state=hit.state,
        withheld=hit.withheld,
        gold=hit.gold,
        annotations=[_annotation(revision, schema, hit.attributes_by_member) for revision in hit.annotations],
        attributes=hit.attributes,
    )


def _sentences(member: Member, ids: list[int]) -> list[SentenceInfo]:
    return [_sentence(hit, member.project.schema) for hit in show_hits(member, ids)]


@route("GET", MEMBERS, {200: Page[SentenceInfo]}, query=SentenceQuery)
def list_sentences(request: Request, member: Member, query: SentenceQuery) -> Page[SentenceInfo]:
    """Search the corpus, in the order of import.

    Filters look only at work that you may see: a curator's own, or for a viewer, gold.
    """
    filters = SearchFilters(**{name: getattr(query, name) for name in SearchFilters.__struct_fields__})
    return paginate(request, query, search(member, filters), lambda ids: _sentences(member, ids))


@route("GET", MEMBERS, {200: SentenceInfo})
def read_sentence(request: Request, member: Member, sentence_id: int) -> SentenceInfo:
    """A sentence, with the work on it that you may see."""
    # A larger number would overflow in the database.
    found = _sentences(member, [sentence_id]) if sentence_id < 2**63 else []
    if not found:
        raise Http404(f"There is no such {member.project.noun}.")
    return found[0]


@route("GET", CURATORS, {200: Page[AnnotationInfo]}, query=AnnotationQuery)
def list_annotations(request: Request, member: Member, query: AnnotationQuery) -> Page[AnnotationInfo]:
    """Each curator's latest annotation of each sentence.

    A curator gets their own. A lead gets everyone's, except on sentences that they may still have to label.
    """
    check_filters(member, SearchFilters(curator=query.curator))
    wanted = {"member__name": query.curator, "sentence": query.sentence}
    revisions = visible_revisions(member).filter(current=True, **{key: value for key, value in wanted.items() if value})

    def show(page: list[Revision]) -> list[AnnotationInfo]:
        shown = show_derived(member, page, lambda each: None if each.member_id == member.pk else each.sentence_id)
        outcomes = visible_document_outcomes(member, (each.sentence.document_id for each in shown))
        values = {pk: outcome.by_member for pk, outcome in outcomes.items()}
        return [_annotation(each, member.project.schema, values.get(each.sentence.document_id, {})) for each in shown]

    return paginate(request, query, revisions.select_related("member", "sentence").order_by("sentence", "member"), show)


@route("POST", LEADS, {200: priorities.SentToFront}, body=SearchFilters)
def send_to_front(request: Request, member: Member, body: SearchFilters) -> priorities.SentToFront:
    """Send a search's unlabelled sentences to the front of the queue. The filters are those of `GET sentences/`."""
    return send_results_to_front(member, body)


@route("DELETE", LEADS, {204: None})
def clear_front(request: Request, member: Member) -> None:
    """Put the sentences that were sent to the front back in the queue's own order."""
    priorities.clear_front(member)


front = combine_routes(send_to_front, clear_front)
