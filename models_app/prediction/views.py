"""Try it: the box on the Model page in which a member gives the model some text."""

from itertools import zip_longest

from django.http import HttpRequest, HttpResponse

from annotator.curation.display import display_markup, text_pieces
from annotator.exchange.formats import READERS
from annotator.projects.access import OVERSEERS, for_roles, project_page
from annotator.projects.models import Member
from ml.errors import InputError
from ml.markup import Markup
from ml.schema import NO_RELATION, Schema
from ml.suggestions import NOT_JUDGED, conforming
from models_app.prediction import text_requests

MAX_SHOWN = 50


@for_roles(OVERSEERS)
def try_it(request: HttpRequest, member: Member) -> HttpResponse:
    """Shows the form, or on POST submits it. An error is sent with status 200, as htmx displays no other response."""
    if request.method != "POST":
        template = "try_form" if request.headers.get("HX-Request") else "try_page"
        return project_page(request, member, f"prediction/{template}.html", formats=READERS)
    text, files, format = request.POST.get("text", ""), request.FILES.getlist("files"), request.POST.get("format", "")
    try:
        if files and text.strip():
            raise InputError("Give text or files, but not both.")
        prediction_request = (
            text_requests.submit_files(member, files, format)
            if files
            else text_requests.submit_text(member, text, format)
        )
    except InputError as error:
        return project_page(request, member, "prediction/answer.html", problem=str(error))
    return project_page(request, member, "prediction/answer.html", prediction_request=prediction_request)


@for_roles(OVERSEERS)
def answer(request: HttpRequest, member: Member, request_id: int) -> HttpResponse:
    prediction_request = text_requests.request_or_404(member, request_id)
    sentences = [
        sentence_card(each.text, Markup(tuple(each.mentions), tuple(each.relations)), member.project.schema)
        for each in text_requests.read_answer(prediction_request, 0, MAX_SHOWN)
    ]
    return project_page(
        request, member, "prediction/answer.html", prediction_request=prediction_request, sentences=sentences
    )


def sentence_card(text: str, markup: Markup, schema: Schema) -> dict[str, object]:
    judged = [each for each in conforming(markup, schema).relations if each.label != NOT_JUDGED]
    related = sorted((each for each in judged if each.label != NO_RELATION), key=lambda each: -(each.confidence or 0))
    lines = display_markup(text, Markup(markup.mentions, tuple(related)), schema).lines
    return {
        "pieces": text_pieces(text, markup.mentions),
        "lines": list(zip_longest(lines, (each.confidence for each in related))),
        "related": len(related),
        "unrelated": len(judged) - len(related),
        "mentions": len(markup.mentions),
        "has_pair": bool(schema.pairs(markup.mentions)),
    }
