from django.core.paginator import Paginator
from django.db.models import Max
from django.http import HttpRequest, HttpResponse

from annotator.agreement.adjudication.disputes import disputes_of
from annotator.agreement.adjudication.papers import paper_disputes
from annotator.corpus.models import Sentence, State
from annotator.curation.blinding import adjudicable_by, show_work
from annotator.curation.display import display_markup
from annotator.curation.editor.payloads import editor_settings
from annotator.curation.models import Revision, Verdict
from annotator.projects.access import CURATORS, LEADS, for_roles, project_page
from annotator.projects.models import Member
from ml.agreement.consensus import consensus
from ml.markup import load_markup

PAGE = 25


@for_roles(LEADS)
def queue(request: HttpRequest, member: Member) -> HttpResponse:
    disputes, papers = disputes_of(member), paper_disputes(member)
    return project_page(
        request,
        member,
        "adjudication/queue.html",
        page=Paginator(disputes, PAGE).get_page(request.GET.get("page")),
        papers=len(papers),
        disputed_papers=sum(bool(paper.outcome.disputed) for paper in papers),
        on_targets=sum(bool(dispute.targets) for dispute in disputes),
        settled=adjudicable_by(member).filter(verdicts__isnull=False).exclude(state=State.DISPUTED).distinct().count(),
    )


@for_roles(LEADS, writes=True)
def editor(request: HttpRequest, member: Member) -> HttpResponse:
    return project_page(request, member, "adjudication/editor.html", settings=editor_settings(member))


@for_roles(CURATORS)
def settled(request: HttpRequest, member: Member) -> HttpResponse:
    """A curator sees the verdicts on their own sentences, beside their own work and nobody else's."""
    schema = member.project.schema
    own = Revision.objects.current().filter(member=member).values("sentence")
    sentences = adjudicable_by(member) if member.leads else Sentence.objects.filter(pk__in=own)
    adjudicated = sentences.filter(state__in=[State.GOLD, State.UNUSABLE], pk__in=Verdict.objects.values("sentence"))
    decided = adjudicated.annotate(last=Max("verdicts"))
    page = Paginator(decided.order_by("-last").values_list("pk", flat=True), PAGE).get_page(request.GET.get("page"))
    entries = []
    for annotated in show_work(member, list(page)):
        _, markup, verdict = annotated.outcome(schema)
        entry = {"id": annotated.id, "verdict": verdict, "gold": display_markup(annotated.text, markup, schema)}
        for mine in (each for each in annotated.annotations if each.member_id == member.pk and verdict):
            both = [markup, schema.resolve(load_markup(mine.markup_json))]
            entry["own"] = display_markup(annotated.text, both[1], schema)
            entry["upheld"] = consensus(both, schema).unanimous
        entries.append(entry)
    return project_page(request, member, "adjudication/settled.html", page=page, entries=entries)
