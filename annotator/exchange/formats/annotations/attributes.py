"""Other tools' fields that change what a label means: negation, scores, and unknown lists of relations."""

import re
from collections.abc import Mapping

from ml.errors import InputError
from ml.markup import Attributes

_NEGATION = re.compile(r"(?:is.?|has.?)?(?:neg(?:ated|ation|ative|ex)?|denied)")
_NOT_SO = re.compile(r"|false|f|no|n|0|0\.0|none|null|\[\]|affirm\w*|pos(?:itive)?|present|(?:not?|non|un).?neg\w*")
_SO = re.compile(r"true|t|yes|y|1|1\.0|neg\w*|denied|absent")
# The attributes of i2b2, ConText, FactBank and BioNLP that assert or deny a statement.
_STATUS = re.compile(r".*(?:polarity|assert|certain|factual|modality|status|existence).*")
_DENIAL = re.compile(r"neg\w*|absent|denied|refuted|counterfactual|ct-")
_RELATIONS = re.compile(r"_?(?:\w+_)?(?:rels?|relation\w*|links|edges|arcs|triple\w*|pairs|events)")


# Only a model gives a relation one of these.
SCORE_KEYS = ("score", "confidence", "probability")
HOW_TO_TAKE_PREDICTIONS = "To take predictions as suggestions, import the file with the option --suggestions"


def checked_confidence(given: object, where: str) -> float | None:
    """Nothing is rescaled: 1 could be 1% or certainty, and a score of 7 need not be a percentage at all."""
    if given is None or given == "":
        return None
    try:
        number = float(str(given))
    except ValueError:
        number = float("nan")
    if 0 <= number <= 1:
        return number
    advice = ". If it is a percentage, divide it by 100" if 1 < number <= 100 or str(given).endswith("%") else ""
    raise InputError(f"{where}: a confidence is a number from 0 to 1, not {str(given)[:40]!r}{advice}")


def confidence_in(fields: Mapping[str, object], where: str) -> float | None:
    scores = (value for name, value in fields.items() if name.lower() in SCORE_KEYS and value is not None)
    return checked_confidence(next(scores, None), where)


def is_negation(attribute: str) -> bool:
    return bool(_NEGATION.fullmatch(attribute.casefold()))


def negates(attribute: str, value: object = True) -> bool:
    """Whether an attribute of a relation denies it, as "negated: true" and "Polarity: Negative" do."""
    if isinstance(value, Mapping):
        return any_negates(value)
    name, said = attribute.casefold(), str(value).strip().casefold()
    if is_negation(name):
        return not _NOT_SO.fullmatch(said)
    if said in ("negated", "negation") or (name == "polarity" and said == "false"):
        return True
    return bool(_STATUS.fullmatch(name) and _DENIAL.fullmatch(said))


def yes_or_no(attribute: str, value: str | bool) -> bool | None:
    """What a tool means by a value of a yes or no, such as "negation: affirmed". None if that is not clear."""
    said = str(value).strip().casefold()
    if is_negation(attribute):
        return True if _SO.fullmatch(said) else False if _NOT_SO.fullmatch(said) else None
    # Label Studio's check box has one choice, which people name after the attribute.
    if said in ("true", "yes", "y", "1", attribute.casefold()):
        return True
    return False if said in ("false", "no", "n", "0") else None


def as_text(attributes: Attributes) -> dict[str, str]:
    """For a format in which every value is text."""
    return {name: "true" if value is True else str(value) for name, value in attributes.items()}


def any_negates(fields: Mapping[str, object], *labels: str) -> bool:
    """`labels` are the fields that hold the label itself, which may well be "negation"."""
    return any(negates(name, value) for name, value in fields.items() if name.lower() not in labels)


def may_hold_relations(name: str, value: object) -> bool:
    """Whether an unknown field looks like a list of relations. If so, no pair may be assumed to be no-relation."""
    is_structured = isinstance(value, list) and any(isinstance(each, list | dict) for each in value)
    return is_structured and bool(_RELATIONS.fullmatch(name.casefold()))
