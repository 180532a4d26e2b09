"""The page on which a lead settles papers' attributes."""

from collections.abc import Iterator
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotator.agreement.adjudication.papers import PAPER_CHANGED, PaperVerdict, paper_disputes, settle_paper
from annotator.corpus.models import Document
from annotator.projects.access import LEADS, for_roles, project_page
from annotator.projects.models import Member
from ml.agreement.documents import DocumentOutcome, answer
from ml.markup import Attributes
from ml.schema import Schema

PAGE = 25


@for_roles(LEADS)
def papers(request: HttpRequest, member: Member) -> HttpResponse:
    if request.method == "POST":
        _settle(request, member)
        return redirect(request.get_full_path())
    page = Paginator(paper_disputes(member), PAGE).get_page(request.GET.get("page"))
    documents = Document.objects.in_bulk([pk for pk, _ in page])
    names, schema = dict(member.project.members.values_list("pk", "name")), member.project.schema
    shown = [
        {"document": documents[pk], "outcome": outcome, "rows": list(_rows(outcome, names, schema))}
        for pk, outcome in page
        if pk in documents
    ]
    return project_page(request, member, "adjudication/papers.html", page=page, papers=shown)


def _settle(request: HttpRequest, member: Member) -> None:
    try:
        document_id, revision = (int(request.POST.get(name, "")[:18]) for name in ("document", "revision"))
    except ValueError:
        raise Http404("There is no such paper.") from None
    # A chosen value has "=" in front, so that choosing "not set" differs from choosing nothing.
    rows = zip(request.POST.getlist("attribute"), request.POST.getlist("value"), strict=False)
    chosen: Attributes = {name: value[1:] for name, value in rows if value}
    if not chosen:
        messages.error(request, "Choose a value, and then press Settle.")
    elif settle_paper(member, document_id, PaperVerdict(chosen, revision)) is None:
        messages.error(request, f"{PAPER_CHANGED} Look at them, and choose again.")
    else:
        messages.success(request, "Your verdict is saved.")


def _rows(outcome: DocumentOutcome, names: dict[int, str], schema: Schema) -> Iterator[dict[str, Any]]:
    for attribute in schema.attributes_on("document"):
        if attribute.name not in (*outcome.disputed, *outcome.decided):
            continue
        given = {names[member]: answer(attribute, values) for member, values in outcome.by_member.items()}
        settled = outcome.gold.get(attribute.name, False)
        if attribute.values:
            in_use = (settled, *given.values())
            values = [each for each in attribute.values if each in attribute.offered_values or each in in_use]
            choices, chosen = [*zip(values, values, strict=True), ("", "(not set)")], settled or ""
        else:
            choices, chosen = [("yes", "yes"), ("no", "no")], _words(settled)
        yield {
            "name": attribute.name,
            "answers": [(name, _words(value)) for name, value in sorted(given.items()) if value is not None],
            "choices": choices,
            "chosen": chosen if attribute.name in outcome.decided else None,
        }


def _words(value: str | bool) -> str:
    return value if isinstance(value, str) else "yes" if value else "no"
