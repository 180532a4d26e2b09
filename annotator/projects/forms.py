from typing import Any, TypeVar

from django import forms
from django.contrib.auth.forms import SetPasswordForm, UserCreationForm
from django.contrib.auth.models import User

from annotator.projects import schemas
from annotator.projects.models import Project
from ml.errors import InputError
from ml.nn.encoders import BASE_ENCODER
from ml.sampling.strategy_names import DEFAULT_STRATEGY, STRATEGIES

F = TypeVar("F", bound=forms.BaseForm)


def brief_password_help(form: F) -> F:
    """In place of Django's list of rules."""
    for name, field in form.fields.items():
        if name.endswith(("password1", "password2")):
            field.help_text = "At least 8 characters, and not a common one." if name.endswith("1") else ""
    return form


class AccountForm(UserCreationForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].help_text = "Letters, digits and @ . + - _"
        brief_password_help(self)


class ResetForm(SetPasswordForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        brief_password_help(self)


def encoder_field(user: User, current: str = "") -> forms.Field:
    """An encoder's name can be a folder on the server, so only an administrator may type one."""
    if user.is_superuser:
        hint = f"Leave empty for Bio-ELECTRA Mid. Or give a folder or a Hugging Face id, such as {BASE_ENCODER}."
        return forms.CharField(required=False, max_length=500, help_text=hint)
    choices = {current: current, "": "Bio-ELECTRA Mid (default)", BASE_ENCODER: "Bio-ELECTRA Base"}
    return forms.ChoiceField(required=False, choices=choices)


class SchemaFileField(forms.FileField):
    def __init__(self, **kwargs: Any) -> None:
        kwargs.setdefault("label", "Schema file")
        hint = "A JSON file, such as one downloaded from another project, or brat's annotation.conf."
        super().__init__(help_text=hint, **kwargs)

    def clean(self, data: Any, initial: Any = None) -> schemas.SchemaFile | None:
        if not (upload := super().clean(data, initial)):
            return None
        try:
            return schemas.read_schema_file(upload.read(schemas.MAX_FILE_BYTES + 1), upload.name)
        except InputError as error:
            raise forms.ValidationError(str(error)) from None


class NewProjectForm(forms.Form):
    name = forms.CharField(max_length=100, widget=forms.TextInput({"autofocus": True}))
    template = forms.ChoiceField(
        label="What will curators mark?",
        choices=lambda: [(name, f"{name}: {schemas.template(name).description}") for name in schemas.TEMPLATES],
        initial=schemas.TEMPLATES[0],
        widget=forms.RadioSelect,
    )
    schema = SchemaFileField(label="Or use a schema file, in place of a template", required=False)
    unit = forms.TypedChoiceField(
        label="How much will curators label at one time?",
        choices={
            "": "As the template or the file says: whole abstracts for abstract-relations, and otherwise sentences.",
            "sentence": "One sentence. Relations join two mentions in it.",
            "document": "A whole abstract, or a section of a paper. Relations join concepts, even across sentences.",
        },
        initial="",
        empty_value=None,
        required=False,
        widget=forms.RadioSelect,
        help_text="This cannot change once you have imported texts.",
    )
    strategy = forms.ChoiceField(
        label="What do you want most?",
        choices={
            "uncertainty": "A model that can read more papers for us. Curators get the texts that teach it most.",
            "likeliest": "The relations in these papers. Curators get the texts most likely to hold one.",
        },
        initial=DEFAULT_STRATEGY,
        required=False,
        widget=forms.RadioSelect,
        help_text="You get both either way, and can change this later under Settings.",
    )

    def __init__(self, *args: Any, user: User, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["encoder"] = encoder_field(user)

    def clean_strategy(self) -> str:
        return self.cleaned_data["strategy"] or DEFAULT_STRATEGY


class SettingsForm(forms.ModelForm):
    class Meta:
        model = Project
        fields = ["name", "suggestions", "strategy", "batch_size", "encoder"]
        labels = {"suggestions": "Show suggestions to curators"}

    def __init__(self, *args: Any, user: User, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        schema = self.instance.schema
        self.fields["suggestions"].help_text = (
            f"Quicker, but people tend to accept what they are shown. Overlap and held-out {schema.noun}s, "
            "and a fifth of the others, never get suggestions."
        )
        self.fields["strategy"] = forms.ChoiceField(
            label=f"Which {schema.noun}s come next?",
            choices={name: f"{name}: {text.replace('sentence', schema.noun)}" for name, text in STRATEGIES.items()},
            widget=forms.RadioSelect,
        )
        self.fields["batch_size"] = forms.IntegerField(
            label=f"{schema.noun.capitalize()}s between rounds",
            min_value=1 if schema.whole_documents else 5,
            max_value=500,
        )
        self.fields["encoder"] = encoder_field(user, self.instance.encoder)
