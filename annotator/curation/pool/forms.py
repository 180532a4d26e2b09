from typing import Any

from django import forms

from annotator.curation.pool.filters import MAX_PER_FOCUS, PoolFilters

KEEP_CHOICES = {
    "": "Those with a pair of mentions",
    "distinct": "Only those naming two distinct things",
    "all": "All",
}


class FiltersForm(forms.Form):
    keep = forms.ChoiceField(
        label="Serve",
        widget=forms.RadioSelect,
        required=False,
        choices=KEEP_CHOICES | {"all": "All, even with no mention"},
    )
    focus = forms.BooleanField(label="Only those with a focus term", required=False)
    per_focus = forms.IntegerField(
        label="At most this many for each focus term",
        required=False,
        min_value=1,
        max_value=MAX_PER_FOCUS,
        help_text="A random sample. Those that stay in the pool anyway count towards it. Leave it empty for no limit.",
    )

    def filters(self) -> PoolFilters:
        data = self.cleaned_data
        return PoolFilters(data["keep"] == "all", data["keep"] == "distinct", data["focus"], data["per_focus"])


def initial_filters(filters: PoolFilters) -> dict[str, Any]:
    keep = "all" if filters.keep_all else "distinct" if filters.distinct else ""
    return {"keep": keep, "focus": filters.focus, "per_focus": filters.per_focus}
