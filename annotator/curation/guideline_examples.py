"""Settled sentences as examples in the guidelines."""

import re

from annotator.corpus.models import Sentence, Split
from annotator.curation.display import display_markup
from annotator.projects.guidelines import append_to_guidelines
from annotator.projects.models import Guidelines, Member
from ml.errors import InputError
from ml.markup import Markup
from ml.schema import NO_RELATION

HEADING = "## Settled examples"


def example_obstacle(sentence: Sentence) -> str:
    """Why the sentence cannot go in the guidelines; empty if it can."""
    if sentence.split != Split.TEST:
        return ""
    return f"A test {sentence.project.noun} cannot be an example, because it is held out to score the model."


def append_example(member: Member, sentence: Sentence, markup: Markup, note: str = "") -> Guidelines:
    """A new version that ends with this sentence, its related pairs and the note. None of them is read as Markdown."""
    if obstacle := example_obstacle(sentence):
        raise InputError(obstacle)
    shown = display_markup(sentence.text, markup, member.project.schema)
    points = [
        f"- {_plain(line.head)} **{_plain(line.label)}**{' →' * line.directed} {_plain(line.tail)}".rstrip()
        + "".join(f" ({_plain(words)})" for words in line.attributes)
        for line in shown.lines
    ]
    if shown.unrelated:
        points.append(f"- {'The other pairs' if points else 'Every pair'} judged: **{NO_RELATION}**")
    blocks = [f"> {_plain(sentence.text)}", "\n".join(points), _plain(note)]
    return append_to_guidelines(member, HEADING, "\n\n".join(filter(None, blocks)))


def _plain(text: str) -> str:
    """On one line, with what Markdown would act on escaped."""
    escaped = re.sub(r"[\\`*_\[\]<>&|~#]|^[-+=]", r"\\\g<0>", " ".join(text.split()))
    return re.sub(r"^(\d+)([.)])", r"\1\\\2", escaped)
