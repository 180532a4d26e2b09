"""Guidelines: each save is a new version, and no version ever changes."""

import re

from annotator.projects.models import Guidelines, Member
from annotator.projects.schema_edits import EditConflict
from annotator.projects.schemas import locked_schema
from ml.errors import InputError

MAX_GUIDELINES = 200_000


def save_guidelines(member: Member, text: str, *, based_on: int) -> Guidelines:
    """Keeps any paragraphs that others have appended since version `based_on`. Any other change is an EditConflict."""
    project, text = member.project, _tidy(text)
    with locked_schema(project):
        latest = project.guidelines.latest()
        if latest.version != based_on and text != _tidy(latest.text):
            base = project.guidelines.filter(version=based_on).first()
            if base is None or not _tidy(latest.text).startswith(start := _tidy(base.text) + "\n"):
                raise EditConflict(f"Version {latest.version} was saved while you were editing.")
            appended = _tidy(latest.text).removeprefix(start)
            text = text if text.endswith(appended) else f"{text}\n{appended}"
        return _add_version(member, latest, text)


def append_to_guidelines(member: Member, heading: str, block: str) -> Guidelines:
    """Appends `block` under `heading`, which is added unless it is already the last. A repeated call adds nothing."""
    with locked_schema(member.project):
        latest = member.project.guidelines.latest()
        text = _tidy(latest.text)
        if f"\n\n{block}\n" in text:
            return latest
        if re.findall(r"^#{1,2} .*", text, re.MULTILINE)[-1:] != [heading]:
            block = f"{heading}\n\n{block}"
        return _add_version(member, latest, _tidy(f"{text}\n{block}"))


def _tidy(text: str) -> str:
    # Browsers send CRLF.
    return text.replace("\r\n", "\n").lstrip("\n").rstrip() + "\n"


def check_guidelines(text: str) -> None:
    if len(text) > MAX_GUIDELINES or "\0" in text:
        raise InputError(f"Guidelines are text of at most {MAX_GUIDELINES:,} characters, with no null character.")


def _add_version(member: Member, latest: Guidelines, text: str) -> Guidelines:
    check_guidelines(text)
    if text == _tidy(latest.text):
        return latest
    return member.project.guidelines.create(version=latest.version + 1, text=text, author=member)
