from django import forms

from annotator.projects.schemas import MAX_NAME

MAX_DESCRIPTION = 2_000


class TypeForm(forms.Form):
    seen = forms.CharField(required=False, widget=forms.HiddenInput)
    name = forms.CharField(max_length=MAX_NAME)
    definition = forms.CharField(required=False, max_length=MAX_DESCRIPTION, widget=forms.Textarea({"rows": 3}))
    example = forms.CharField(required=False, max_length=MAX_DESCRIPTION, widget=forms.Textarea({"rows": 2}))


class LabelForm(TypeForm):
    target = forms.BooleanField(required=False, help_text="The model is scored on targets, and samples for them.")
    directed = forms.BooleanField(required=False, help_text="Curators say which way each pair runs.")
    as_saved = forms.BooleanField(
        required=False,
        label="Read its existing pairs the way they were saved",
        help_text="That is usually from the earlier mention to the later, which nobody has checked.",
    )
