from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.http import QueryDict

from annotator.exchange.formats import READERS
from annotator.exchange.imports.forms import FilesInput
from annotator.projects.forms import encoder_field
from annotator.projects.models import Project
from ml.errors import InputError
from models_app.causal.runs import RunOptions
from models_app.causal.training_gold import has_causal_schema


def number_in(data: QueryDict, name: str) -> int:
    try:
        return int(data.get(name, ""))
    except ValueError:
        raise InputError(f"Give a whole number as the {name}.") from None


class RunForm(forms.Form):
    uploads = forms.Field(
        label="Files",
        required=False,
        widget=FilesInput,
        help_text="Abstracts or papers in any import format. They are read, and not imported.",
    )
    disease = forms.CharField(
        required=False,
        help_text="Causes are sought in the sentences that name it, and its factors are listed. "
        "Leave it empty to search every sentence.",
    )
    aliases = forms.CharField(
        label="Its other names", required=False, widget=forms.Textarea({"rows": 2}), help_text="One a line."
    )
    vocabulary = forms.BooleanField(label="Merge names by the project's vocabulary", required=False, initial=True)
    format = forms.ChoiceField(required=False, choices={"": "Recognise it"} | {name: name for name in READERS})
    text_column = forms.CharField(
        label="Column for the text",
        required=False,
        help_text="In a table, its heading. Only if it is not found by itself.",
    )

    def options(self) -> RunOptions:
        data = self.cleaned_data
        return RunOptions(
            data["disease"], data["aliases"].splitlines(), data["vocabulary"], data["format"], data["text_column"]
        )


class TrainingForm(forms.Form):
    projects = forms.MultipleChoiceField(
        label="Also learn from the gold of",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Cause-effect and disease-factors projects. Their validation and test sentences never train.",
    )
    data_folder = forms.CharField(
        label="A folder on the server that holds the corpora",
        required=False,
        help_text="Leave it empty to download them, under the licences below.",
    )

    def __init__(self, *args: Any, user: User, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        choices = [(each.slug, each.name) for each in Project.objects.order_by("name") if has_causal_schema(each)]
        self.fields["projects"].choices = choices  # type: ignore[attr-defined]
        if not choices:
            del self.fields["projects"]
        self.fields["encoder"] = encoder_field(user)
