"""The views for the editor's side panels: guidelines, history and precedents."""

import msgspec
from django.http import HttpRequest, HttpResponse

from annotator.curation.annotations.drafts import drafts_of, is_contained_in
from annotator.curation.annotations.submission import Submission
from annotator.curation.display import attribute_words, display_markup
from annotator.curation.editor.payloads import describe_annotation
from annotator.curation.editor.precedents import show_precedents
from annotator.curation.inbox.items import show_answers
from annotator.curation.models import Revision
from annotator.curation.queue.claims import sentence_or_404
from annotator.projects.access import CURATORS, MEMBERS, for_roles, project_page
from annotator.projects.models import Member
from ml.markup import Markup


@for_roles(MEMBERS)
def guidelines(request: HttpRequest, member: Member) -> HttpResponse:
    return project_page(request, member, "curation/guidelines.html", guidelines=member.project.guidelines.latest())


@for_roles(CURATORS)
def history(request: HttpRequest, member: Member, sentence_id: int) -> HttpResponse:
    sentence, schema = sentence_or_404(member, sentence_id), member.project.schema
    revisions = Revision.objects.published().filter(sentence=sentence, member=member).order_by("-pk")
    drafts = drafts_of(member, sentence)
    # Reloading the page copies the last draft into a new one, so hide a draft that a newer one contains.
    distinct = [
        each for at, each in enumerate(drafts) if not any(is_contained_in(each, newer, schema) for newer in drafts[:at])
    ]
    answers = show_answers(member, [sentence.pk]) if member.messages.filter(sentence=sentence).exists() else []
    entries = []
    versions: list[Revision | Submission] = [*distinct, *revisions]
    for work in versions:
        content = describe_annotation(work, schema)
        shown = display_markup(sentence.text, Markup(content["mentions"], content["relations"]), schema)
        paper = work.attributes if isinstance(work, Submission) else None
        if paper is not None:
            content["attributes"] = paper
        entries.append(
            {
                "work": work,
                "draft": isinstance(work, Submission),
                "shown": shown,
                "paper": attribute_words(paper or {}),
                "json": msgspec.json.encode(content).decode(),
            }
        )
    return project_page(request, member, "curation/history.html", entries=entries, answers=answers)


@for_roles(CURATORS)
def precedents(request: HttpRequest, member: Member, sentence_id: int) -> HttpResponse:
    similar = show_precedents(member, sentence_or_404(member, sentence_id))
    schema = member.project.schema
    found = [
        (display_markup(annotated.text, annotated.verdict.markup, schema), annotated.verdict.comment)
        for annotated in similar or []
        if annotated.verdict
    ]
    return project_page(request, member, "curation/precedents.html", withheld=similar is None, precedents=found)
