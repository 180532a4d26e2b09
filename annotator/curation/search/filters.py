"""What can be searched for, and by whom."""

import re

import msgspec

from annotator.corpus.models import State
from annotator.curation.search.attribute_filters import AttributeTexts
from annotator.projects.models import Member
from ml.errors import InputError
from ml.text.folding import Folded

MAX_QUERY = 200


class SearchFilters(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """All must hold, and those about work must hold for one and the same annotation. Empty means any."""

    # Words in any order, "a phrase" in quotes, or a document's name.
    text: str = ""
    # Part of a mention's words, or the whole of its concept.
    mention: str = ""
    type: str = ""
    label: str = ""
    # A member's name.
    curator: str = ""
    status: str = ""
    comment: str = ""
    attribute: AttributeTexts = ()

    @property
    def words(self) -> dict[str, str]:
        """The filters that are one piece of text."""
        return {name: getattr(self, name) for name in self.__struct_fields__ if name != "attribute"}


def statuses_for(member: Member) -> dict[str, str]:
    """A sentence's state reveals other people's work, so a curator cannot filter by it."""
    if not member.curates:
        return {State.GOLD: State.GOLD.label}
    own = {"mine": "Labelled by me", "not-mine": "Not labelled by me"}
    flags = {"unsure": "Unsure", "commented": "Commented", "skipped": "Skipped"}
    return (dict(State.choices) if member.leads else {}) | own | flags


def check_filters(member: Member, filters: SearchFilters) -> None:
    for name, value in filters.words.items():
        if len(value) > MAX_QUERY or "\0" in value:
            raise InputError(f"The {name} to search for is text of at most {MAX_QUERY} characters.")
    if filters.status and filters.status not in (statuses := statuses_for(member)):
        raise InputError(f"A {member.role} can filter by these statuses: {', '.join(statuses)}.")
    if filters.curator and not (member.leads or (member.curates and filters.curator == member.name)):
        raise InputError("Only a lead can search another person's work.")
    if filters.comment and not member.curates:
        raise InputError("A viewer sees gold, and not the curators' comments.")


def fold(text: str) -> str:
    return Folded(text).text.strip()


def words_of(query: str) -> list[str]:
    """The query's words, folded. A quoted phrase is one entry."""
    found = (fold(phrase or word) for phrase, word in re.findall(r'["“”„]([^"“”„]+)["“”„]|([^\s"“”„]+)', query))
    return list(dict.fromkeys(filter(None, found)))
