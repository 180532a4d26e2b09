from typing import Any

from django import forms

from annotator.curation.queue.overlap import working_curators
from annotator.curation.team.calibration import MAX_SIZE
from annotator.projects.models import Project, Role


class RoleForm(forms.Form):
    role = forms.TypedChoiceField(choices=[(role, role) for role in Role.values], coerce=Role, initial=Role.CURATOR)


class ExistingAccountForm(RoleForm):
    name = forms.CharField(label="User name", max_length=150, widget=forms.TextInput({"list": "accounts"}))
    field_order = ["name", "role"]


class OverlapForm(forms.Form):
    percent = forms.FloatField(min_value=0, max_value=100)
    curators = forms.IntegerField(label="Curators for each", min_value=2, max_value=20)

    def __init__(self, *args: Any, project: Project, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["percent"].label = f"Share of {project.noun}s (%)"


class CalibrationForm(forms.Form):
    name = forms.CharField(max_length=100)
    size = forms.IntegerField(min_value=1, max_value=MAX_SIZE)
    participants = forms.TypedMultipleChoiceField(
        label="Who labels it", coerce=int, widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, *args: Any, project: Project, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        people = project.members.filter(removed=False, user__isnull=False).exclude(role=Role.VIEWER).order_by("name")
        self.fields["participants"].choices = list(people.values_list("pk", "name"))  # type: ignore[attr-defined]
        self.fields["size"].label = f"{project.noun.capitalize()}s"
        self.initial = {
            "size": 10 if project.schema.whole_documents else 25,
            "name": f"Calibration {project.calibrations.count() + 1}",
            "participants": list(working_curators(project).values_list("pk", flat=True)),
        }
