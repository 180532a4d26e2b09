from typing import Any, cast

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import content_disposition_header, urlencode
from django.views.decorators.http import require_POST
from msgspec.structs import asdict, replace

from annotator.core.forms import show_errors_on
from annotator.curation.display import hue_of
from annotator.curation.schema.changes import change_schema, remove_labels, request_state_refresh
from annotator.curation.schema.forms import LabelForm, NewAttributeForm, TypeForm, TypePairsField
from annotator.curation.schema.label_types import between_for, count_misfits, current_pairs
from annotator.projects.access import LEADS, for_roles, project_page
from annotator.projects.attribute_keys import attribute_keys
from annotator.projects.models import Member, Project
from annotator.projects.schema_additions import describe_types
from annotator.projects.schema_edits import NOUNS, EditConflict, TermEditor, TermKind, fingerprint
from annotator.projects.schemas import schema_file, validated_schema
from ml.errors import InputError
from ml.schema import ATTRIBUTE_LEVELS, NO_RELATION, Label, Schema, SchemaTerm, with_shortcut_keys


@for_roles(LEADS)
def schema_page(request: HttpRequest, member: Member) -> HttpResponse:
    project = member.project
    if request.method == "POST":
        request_state_refresh(project)
        return redirect("schema", project.slug)
    sections = [_section(TermEditor(project.schema, kind)) for kind in ("labels", "mention_types")]
    attributes = list(zip(project.schema.attributes, attribute_keys(project.schema), strict=True))
    job = project.jobs.filter(kind="upkeep", arguments__task="states").order_by("pk").last()
    return project_page(request, member, "schema/schema.html", sections=sections, attributes=attributes, job=job)


def _section(terms: TermEditor) -> dict[str, Any]:
    # The editor's digits and colours are for labels or, in a project without them, for mention types.
    schema = terms.schema
    has_keys = terms.kind == "labels" or not schema.labels
    return {
        "kind": terms.kind,
        "noun": NOUNS[terms.kind],
        "modifier": "" if has_keys else "Shift+",
        "offered": [
            (key, term, hue_of(term.name, schema) if has_keys else "hue-none", _joined_types(term, schema))
            for key, term in with_shortcut_keys(terms.all)
        ],
        "others": [term for term in terms.all if not term.offered],
    }


def _joined_types(term: SchemaTerm, schema: Schema) -> str:
    if not isinstance(term, Label) or not term.between:
        return ""
    return describe_types(replace(term, between=tuple(current_pairs(term, schema))))


@for_roles(LEADS)
def download(request: HttpRequest, member: Member) -> HttpResponse:
    disposition = content_disposition_header(True, f"{member.project.slug}-schema.json")
    return HttpResponse(schema_file(member.project), "application/json", headers={"Content-Disposition": disposition})


def _editor(schema: Schema, kind: TermKind, given: QueryDict) -> TermEditor:
    """An attribute is named by `name` and `on` together."""
    return TermEditor(schema, kind, next((each for each in ATTRIBUTE_LEVELS if each == given.get("on")), None))


@for_roles(LEADS, writes=True)
def term_page(request: HttpRequest, member: Member, kind: TermKind) -> HttpResponse:
    """Edits the term that `?name=` names, or adds one."""
    project, name = member.project, request.GET.get("name")
    term = _editor(project.schema, kind, request.GET).find(name) if name else None
    form = _form(request, project.schema, kind, term)
    if form.is_valid():

        def edit(schema: Schema) -> Schema:
            return _edited(_editor(schema, kind, request.GET), name, dict(form.cleaned_data))

        with show_errors_on(form):
            try:
                changed = validated_schema(edit(project.schema))
                if unconfirmed := _unconfirmed(request, project, changed):
                    return _term_page(request, member, kind, term, form, **unconfirmed)
                change_schema(project, edit)
            except EditConflict as error:
                term = _editor(project.schema, kind, request.GET).find(name or "")
                form.data = request.POST.copy()
                form.data["seen"] = fingerprint(term)
                return _term_page(request, member, kind, term, form, outdated=error)
            messages.success(request, f"The {NOUNS[kind]} “{form.cleaned_data['name']}” is saved.")
            return redirect("schema", project.slug)
    return _term_page(request, member, kind, term, form)


def _edited(terms: TermEditor, name: str | None, fields: dict[str, Any]) -> Schema:
    seen = fields.pop("seen")
    if "between" in fields:
        label = terms.find(name) if name else Label("")
        fields["between"] = between_for(cast(Label, label), fields["between"], terms.schema)
    return terms.edit(name, seen=seen, **fields) if name else terms.add(**fields)


def _unconfirmed(request: HttpRequest, project: Project, changed: Schema) -> dict[str, Any]:
    """What to tell the lead first, if stored labels would fall outside their types. Empty once they have been told."""
    misfits = count_misfits(project, changed)
    told = not misfits.labels or request.POST.get("confirmed") == str(misfits.labels)
    return {} if told else {"misfits": misfits}


def _form(request: HttpRequest, schema: Schema, kind: TermKind, term: SchemaTerm | None) -> TypeForm:
    initial: dict[str, Any] = asdict(term) | {"seen": fingerprint(term)} if term else {"target": True}
    if kind != "labels" or _is_fixed(kind, term):
        is_new_attribute = kind == "attributes" and not term
        form = (NewAttributeForm if is_new_attribute else TypeForm)(request.POST or None, initial=initial)
        form.fields["name"].disabled = _is_fixed(kind, term)
        return form
    if isinstance(term, Label):
        initial["between"] = current_pairs(term, schema)
    form = LabelForm(request.POST or None, initial=initial)
    form.fields["between"] = TypePairsField(schema)
    if not term or initial["directed"]:
        del form.fields["as_saved"]
    return form


def _is_fixed(kind: TermKind, term: SchemaTerm | None) -> bool:
    return kind == "labels" and term is not None and term.name == NO_RELATION


def _term_page(
    request: HttpRequest, member: Member, kind: TermKind, term: SchemaTerm | None, form: TypeForm, **context: Any
) -> HttpResponse:
    terms = TermEditor(member.project.schema, kind)
    others = [each for each in terms.all if each.offered and each != term and kind != "attributes"]
    context["only_label"] = term is not None and terms.is_only_label(term.name)
    if isinstance(pairs := form.fields.get("between"), TypePairsField):
        context["grid"] = pairs.grid(form["between"].value())
        context["grid_errors"] = form["between"].errors
        context["their_types"] = term and _joined_types(term, terms.schema)
        # The grid's boxes stand in for the field.
        del form.fields["between"]
    about = {"kind": kind, "noun": NOUNS[kind], "term": term, "others": others, "fixed": _is_fixed(kind, term)}
    return project_page(request, member, "schema/term.html", form=form, **about, **context)


@require_POST
@for_roles(LEADS)
def act(request: HttpRequest, member: Member, kind: TermKind) -> HttpResponse:
    project = member.project
    name, action, into, value = (request.POST.get(field, "").strip() for field in ("name", "action", "into", "value"))
    actions = {
        "up": (lambda terms: terms.move(name, -1), ""),
        "down": (lambda terms: terms.move(name, 1), ""),
        "merge": (lambda terms: terms.merge(name, into), f"“{name}” now reads as “{into}”. You can unmerge it."),
        "unmerge": (lambda terms: terms.unmerge(name), f"Work that was saved as “{name}” reads as that again."),
        "retire": (lambda terms: terms.retire(name), f"“{name}” is retired. Work that has it stays as it is."),
        "restore": (lambda terms: terms.restore(name), f"“{name}” is in use again."),
        "add-value": (lambda terms: terms.add_value(name, value), f"“{value}” is added."),
        "rename-value": (lambda terms: terms.rename_value(name, value, into), f"“{value}” now reads as “{into}”."),
        "retire-value": (
            lambda terms: terms.set_value_retired(name, value, True),
            f"“{value}” is retired. Work that has it stays as it is.",
        ),
        "restore-value": (lambda terms: terms.set_value_retired(name, value, False), f"“{value}” is in use again."),
    }
    if action not in actions:
        raise InputError(f"The action is one of: {', '.join(actions)}.")
    if action == "retire" and TermEditor(project.schema, kind).is_only_label(name):
        remove_labels(project, name)
        messages.success(request, f"“{name}” is removed. The project marks mentions only.")
        return redirect("schema", project.slug)
    act_on, done = actions[action]

    def edit(schema: Schema) -> Schema:
        return act_on(_editor(schema, kind, request.POST))

    if action == "merge" and (unconfirmed := _unconfirmed(request, project, validated_schema(edit(project.schema)))):
        return project_page(request, member, "schema/merge.html", name=name, into=into, **unconfirmed)
    change_schema(project, edit)
    if done:
        messages.success(request, done)
    if action.endswith("-value"):
        query = {"name": name, "on": request.POST.get("on", "")}
        return redirect(f"{reverse('schema-attributes', args=[project.slug])}?{urlencode(query)}")
    return redirect("schema", project.slug)
