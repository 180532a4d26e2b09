"""The Knowledge page. Its table and graph are drawn by static/explorer/, from the routes in api.py."""

from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from annotator.corpus.models import Sentence, State
from annotator.curation.queue.order import HELD_OUT
from annotator.curation.search.attribute_filters import AttributeFilter, attribute_menus, read_filters
from annotator.curation.suggestions.combined import load_weights
from annotator.curation.suggestions.sources import list_sources
from annotator.curation.suggestions.store import COMBINED, MODEL, suggestions_of
from annotator.projects.access import LEADS, OVERSEERS, for_roles, project_page
from annotator.projects.models import Member
from ml.errors import InputError
from models_app.graph.exports import LIBRARIES
from models_app.prediction import pool_runs


@for_roles(OVERSEERS)
def knowledge(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    pool = pool_runs.predictable_sentences(project)
    # A source that has earned no weight adds nothing to the graph.
    has_weight = load_weights(project).combination.counts
    sources = [each for each in list_sources(project, pool) if each.name != COMBINED and has_weight(each.name)]
    read = suggestions_of(project).filter(source__in=[each.id for each in sources], sentence__in=pool)
    version = project.versions.filter(active=True).values_list("number", flat=True).first()
    by_model = suggestions_of(project, MODEL).filter(sentence__in=pool).values_list("model_version")
    versions = dict(by_model.annotate(Count("pk")).order_by("model_version"))
    # Not Sentence.objects.of(project): without its join, the count comes from the queue's index alone.
    held_out = Sentence.objects.filter(project=project, state=State.OPEN, split__in=HELD_OUT)
    return project_page(
        request,
        member,
        "graph/knowledge.html",
        job=pool_runs.pool_jobs(project).last(),
        pool_size=pool.count(),
        read=read.values("sentence").distinct().count(),
        sources=sources,
        held_out=held_out.count() if sources else 0,
        version=version,
        versions=[str(number) for number in versions],
        read_by_version=versions.get(version, 0),
        libraries=LIBRARIES,
        attribute_menus=attribute_menus(project.schema),
        chosen=_chosen_filters(request, member),
    )


def _chosen_filters(request: HttpRequest, member: Member) -> list[AttributeFilter]:
    try:
        return read_filters(request.GET.getlist("attribute"), member.project.schema)
    except InputError as error:
        messages.error(request, f"{error} No attribute filter is applied.")
        return []


@require_POST
@for_roles(LEADS)
def predict_pool(request: HttpRequest, member: Member) -> HttpResponse:
    pool_runs.request_pool_run(member.project)
    return redirect("knowledge", member.project.slug)
