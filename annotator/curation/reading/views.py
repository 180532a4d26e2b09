from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotator.core.forms import show_errors_on
from annotator.corpus.models import Document
from annotator.corpus.texts import NOT_WHOLE, document_text
from annotator.curation.queue.claims import sentence_or_404
from annotator.curation.reading.documents import document_or_404, progress_of, search_documents
from annotator.curation.reading.in_order import bring_in
from annotator.curation.reading.paper import show_paper
from annotator.curation.reading.paragraph import surroundings
from annotator.curation.search.filters import MAX_QUERY
from annotator.projects.access import CURATORS, MEMBERS, for_roles, project_page
from annotator.projects.models import Member
from ml.errors import InputError

PAPERS_A_PAGE = 50
# Enough for any paper. A book, or a corpus that was saved as one text, has several pages.
SENTENCES_A_PAGE = 2000


class PaperSearchForm(forms.Form):
    text = forms.CharField(
        label="Find a paper",
        required=False,
        widget=forms.SearchInput({"placeholder": "Its id, or words of its title or text", "maxlength": MAX_QUERY}),
    )


@for_roles(MEMBERS)
def papers(request: HttpRequest, member: Member) -> HttpResponse:
    form, documents = PaperSearchForm(request.GET), Document.objects.none()
    if form.is_valid():
        with show_errors_on(form):
            documents = search_documents(member, form.cleaned_data["text"])
    page = Paginator(documents, PAPERS_A_PAGE).get_page(request.GET.get("page"))
    rows = progress_of(member, list(page))
    return project_page(request, member, "reading/papers.html", form=form, page=page, rows=rows)


@for_roles(MEMBERS)
def paper(request: HttpRequest, member: Member, document_id: int) -> HttpResponse:
    document = document_or_404(member, document_id)
    text = document_text(document.pk)
    page = Paginator(range(len(text.units)), SENTENCES_A_PAGE).get_page(request.GET.get("page"))
    first = (page.number - 1) * SENTENCES_A_PAGE
    return project_page(
        request,
        member,
        "reading/paper.html",
        document=document,
        page=page,
        paper=show_paper(member, document, text, range(first, first + len(page))),
        gaps="" if text.whole else NOT_WHOLE,
        may_label=member.curates and not member.project.archived,
    )


@for_roles(MEMBERS)
def sentence_in_paper(request: HttpRequest, member: Member, sentence_id: int) -> HttpResponse:
    """Redirects to the sentence's place in the reading view."""
    sentence = sentence_or_404(member, sentence_id)
    ids = [unit.sentence_id for unit in document_text(sentence.document_id).units]
    earlier_pages = ids.index(sentence.pk) // SENTENCES_A_PAGE if sentence.pk in ids else 0
    query = {"page": earlier_pages + 1} if earlier_pages else None
    arguments = [member.project.slug, sentence.document_id]
    return redirect(reverse("paper", args=arguments, query=query, fragment=f"sentence-{sentence.pk}"))


@for_roles(CURATORS)
def paragraph(request: HttpRequest, member: Member, sentence_id: int) -> HttpResponse:
    sentence = sentence_or_404(member, sentence_id)
    text = document_text(sentence.document_id)
    found = {"sentence": sentence, "around": surroundings(sentence, text), "gaps": "" if text.whole else NOT_WHOLE}
    return project_page(request, member, "reading/paragraph.html", **found)


@require_POST
@for_roles(CURATORS)
def label_left_out(request: HttpRequest, member: Member, document_id: int) -> HttpResponse:
    document, slug = document_or_404(member, document_id), member.project.slug
    try:
        sentence = bring_in(member, document, forms.IntegerField().clean(request.POST.get("start")))
    except (InputError, forms.ValidationError) as error:
        messages.error(request, str(error) if isinstance(error, InputError) else "Choose what to label.")
        return redirect("paper", slug, document.pk)
    return redirect(reverse("curate", args=[slug], query={"document": document.pk, "start": sentence.pk}))
