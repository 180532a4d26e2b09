"""What each interface calls an import option.

A message is stored once, with a job or an import, and is later read on a page, through the API or in a terminal. So it
names an option as the command does ("the option --keep-all"), and pages and the API substitute their own name.
"""

import re
from typing import NamedTuple

from django import template

register = template.Library()


class OptionNames(NamedTuple):
    # The label of the form's field.
    label: str
    api: str
    # What to choose in that field, if it is a menu.
    choice: str = ""


OPTIONS = {
    "--annotator": OptionNames("Whose work are the annotations?", "annotator"),
    "--override-annotators": OptionNames("Use this name even where the files name someone else", "override_annotators"),
    "--extend-schema": OptionNames(
        "Add the files' attributes, labels and mention types to the schema", "extend_schema"
    ),
    "--exhaustive": OptionNames("The files list every relation: the rest are no-relation", "exhaustive"),
    "--as-pool": OptionNames("Take only the mentions, as marks for curators to start from", "as_pool"),
    "--suggestions": OptionNames("Or keep them as suggestions from this source", "suggestions"),
    "--split": OptionNames("Split", "split"),
    "--keep-all": OptionNames("Unlabelled texts to keep", "keep_all", "All"),
    "--format text": OptionNames("Format", "format=text", "text"),
    "--column text=NAME": OptionNames("Column for the text", "column=text=NAME"),
    "--focus": OptionNames("These are focus terms", "focus"),
}
_OPTION = re.compile(rf"(?<=\bthe option )(?:{'|'.join(OPTIONS)})(?![\w-])")


@register.filter
def for_page(message: object) -> str:
    def label(match: re.Match[str]) -> str:
        names = OPTIONS[match[0]]
        return f"“{names.label}: {names.choice}”" if names.choice else f"“{names.label}”"

    return _OPTION.sub(label, str(message))


def for_api(message: str) -> str:
    return _OPTION.sub(lambda match: f"`{OPTIONS[match[0]].api}`", message)
