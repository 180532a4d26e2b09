from typing import Any

import msgspec
from django import forms
from django.conf import settings

from annotator.exchange.formats import READERS
from annotator.exchange.limits import MAX_ANNOTATOR_NAME, MAX_UPLOAD_BYTES
from annotator.exchange.options import COLUMNS, MAX_PER_FOCUS, Options
from annotator.exchange.previewing import Preview
from annotator.exchange.pubmed import MAX_PAPERS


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


class RecipeForm(forms.Form):
    """Which unlabelled sentences join the pool."""

    keep = forms.ChoiceField(
        label="Unlabelled sentences to keep",
        required=False,
        choices={"": "Those with two mentions", "distinct": "Only those naming two distinct things", "all": "All"},
    )
    focus = forms.BooleanField(label="Only those with a focus term", required=False)
    per_focus = forms.IntegerField(
        label="At most this many for each focus term",
        required=False,
        min_value=1,
        max_value=MAX_PER_FOCUS,
        help_text="A random sample. Sentences that the project has already count towards it.",
    )

    def options(self) -> Options:
        data = self.cleaned_data
        columns = {role: header for role in COLUMNS if (header := data.get(f"column_{role}"))}
        chosen = {"keep_all": data["keep"] == "all", "distinct": data["keep"] == "distinct", "columns": columns}
        return msgspec.convert(data | chosen | {"format": data.get("format") or None}, Options)


class OptionsForm(RecipeForm):
    annotator = forms.CharField(
        label="Whose work are the annotations?",
        required=False,
        max_length=MAX_ANNOTATOR_NAME,
        help_text="A member's name, or a new one. Leave it empty if a program, such as PubTator, marked the files.",
    )
    extend_schema = forms.BooleanField(label="Add the files' labels and mention types to the schema", required=False)
    exhaustive = forms.BooleanField(label="The files list every relation: the rest are no-relation", required=False)
    as_pool = forms.BooleanField(label="Take only the mentions, as marks for curators to start from", required=False)
    format = forms.ChoiceField(
        required=False, choices={"": "Recognise from the content"} | {name: name for name in READERS}
    )

    def __init__(self, data: Any, options: Options, preview: Preview) -> None:
        keep = "all" if options.keep_all else "distinct" if options.distinct else ""
        columns = {f"column_{role}": header for role, header in options.columns.items()}
        super().__init__(data, initial=msgspec.structs.asdict(options) | columns | {"keep": keep})
        headers = {header: header for header in (*preview.headers, *options.columns.values()) if header}
        for role in COLUMNS if headers else ():
            guess = f"Guessed: {preview.guessed[role]}" if role in preview.guessed else "None found"
            self.fields[f"column_{role}"] = forms.ChoiceField(
                label=f"Column for the {role}", required=False, choices={"": guess} | headers
            )
        self.order_fields([f"column_{role}" for role in COLUMNS])


class PubMedForm(RecipeForm):
    query = forms.CharField(
        label="A query, or a list of PMIDs or PMCIDs",
        widget=forms.Textarea({"rows": 3}),
        help_text="As you would type it in PubMed. A PMID brings the abstract, and a PMCID the open full text.",
    )
    limit = forms.IntegerField(label="At most this many papers", initial=1000, min_value=1, max_value=MAX_PAPERS)

    field_order = ["query", "limit"]


class VocabularyForm(forms.Form):
    file = forms.FileField(
        label="Term list", help_text="One term a line, a table with term and concept columns, or OBO."
    )
    focus = forms.BooleanField(label="These are focus terms", required=False)
