"""The gold and the disputes among the values that people gave a document's attributes."""

from collections.abc import Iterable
from typing import NamedTuple

from ml.markup import Attributes
from ml.schema import Attribute, Schema


class SavedAttributes(NamedTuple):
    """All of a curator's values at one time. A verdict has only those that it decides, with False for unset."""

    attributes: Attributes
    id: int
    member_id: int
    is_verdict: bool
    blind: bool


class DocumentOutcome(NamedTuple):
    gold: Attributes
    disputed: tuple[str, ...]
    # The attributes on which a lead's verdict stands.
    decided: tuple[str, ...]
    # Each curator's present values.
    by_member: dict[int, Attributes]
    # The id of what was saved last, by which a lead's verdict is known to be up to date.
    revision: int


def answer(attribute: Attribute, given: Attributes) -> str | bool | None:
    """None for no opinion. Curators see only some sentences of a paper, so one may never have come to the answer.

    Someone who has set another of its attributes has been through them, and a yes or no that they left means no.
    """
    if attribute.name in given:
        return given[attribute.name]
    return False if given and not attribute.values and not attribute.retired else None


def document_outcome(saved: Iterable[SavedAttributes], schema: Schema) -> DocumentOutcome:
    """An attribute is gold if all who set it agree. A verdict stands until a curator gives a new, different value."""
    by_member: dict[int, Attributes] = {}
    verdicts: dict[str, tuple[str | bool, dict[int, Attributes]]] = {}
    revision = 0
    for each in saved:
        revision = each.id
        if each.is_verdict:
            verdicts |= {name: (value, dict(by_member)) for name, value in each.attributes.items()}
        else:
            by_member[each.member_id] = each.attributes
    gold, disputed, decided = {}, [], []
    for attribute in schema.attributes_on("document"):
        answers = {member: answer(attribute, given) for member, given in by_member.items()}
        values = set(answers.values())
        if attribute.name in verdicts:
            verdict, before = verdicts[attribute.name]
            changed = (now for member, now in answers.items() if now != answer(attribute, before.get(member, {})))
            values = {verdict, *changed}
        stated = [value for value in values if value is not None]
        if len(stated) > 1:
            disputed.append(attribute.name)
        elif stated:
            gold[attribute.name] = stated[0]
            decided += [attribute.name] * (attribute.name in verdicts)
    gold = {name: value for name, value in gold.items() if value}
    return DocumentOutcome(gold, tuple(disputed), tuple(decided), by_member, revision)
