from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST
from msgspec.structs import asdict

from annotator.core.forms import show_errors_on
from annotator.curation.display import hue_of
from annotator.curation.schema.changes import change_schema, remove_labels, request_state_refresh
from annotator.curation.schema.forms import LabelForm, TypeForm
from annotator.projects.access import LEADS, for_roles, project_page
from annotator.projects.models import Member
from annotator.projects.schema_edits import NOUNS, EditConflict, TermEditor, TermKind, fingerprint
from annotator.projects.schemas import schema_file
from ml.errors import InputError
from ml.schema import NO_RELATION, Schema, SchemaTerm, with_shortcut_keys


@for_roles(LEADS)
def schema_page(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    if request.method == "POST":
        request_state_refresh(project)
        return redirect("schema", project.slug)
    sections = [_section(TermEditor(project.schema, kind)) for kind in NOUNS]
    job = project.jobs.filter(kind="upkeep", arguments__task="states").order_by("pk").last()
    return project_page(request, member, "schema/schema.html", sections=sections, job=job)


def _section(terms: TermEditor) -> dict[str, Any]:
    # The editor's digits and colours are for labels or, in a project without them, for mention types.
    has_keys = terms.kind == "labels" or not terms.schema.labels
    return {
        "kind": terms.kind,
        "noun": NOUNS[terms.kind],
        "has_keys": has_keys,
        "offered": [
            (key, term, hue_of(term.name, terms.schema) if has_keys else "hue-none")
            for key, term in with_shortcut_keys(terms.all)
        ],
        "others": [term for term in terms.all if not term.offered],
    }


@for_roles(LEADS)
def download(request: HttpRequest, member: Member) -> HttpResponse:
    disposition = content_disposition_header(True, f"{member.project.slug}-schema.json")
    return HttpResponse(schema_file(member.project), "application/json", headers={"Content-Disposition": disposition})


@for_roles(LEADS, writes=True)
def term_page(request: HttpRequest, member: Member, kind: TermKind) -> HttpResponse:
    """Edits the term that `?name=` names, or adds one."""
    project, name = member.project, request.GET.get("name")
    term = TermEditor(project.schema, kind).find(name) if name else None
    form = _form(request, kind, term)
    if form.is_valid():
        fields = dict(form.cleaned_data)
        seen = fields.pop("seen")

        def edit(schema: Schema) -> Schema:
            terms = TermEditor(schema, kind)
            return terms.edit(name, seen=seen, **fields) if name else terms.add(**fields)

        with show_errors_on(form):
            try:
                change_schema(project, edit)
            except EditConflict as error:
                term = TermEditor(project.schema, kind).find(name or "")
                form.data = {**request.POST.dict(), "seen": fingerprint(term)}
                return _term_page(request, member, kind, term, form=form, outdated=error)
            messages.success(request, f"The {NOUNS[kind]} “{fields['name']}” is saved.")
            return redirect("schema", project.slug)
    return _term_page(request, member, kind, term, form=form)


def _form(request: HttpRequest, kind: TermKind, term: SchemaTerm | None) -> TypeForm:
    initial = asdict(term) | {"seen": fingerprint(term)} if term else {"target": True}
    form = (LabelForm if kind == "labels" else TypeForm)(request.POST or None, initial=initial)
    if _is_fixed(kind, term):
        form.fields = {name: form.fields[name] for name in TypeForm.base_fields}
        form.fields["name"].disabled = True
    elif not term:
        form.fields.pop("as_saved", None)
    elif initial.get("directed") and not form.is_bound:
        del form.fields["as_saved"]
    return form


def _is_fixed(kind: TermKind, term: SchemaTerm | None) -> bool:
    return kind == "labels" and term is not None and term.name == NO_RELATION


def _term_page(
    request: HttpRequest, member: Member, kind: TermKind, term: SchemaTerm | None, **context: Any
) -> HttpResponse:
    terms = TermEditor(member.project.schema, kind)
    others = [each for each in terms.all if each.offered and each != term]
    context["only_label"] = term is not None and terms.is_only_label(term.name)
    about = {"kind": kind, "noun": NOUNS[kind], "term": term, "others": others, "fixed": _is_fixed(kind, term)}
    return project_page(request, member, "schema/term.html", **about, **context)


@require_POST
@for_roles(LEADS)
def act(request: HttpRequest, member: Member, kind: TermKind) -> HttpResponse:
    name, action, into = (request.POST.get(field, "") for field in ("name", "action", "into"))
    actions = {
        "up": (lambda terms: terms.move(name, -1), ""),
        "down": (lambda terms: terms.move(name, 1), ""),
        "merge": (lambda terms: terms.merge(name, into), f"“{name}” now reads as “{into}”. You can unmerge it."),
        "unmerge": (lambda terms: terms.unmerge(name), f"Work that was saved as “{name}” reads as that again."),
        "retire": (lambda terms: terms.retire(name), f"“{name}” is retired. Work that has it stays as it is."),
        "restore": (lambda terms: terms.restore(name), f"“{name}” is in use again."),
    }
    if action not in actions:
        raise InputError(f"The action is one of: {', '.join(actions)}.")
    if action == "retire" and TermEditor(member.project.schema, kind).is_only_label(name):
        remove_labels(member.project, name)
        messages.success(request, f"“{name}” is removed. The project marks mentions only.")
        return redirect("schema", member.project.slug)
    edit, done = actions[action]
    change_schema(member.project, lambda schema: edit(TermEditor(schema, kind)))
    if done:
        messages.success(request, done)
    return redirect("schema", member.project.slug)
