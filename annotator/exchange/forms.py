from typing import Any

from django import forms

from annotator.exchange.formats import READERS, WRITERS
from annotator.exchange.limits import MAX_ANNOTATOR_NAME


class FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    widget = FilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        clean_one = super().clean
        return [clean_one(each, initial) for each in data or [None]]


class ImportForm(forms.Form):
    uploads = FilesField(label="Files", allow_empty_file=True, help_text="Plain text, JSONL or SPARC XML.")
    annotator = forms.CharField(
        label="Whose work are the labels?",
        required=False,
        max_length=MAX_ANNOTATOR_NAME,
        help_text="A member's name, or a new one. It does not matter for files with no labels.",
    )
    format = forms.ChoiceField(
        required=False, choices={"": "Recognise from the content"} | {name: name for name in READERS}
    )
    keep_all = forms.BooleanField(label="Keep sentences with fewer than two mentions", required=False)
    extend_schema = forms.BooleanField(label="Add the files' labels and mention types to the schema", required=False)


class VocabularyForm(forms.Form):
    file = forms.FileField(label="Term list", help_text="One term a line, or a table with term and concept columns.")
    focus = forms.BooleanField(label="These are focus terms", required=False)


class ExportForm(forms.Form):
    format = forms.ChoiceField(choices={name: name for name in WRITERS})
    all_annotators = forms.BooleanField(label="Every curator's annotations, in place of gold", required=False)
