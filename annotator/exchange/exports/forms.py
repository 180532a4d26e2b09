from collections.abc import Iterable
from typing import Any

from django import forms

from annotator.corpus.models import Split
from annotator.curation.search.filters import MAX_QUERY
from annotator.exchange.exports.selection import ExportSelection, selection_of
from annotator.exchange.formats import WRITERS
from annotator.projects.models import Member

FORMATS = {
    "jsonl": "Axonote's own, with everything",
    "pubtator": "titles and abstracts, with relations between concepts",
    "pairs": "a CSV row for each labelled pair",
    "pairs-xlsx": "the same, for Excel",
    "masked-tsv": "masked pairs, for training",
    "dataset": "for Hugging Face, with splits and a card",
}


# No member's name has a double space, so this value cannot clash with one.
EVERYONE = "every  curator"
FILTERS = ("split", "label", "type", "text", "mention", "document", "section", "year_from", "year_to")


def _menu(first: dict[str, str], names: Iterable[str]) -> forms.Select:
    return forms.Select(choices=list((first | {name: name for name in names}).items()))


def _words(label: str, placeholder: str, length: int = MAX_QUERY) -> forms.Field:
    widget = forms.TextInput({"placeholder": placeholder})
    return forms.CharField(label=label, required=False, max_length=length, widget=widget)


class ExportForm(forms.Form):
    format = forms.ChoiceField(
        choices={name: f"{name}: {FORMATS[name]}" if name in FORMATS else name for name in WRITERS}, initial="jsonl"
    )
    annotator = forms.CharField(label="Whose work", required=False)
    # Only links set this field. On the page, "Every curator" is a choice of the field above.
    all_annotators = forms.BooleanField(required=False)
    split = forms.MultipleChoiceField(required=False, choices=Split.choices, widget=forms.CheckboxSelectMultiple)
    label = forms.CharField(label="Has the label", required=False)
    type = forms.CharField(label="Has the mention type", required=False)
    mention = _words("Has the mention", "Words, or a concept")
    text = _words("Text", 'Words, or "a phrase"')
    document = _words("Documents", "Ids, with commas between", 5_000)
    section = _words("Section", "Such as Results")
    year_from = forms.IntegerField(label="From the year", required=False, min_value=0, max_value=9999)
    year_to = forms.IntegerField(label="To the year", required=False, min_value=0, max_value=9999)

    def __init__(self, *args: Any, member: Member) -> None:
        super().__init__(*args)
        self.member, schema = member, member.project.schema
        names = member.project.members.order_by("name").values_list("name", flat=True) if member.leads else []
        # These are not ChoiceFields, because `Export` validates the values and gives better messages.
        self.fields["annotator"].widget = _menu({"": "Gold", EVERYONE: "Every curator"}, names)
        self.fields["label"].widget = _menu({"": "Any"}, schema.label_names.values())
        self.fields["type"].widget = _menu({"": "Any"}, schema.type_names.values())

    def choices(self) -> dict[str, Any]:
        """A part of the form, for parts/fields.html."""
        return {"visible_fields": [self["format"], self["annotator"]] if self.member.leads else [self["format"]]}

    def filters(self) -> dict[str, Any]:
        return {"visible_fields": [self[name] for name in FILTERS]}

    def is_filtered(self) -> bool:
        return any(self.data.get(name) for name in FILTERS)

    def selection(self) -> ExportSelection:
        data = self.cleaned_data
        if data["annotator"] == EVERYONE:
            data |= {"annotator": "", "all_annotators": True}
        whole = data["document"]
        # A document's own name may hold a comma.
        names = [whole] if self.member.project.documents.filter(name=whole).exists() else whole.split(",")
        lists = {name: [data[name]] for name in ("label", "type") if data[name]}
        return selection_of(data | lists | {"document": [name.strip() for name in names if name.strip()]})
