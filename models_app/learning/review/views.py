from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotator.curation.blinding import show_derived
from annotator.curation.display import TextPieces, hue_of, text_pieces
from annotator.curation.editor.payloads import editor_settings
from annotator.jobs.models import ACTIVE
from annotator.jobs.queue import enqueue_once
from annotator.projects.access import LEADS, for_roles, project_page
from annotator.projects.models import Member
from ml.grouping import all_spans
from ml.markup import Mention
from ml.schema import Schema
from ml.text.excerpts import excerpt
from models_app.learning.review.models import Review
from models_app.learning.review.queue import DoubtedItem, review_queue

PAGE_SIZE = 25


@for_roles(LEADS)
def queue(request: HttpRequest, member: Member) -> HttpResponse:
    project, schema = member.project, member.project.schema
    if request.method == "POST":
        enqueue_once(project, "review", "The search for wrong labels")
        return redirect("review", project.slug)
    items = review_queue(member)
    missed = [item for item in items if item.relation.label not in schema.targets]
    page = Paginator(missed if "missed" in request.GET else items, PAGE_SIZE).get_page(request.GET.get("page"))
    rows = [
        (item, _quoted(item, schema), hue_of(item.relation.label, schema), schema.is_negated(item.relation))
        for item in show_derived(member, page, lambda each: each.sentence_id)
    ]
    jobs = project.jobs.filter(kind="review").order_by("pk")
    return project_page(
        request,
        member,
        "learning/review_queue.html",
        page=page,
        rows=rows,
        doubted=len(items),
        missed=len(missed),
        reviewed=Review.objects.filter(sentence__project=project).count(),
        jobs=jobs.filter(state__in=ACTIVE),
        last=jobs.exclude(state__in=ACTIVE).last(),
    )


def _quoted(item: DoubtedItem, schema: Schema) -> TextPieces:
    if not schema.whole_documents:
        return text_pieces(item.text, (item.head, item.tail))
    text, *ends = excerpt(item.text, all_spans(item.head), all_spans(item.tail))
    return text_pieces(text, (Mention("", spans) for spans in ends))


@for_roles(LEADS, writes=True)
def editor(request: HttpRequest, member: Member) -> HttpResponse:
    return project_page(request, member, "learning/review_editor.html", settings=editor_settings(member))
