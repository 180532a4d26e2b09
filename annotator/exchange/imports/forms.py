from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import msgspec
from django import forms
from django.conf import settings

from annotator.core.option_names import OPTIONS
from annotator.curation.pool.forms import KEEP_CHOICES, FiltersForm, initial_filters
from annotator.exchange.formats import READERS
from annotator.exchange.formats.limits import MAX_ANNOTATOR_NAME, MAX_UPLOAD_BYTES
from annotator.exchange.formats.vocabulary.term_lists import HEADINGS
from annotator.exchange.imports.options import COLUMNS, ImportOptions
from annotator.exchange.imports.previews import ImportPreview
from annotator.exchange.imports.pubmed.fetch import MAX_PAPERS

# Headers are stripped of spaces, so no real header can equal this.
NO_COLUMN = " none"

_COLUMN_LABELS = {
    "obsolete": "Column that marks obsolete terms",
    "part_of": "Column for what it is part of",
    "xrefs": "Column for its ids in other ontologies",
}


def _add_columns(form: forms.Form, roles: Sequence[str], headers: Iterable[str], guessed: Mapping[str, str]) -> None:
    offered = {header: header for header in headers if header}
    for role in roles if offered else ():
        first = {"": f"Guessed: {guessed[role]}" if role in guessed else "None found", NO_COLUMN: "No column"}
        label = _COLUMN_LABELS.get(role, f"Column for the {role}")
        form.fields[f"column_{role}"] = forms.ChoiceField(label=label, required=False, choices=first | offered)
    form.order_fields([f"column_{role}" for role in roles])


def _columns_in(data: Mapping[str, Any], roles: Iterable[str]) -> dict[str, str]:
    chosen = {role: header for role in roles if (header := data.get(f"column_{role}"))}
    return {role: "" if header == NO_COLUMN else header for role, header in chosen.items()}


def initial_of(options: ImportOptions) -> dict[str, Any]:
    """What a form shows for options that were chosen earlier."""
    columns = {f"column_{role}": header or NO_COLUMN for role, header in options.columns.items()}
    return msgspec.structs.asdict(options) | columns | initial_filters(options.filters())


class FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    widget = FilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        clean_one = super().clean
        return [clean_one(each, initial) for each in data or [None]]


class UploadForm(forms.Form):
    uploads = FilesField(
        label="Files",
        allow_empty_file=True,
        help_text=f"Papers, tables or annotations: up to {settings.DATA_UPLOAD_MAX_NUMBER_FILES:,} files and "
        f"{MAX_UPLOAD_BYTES >> 20:,} MB. Pack a folder as zip or tar.gz.",
    )


class SplitAndFiltersForm(FiltersForm):
    """Which unlabelled sentences join the pool, and in which split."""

    split = forms.ChoiceField(
        label=OPTIONS["--split"].label,
        required=False,
        choices={
            "": "Let Axonote divide the documents",
            "train": "Training",
            "validation": "Validation",
            "test": "Test",
        },
        help_text="Choose one to keep a corpus's official split.",
    )
    keep = forms.ChoiceField(
        label=OPTIONS["--keep-all"].label,
        required=False,
        choices=KEEP_CHOICES,
        help_text="If you change none of these three, the filters in Settings apply. The whole text is stored anyway.",
    )

    def options(self) -> ImportOptions:
        data = self.cleaned_data
        columns = _columns_in(data, COLUMNS)
        chosen = msgspec.structs.asdict(self.filters()) | {"columns": columns}
        optional = {name: data.get(name) or None for name in ("format", "split", "suggestions")}
        return msgspec.convert(data | chosen | optional, ImportOptions)


class OptionsForm(SplitAndFiltersForm):
    annotator = forms.CharField(
        label=OPTIONS["--annotator"].label,
        required=False,
        max_length=MAX_ANNOTATOR_NAME,
        help_text="A member's name, or a new one. Leave it empty if a program, such as PubTator, marked the files.",
    )
    override_annotators = forms.BooleanField(label=OPTIONS["--override-annotators"].label, required=False)
    suggestions = forms.CharField(
        label=OPTIONS["--suggestions"].label,
        required=False,
        help_text="For a tool's predictions, which are never gold. Give a name of your choice, such as pubtator.",
    )
    extend_schema = forms.BooleanField(label=OPTIONS["--extend-schema"].label, required=False)
    exhaustive = forms.BooleanField(label=OPTIONS["--exhaustive"].label, required=False)
    as_pool = forms.BooleanField(label=OPTIONS["--as-pool"].label, required=False)
    format = forms.ChoiceField(
        required=False, choices={"": "Recognise from the content"} | {name: name for name in READERS}
    )

    field_order = ["annotator", "override_annotators", "suggestions", "split"]

    def __init__(self, data: Any, options: ImportOptions, preview: ImportPreview) -> None:
        super().__init__(data, initial=initial_of(options))
        _add_columns(self, COLUMNS, (*preview.headers, *options.columns.values()), preview.guessed)
        if preview.read and not (preview.named or options.override_annotators or "override_annotators" in self.data):
            del self.fields["override_annotators"]


class PubMedForm(SplitAndFiltersForm):
    query = forms.CharField(
        label="A query, or a list of PMIDs or PMCIDs",
        widget=forms.Textarea({"rows": 3}),
        help_text="As you would type it in PubMed. A PMID brings the abstract, and a PMCID the open full text.",
    )
    limit = forms.IntegerField(label="At most this many papers", initial=1000, min_value=1, max_value=MAX_PAPERS)

    field_order = ["query", "limit", "split"]


class VocabularyForm(forms.Form):
    file = forms.FileField(
        label="Term list", help_text="One term a line, a table with term and concept columns, or OBO."
    )
    focus = forms.BooleanField(label=OPTIONS["--focus"].label, required=False)


class TermOptionsForm(forms.Form):
    focus = forms.BooleanField(label=OPTIONS["--focus"].label, required=False)

    def __init__(self, data: Any, options: ImportOptions, headers: Sequence[str], guessed: Mapping[str, str]) -> None:
        super().__init__(data, initial=initial_of(options))
        _add_columns(self, list(HEADINGS), headers, guessed)

    def options(self) -> ImportOptions:
        return ImportOptions(focus=self.cleaned_data["focus"], columns=_columns_in(self.cleaned_data, HEADINGS))
