from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from annotator.corpus.models import Sentence, State
from annotator.curation.display import hue_of, text_pieces
from annotator.curation.queue.order import HELD_OUT
from annotator.exchange.formats import READERS
from annotator.projects.access import LEADS, OVERSEERS, for_roles, project_page
from annotator.projects.models import Member
from ml.errors import InputError
from ml.schema import NO_RELATION, Schema
from models_app.graph.exports import LIBRARIES
from models_app.prediction import pool_runs, text_requests
from models_app.prediction.inference import PredictedSentence

MAX_SHOWN = 50


@for_roles(OVERSEERS)
def knowledge(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    survey, job = pool_runs.published_run(project), pool_runs.pool_jobs(project).last()
    # Without a join, the queue's index alone answers this.
    held_out = Sentence.objects.filter(project=project, state=State.OPEN, split__in=HELD_OUT)
    return project_page(
        request,
        member,
        "graph/knowledge.html",
        survey=survey,
        job=job,
        held_out=held_out.count() if survey else 0,
        version=project.versions.filter(active=True).values_list("number", flat=True).first(),
        libraries=LIBRARIES,
    )


@require_POST
@for_roles(LEADS)
def start_survey(request: HttpRequest, member: Member) -> HttpResponse:
    pool_runs.request_pool_run(member.project)
    return redirect("knowledge", member.project.slug)


@for_roles(OVERSEERS)
def try_box(request: HttpRequest, member: Member) -> HttpResponse:
    """The form, and on POST the start of its answer. htmx shows only a successful response, so a refusal is one."""
    if request.method != "POST":
        template = "try_form" if request.headers.get("HX-Request") else "try_page"
        return project_page(request, member, f"prediction/{template}.html", formats=READERS)
    text, files, format = request.POST.get("text", ""), request.FILES.getlist("files"), request.POST.get("format", "")
    try:
        if files and text.strip():
            raise InputError("Give text or files, but not both.")
        inquiry = (
            text_requests.submit_files(member, files, format)
            if files
            else text_requests.submit_text(member, text, format)
        )
    except InputError as error:
        return project_page(request, member, "prediction/answer.html", problem=str(error))
    return project_page(request, member, "prediction/answer.html", inquiry=inquiry)


@for_roles(OVERSEERS)
def answer(request: HttpRequest, member: Member, request_id: int) -> HttpResponse:
    inquiry = text_requests.request_or_404(member, request_id)
    sentences = [_drawn(each, member.project.schema) for each in text_requests.read_answer(inquiry, 0, MAX_SHOWN)]
    return project_page(request, member, "prediction/answer.html", inquiry=inquiry, sentences=sentences)


def _drawn(sentence: PredictedSentence, schema: Schema) -> dict[str, object]:
    names = {mention.id: mention.surface(sentence.text) for mention in sentence.mentions}
    related = [each for each in sentence.relations if each.label != NO_RELATION]
    return {
        "pieces": text_pieces(sentence.text, sentence.mentions),
        "mentions": [(names[each.id], each.type) for each in sentence.mentions],
        "lines": [
            (names[each.head], each, names[each.tail], hue_of(each.label, schema), each.label in schema.directed)
            for each in sorted(related, key=lambda each: -(each.confidence or 0))
        ],
        "unrelated": len(sentence.relations) - len(related),
    }
