from typing import Any

from django import forms

from annotator.curation.schema.label_types import TypePair
from annotator.projects.forms import SchemaFileField
from annotator.projects.schemas import MAX_NAME
from ml.schema import Schema

MAX_DESCRIPTION = 2_000
# No name has a tab in it.
_SEPARATOR = "\t"


class TypeForm(forms.Form):
    seen = forms.CharField(required=False, widget=forms.HiddenInput)
    name = forms.CharField(max_length=MAX_NAME)
    definition = forms.CharField(required=False, max_length=MAX_DESCRIPTION, widget=forms.Textarea({"rows": 3}))
    example = forms.CharField(required=False, max_length=MAX_DESCRIPTION, widget=forms.Textarea({"rows": 2}))


class TypePairsField(forms.Field):
    """A grid of mention types, which `schema/type_pairs.html` draws."""

    widget = forms.MultipleHiddenInput

    def __init__(self, schema: Schema) -> None:
        super().__init__(required=False)
        self.schema = schema

    def prepare_value(self, value: Any) -> list[str]:
        return [each if isinstance(each, str) else _SEPARATOR.join(each) for each in value or ()]

    def to_python(self, value: Any) -> list[TypePair]:
        # A type may have been renamed or merged since the page loaded.
        names = self.schema.type_names
        pairs = [each.partition(_SEPARATOR)[::2] for each in value or ()]
        if not all(head in names and tail in names for head, tail in pairs):
            raise forms.ValidationError("Choose among this project's mention types.")
        return list(dict.fromkeys((names[head], names[tail]) for head, tail in pairs))

    def grid(self, value: list[str]) -> list[tuple[str, list[tuple[str, str, bool]]]]:
        """For each head type, each tail type with its box's value and whether that is ticked."""
        names = self.schema.type_names
        ticked = {tuple(names.get(name, name) for name in each.split(_SEPARATOR)) for each in value}
        named = {name for pair in ticked for name in pair}
        types = [each.name for each in self.schema.mention_types if each.offered or each.name in named]
        return [(head, [(tail, head + _SEPARATOR + tail, (head, tail) in ticked) for tail in types]) for head in types]


class LabelForm(TypeForm):
    target = forms.BooleanField(required=False, help_text="The model is scored on targets, and samples for them.")
    directed = forms.BooleanField(required=False, help_text="Curators say which way each pair runs.")
    as_saved = forms.BooleanField(
        required=False,
        label="Read its existing pairs the way they were saved",
        help_text="That is usually from the earlier mention to the later, which nobody has checked.",
    )


class NewAttributeForm(TypeForm):
    on = forms.ChoiceField(
        label="What does it describe?",
        choices={
            "relation": "A relation, as certainty does",
            "mention": "A mention, as “plural” does",
            "document": "A whole paper, as species does",
        },
        initial="relation",
        widget=forms.RadioSelect,
    )
    values = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 4}),
        help_text="One on each line. Leave this empty for a yes or no. On a relation, a value or a yes or no that is "
        "called “negated” makes the text count against the relation.",
    )

    field_order = ["name", "on", "values"]

    def clean_values(self) -> tuple[str, ...]:
        return tuple(filter(None, map(str.strip, self.cleaned_data["values"].splitlines())))


class UploadForm(forms.Form):
    file = SchemaFileField()
