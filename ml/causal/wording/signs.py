"""Whether a sentence says that its cause raises or lowers its effect.

The sign is a product: that of the wording between the two, and that of what is said of each. "Loss of A reduces B" has
two reversals, so A increases B. A phrase's own words are part of its name and never count, so "loss of A", taken as
one phrase, decreases B. Negation is left to certainty.py: a denial has the sign that it denies.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from ml.causal.findings import Sign, product_of
from ml.causal.wording import cues
from ml.causal.wording.delexicalisation import delexicalise
from ml.causal.wording.sign_cues import AGENTS, BAD, CHANGES, GOOD, INTERVENTIONS, LINKS, REWORDINGS, VERBS, Change
from ml.markup import Span

_CONJUNCTIONS = cues.words(", and or but nor plus")
_CLAUSE_STARTS = cues.words("; : . that which who whereas while although though when if whether thereby thus")
# After one of these comes where, when or how it happens: "lowers O in patients with B".
_SETTINGS = cues.words("in among during after following by via through with without despite than at under")
_MEANS = ("by", "via", "through")
_MEASURES = cues.words("""
    activity amount amounts concentration concentrations content dose expression function gene intake level levels
    missense mrna protein receptor receptors risk signaling signalling use
""")
# How many words before a phrase can describe it: "a significantly lower relative risk of developing B".
_MAX_PREFIX_WORDS = 9
_MOLECULE = re.compile(r"[A-Z]{3}|[A-Za-z]\d|\b(?:gene|receptor|enzyme|protein|channel|pathway|\w+ase)s?$")
_EFFECT_NOUN = re.compile(r"(?:effects?|impacts?|influences?|roles?)\b")
_PREDICATE = re.compile(
    r"(?:(?:and |or |, )+O )*(?:\w+ ){0,2}?(?:V )?(?:(?:is|are|was|were|be|been|has|have|\w+ly|V|P|F) )*(\w+)"
)
_RISK = r"(?:risk|odds|incidence|rate|prevalence|likelihood)s?\b"
_LOWER = r"(?:lower(?:ed)?|reduced|decreased|diminished)"
_STATED_CHANGE = re.compile(
    r"(?:(?:an?|significant(?:ly)?|marked(?:ly)?|substantial(?:ly)?|modest|greater|large|small|[\d.]+%) )*"
    rf"(?:(?:{_LOWER}|(?:reduction|decrease)s? (?:in|of)(?: the)?) {_RISK} (?:of|for) (?:developing )?"
    rf"|{_LOWER} (?=\w.* {_RISK}$)(?!limb|extremit|back|urinary|respiratory)|fewer |(?:reduction|decrease)s? in "
    r"|protect\w+ (?:effects? )?(?:against|from) |prevention of "
    r"|(?:prevented|lowered|inhibited|suppressed|attenuated|alleviated|relieved|ameliorated|abolished) )"
    r"(?:the )?(?=\w)",
    re.IGNORECASE,
)
_VERB_OR_ADJECTIVE = re.compile(
    r"(?:\w+ly )?(?:reduced|decreased|diminished|delayed|increased|elevated|enhanced) (?:the )?(?=\w)"
)
_BEFORE_A_NOUN = {
    *cues.DETERMINERS,
    *cues.PREPOSITIONS,
    *cues.HAVE,
    *cues.OTHER_VERBS,
    *VERBS,
    *_CONJUNCTIONS,
    "to",
    "that",
    "as",
}


def without_change(text: str, phrase: Span) -> Span:
    """Drops a leading word of change: "lower risk of stroke" becomes "stroke". `sign_of` then reads those words."""
    change = _STATED_CHANGE.match(text, *phrase)
    if not change and (verb := _VERB_OR_ADJECTIVE.match(text, *phrase)):
        # A verb in "statins reduced mortality", and part of the name in "led to reduced mobility".
        previous = text[: phrase[0]].lower().split()[-1:]
        change = verb if previous and previous[0][-1].isalnum() and previous[0] not in _BEFORE_A_NOUN else None
    return (change.end(), phrase[1]) if change else phrase


def sign_of(text: str, cause: Span, effect: Span, others: Sequence[Span] = (), *, of_disease: bool = False) -> Sign:
    """`others` are the sentence's other phrases. With `of_disease`, the effect is known to be a disease."""
    delexicalised = delexicalise(text, min(cause, effect), max(cause, effect), others, with_verbs=True)
    delexicalised = _with_disabling_read(delexicalised, "A" if cause <= effect else "B", text[slice(*cause)])
    for pattern, replacement in REWORDINGS:
        reworded = pattern.sub(replacement, delexicalised).replace("  ", " ")
        # A pattern's "any word" must not swallow an end of the pair.
        delexicalised = reworded if "A" in reworded and "B" in reworded else delexicalised
    before, between, after = (part.split() for part in re.split("[AB]", delexicalised))
    if cause <= effect and _is_parallel_item(between, text[slice(*effect)]):
        return Sign.UNKNOWN
    found = (_cause_first if cause <= effect else _effect_first)(before, between, after)
    if found is None:
        return Sign.UNKNOWN
    of_cause, of_effect = found
    return product_of(
        [
            _combined_sign(of_cause, _sign_of_improving(text[slice(*cause)])),
            _combined_sign(of_effect, Sign.DECREASES if of_disease else _sign_of_improving(text[slice(*effect)])),
        ]
    )


def _with_disabling_read(delexicalised: str, placeholder: str, cause: str) -> str:
    """Disabling a gene removes it, but a disabling illness is a severe one. For other names the sign is unknown."""
    meaning = "" if BAD.search(cause) else "loss of " if _MOLECULE.search(cause) else "alteration of "
    return re.sub(rf"(?:F )?disabling (?:the )?(?={placeholder})", meaning, delexicalised)


def _is_parallel_item(between: list[str], effect: str) -> bool:
    """In "A caused O, decreased O and impaired growth", "decreased" may or may not apply to "impaired growth"."""
    head = _last_verb(between)
    is_listed = head is not None and between[head] in cues.ADJECTIVAL and between[-1] in _CONJUNCTIONS
    return is_listed and effect.lower().partition(" ")[0] in cues.ADJECTIVAL


# The changes that apply to the cause, and those that apply to the effect, the outermost first.
Changes = tuple[list[Change], list[Change]]


def _cause_first(before: list[str], between: list[str], after: list[str]) -> Changes | None:
    """The changes to the cause and to the effect, if A is the cause. None if the wording gives no sign."""
    own, between = _suffix(between)
    of_effect, after = _suffix(after)
    hyphenated = between[:1] == ["-"] and "V" not in between[2:]
    # In "inhibition of A-induced B", what is inhibited is B.
    prefix = [] if hyphenated else _prefix(before, takes_verb="V" in between)
    head = _last_verb(between)
    # "Treatment of A" lowers A only if A is something bad. It is also written for "treatment with A".
    prefix = ["improvement" if word == "relief" else word for word in prefix]
    if head is None and _is_framed(between) and (frame := _frame_changes(before, between)):
        return own, frame + _changes(_last_conjunct(between[_last_index(between, "V") + 1 :]) or []) + of_effect
    if head is None:
        described = _object_words(between[_last_index(between, "V") + 1 :])
        changes = _changes(described or []) + (_predicate(after) if "V" not in between else [])
        changes += of_effect
        return (_changes(prefix) + own, changes) if described is not None and changes else None
    verb, rest = _verb_changes(between, head), between[head + 1 :]
    if means := [at for at, word in enumerate(rest[:-1]) if word in _MEANS and _changes(rest[at + 1 :])]:
        # "A lowers O through inhibition of B".
        verb, rest = [], rest[means[-1] + 1 :]
    elif between[head - 1 : head] == ["P"] and "by" in rest:
        # "A is caused by B" says nothing of what A does.
        return None
    elif any(word in _CONJUNCTIONS and following == "V" for word, following in pairwise(rest)):
        # In "A lowers O and shows B", B belongs to a later verb, which has no sign.
        return None
    described = _object_words(rest)
    if described is None:
        return None
    changes = _earlier_verb_changes(between, head) + verb + _changes(described) + of_effect
    return (_changes(prefix) + own, changes) if changes or _changes(prefix) + own else None


def _effect_first(before: list[str], between: list[str], after: list[str]) -> Changes | None:
    """The changes to the cause and to the effect, if B is the cause. None if the wording gives no sign."""
    own, between = _suffix(between)
    of_cause, after = _suffix(after)
    head = _last_verb(between)
    prefix = _prefix(before, takes_verb=head is None)
    if head is None:
        if (
            _is_framed(between)
            and {"linked", "cause", "causes"} & set(before)
            and (frame := _frame_changes(before, between))
        ):
            return of_cause, frame + own
        if "V" in after[:3] and _changes(after[:6]):
            # "A, which B prevents".
            return (of_cause, _predicate(after) + own) if {"which", "that"} & set(between) else None
        described = _last_conjunct(between[_last_index(between, "V") + 1 :])
        changes = _changes(prefix) + own + _changes(described or [])
        return (of_cause, changes) if described is not None and changes else None
    if "V" not in between:
        prefix = [word for word in prefix if word not in INTERVENTIONS or between[head] == "linked"]
    verb, described = _verb_changes(between, head), _last_conjunct(between[head + 1 :])
    if between[head] == "owing" and {"O", *cues.DETERMINERS}.isdisjoint(between[:head]):
        # "A fell because of B".
        verb += _changes(between[:head])
    elif "F" in between[: max(head - 1, 0)] and _CONJUNCTIONS.isdisjoint(between):
        # In "A reversed the amnesia induced by B", B does nothing to A.
        return None
    elif between[head] == "yields" and "V" not in between[:head]:
        verb = []
    elif between[head - 1 : head] == ["F"] and between[head + 1 : head + 2] in ([], ["the"]) and "-" not in between:
        # "A lowers B" says nothing of what B does.
        return None
    if described is None:
        return None
    of_cause, changes = _changes(described) + of_cause, verb + _changes(prefix) + own
    return (of_cause, changes) if of_cause or changes else None


def _changes(words: Sequence[str]) -> list[Change]:
    changes: list[Change] = []
    for at, word in enumerate(words):
        # Words side by side say one thing: "preventive and protective", "selective inhibitor blockade".
        repeated = at and CHANGES.get(words[at - 1]) == CHANGES.get(word) and words[at - 1] not in VERBS
        if word in CHANGES and not repeated:
            changes.append(CHANGES[word])
    return changes


def _last_index(words: Sequence[str], *wanted: str) -> int:
    return max((at for at, word in enumerate(words) if word in wanted), default=-1)


def _last_verb(words: Sequence[str]) -> int | None:
    """The index of the verb that governs B, which is the last: "A raises O and lowers B"."""
    return next((at for at in reversed(range(len(words))) if _is_verb(words, at)), None)


def _is_verb(words: Sequence[str], at: int) -> bool:
    word = words[at]
    if word in LINKS:
        return True
    if word not in VERBS:
        return False
    earlier = [each for each in words[:at] if not each.endswith("ly") and each not in cues.ADVERBS]
    previous, following = "".join(earlier[-1:]), "".join(words[at + 1 : at + 2])
    if previous in ("F", "P"):
        # Straight after another verb it describes a noun: "reversed impaired B".
        return not (earlier[-2:-1] and (earlier[-2] in LINKS or earlier[-2] in VERBS))
    if CHANGES[word] == Change.UP and word.startswith(("cause", "trigger")) and following == "of":
        return True
    if following in ("of", "in") and VERBS[word] != "ed":
        return False
    if VERBS[word] == "ing":
        return previous not in cues.DETERMINERS
    return (
        previous in ("", "V", "to", "-", *_CONJUNCTIONS)
        or previous in cues.MODALS | cues.BE
        or (VERBS[word] == "s" and bool(at))
    )


def _verb_changes(words: Sequence[str], at: int) -> list[Change]:
    word = words[at]
    if {"inverse", "inversely", "negative", "negatively"} & {*words[max(at - 3, 0) : at]} and word == "linked":
        return [Change.DOWN]
    return [] if word == "linked" else [CHANGES.get(word, Change.UP)]


def _earlier_verb_changes(between: list[str], head: int) -> list[Change]:
    """What an earlier verb adds, where the last one's subject is not the cause: "A prevents O from causing B"."""
    earlier = _last_verb(between[:head])
    if earlier is None or all(change == Change.UP for change in _verb_changes(between, earlier)):
        return []
    gap = [word for word in between[earlier + 1 : head] if word not in ("F", "P")]
    if "from" in gap or "ability" in gap:
        return _verb_changes(between, earlier)
    is_own = {"and", "but", "thereby", "thus", "to", "while", *_MEANS} & set(gap)
    return [] if is_own or gap[-1:] in ([], [","], ["or"]) else [Change.UNSTATED]


def _object_words(words: list[str]) -> list[str] | None:
    """The words after a verb that describe the effect. None if the verb's object is something else."""
    described = _last_conjunct(words)
    for at, word in enumerate(described or []):
        previous = described[at - 1] if described and at else ""
        belongs = not at or previous in CHANGES or previous in ("role", "factor", "at") or previous.endswith("ly")
        if word in _SETTINGS and not belongs:
            return None
    return described


def _last_conjunct(words: list[str]) -> list[str] | None:
    """In a list, the words that apply to its last item. None if that is ambiguous."""
    if _CLAUSE_STARTS & set(words) or "V" in words:
        start = _last_index(words, "V", *_CLAUSE_STARTS)
        return None if _changes(words) or ";" in words else words[start + 1 :]
    conjunction = _last_index(words, *_CONJUNCTIONS)
    last = words[conjunction + 1 :]
    if conjunction < 0 or _changes(last):
        return last
    # "A lower risk of O and B" covers B, and "O loss and B" does not.
    shared = words[: min(at for at, word in enumerate(words) if word in _CONJUNCTIONS or word == "O")]
    if (reach := _last_index(shared, "of", "in", "for", "against", "from")) >= 0:
        return shared[: reach + 1] + last if _changes(shared[:reach]) else last
    # "Reduced appetite and B" may be read either way.
    return last if set(_changes(shared)) <= {Change.UP} else None


def _prefix(before: list[str], *, takes_verb: bool) -> list[str]:
    """The words before the first phrase that describe it. With `takes_verb`, "blocking A" is such a description."""
    start = _last_index(before, "V", *_CLAUSE_STARTS, *LINKS)
    words = before[start + 1 :]
    if start >= 0 and before[start] == "V":
        # The verb has another subject, so it is skipped: "O lowers A, which causes B".
        words = words[next((at + 1 for at, word in enumerate(words) if word in VERBS), 0) :]
    words = words[_last_index(words, ",", "but") + 1 :][-_MAX_PREFIX_WORDS:]
    if (conjunction := _last_index(words, "and", "or")) >= 0:
        words = _last_conjunct(words) or words[conjunction + 1 :]
    for at in reversed(range(len(words))):
        word = words[at]
        is_action = word in VERBS and (VERBS[word] == "ing" or words[at - 1 : at] in (["to"], ["F"]))
        # "Counteracts" is a verb, and "increases in" a noun.
        is_action |= VERBS.get(word) == "s" and at > 0 and words[at + 1 : at + 2] not in (["in"], ["of"])
        if is_action and word not in cues.ADJECTIVAL:
            return words[at if takes_verb else at + 1 :]
        # "Reduction in A" describes A, but in "inhibitors in A" it is only the setting.
        previous = "".join(words[at - 1 : at])
        if word == "O" or (word in _SETTINGS and (previous not in CHANGES or previous in AGENTS)):
            return words[at + 1 :]
        if _EFFECT_NOUN.match(word):
            return words[at + 1 :]
    return words


def _suffix(words: list[str]) -> tuple[list[Change], list[str]]:
    """The changes that the words just after a phrase name, as in "A deficiency", and the words that are left."""
    for ending in (["-", "F", "lowering"], ["-", "free"]):
        if words[: len(ending)] == ending:
            return [Change.DOWN], words[len(ending) :]
    start = next((at for at, word in enumerate(words) if word not in _MEASURES and word != "-"), len(words))
    word, following = "".join(words[start : start + 1]), "".join(words[start + 1 : start + 2])
    is_noun = word not in VERBS or word in (
        "damage",
        "decline",
        "decrease",
        "increase",
        "changes",
        "silencing",
        "healing",
    )
    is_comparison = word.endswith("ly") or word in cues.words("more less low lower high higher better worse")
    if word not in CHANGES or not is_noun or is_comparison or (word in VERBS and (not following or following == "the")):
        return [], words
    return [CHANGES[word]], words[start + 1 :]


def _predicate(after: list[str]) -> list[Change]:
    """What is said of the second phrase after it: "With A, B fell"."""
    found = _PREDICATE.match(" ".join(after))
    stated = _changes([found[1]]) if found else []
    return stated or (_changes(after[:2]) if after[:2] and after[1:2] and after[1] in VERBS else [])


def _is_framed(between: list[str]) -> bool:
    """Whether the wording that joins the pair stands before both: "the side effects of A include B"."""
    verb = between[_last_index(between, "V") + 1 :]
    return "V" not in between or not {"include", "includes", "included", *cues.BE}.isdisjoint(verb[:1])


def _frame_changes(before: list[str], between: list[str]) -> list[Change]:
    """The changes stated by the noun that governs the pair: "the protective effect of A on B", "an inverse link"."""
    words = before[_last_index(before, "V", *_CLAUSE_STARTS, ",") + 1 :]
    at = max(
        (at for at, word in enumerate(words) if word in (*LINKS, "cause", "causes") or _EFFECT_NOUN.match(word)),
        default=-1,
    )
    if at < 0:
        return []
    if not _EFFECT_NOUN.match(words[at]):
        return _verb_changes(words, at) + _changes(words[at + 1 :])
    stated = [Change.DOWN] if "against" in between else _changes(words[max(at - 1, 0) : at])
    if not stated:
        # "The role of A in the prevention of B" leaves it to the words before B.
        stated = [Change.UP if _changes(between) else Change.UNSTATED]
    return stated + _changes(words[at + 1 :])


def _sign_of_improving(name: str) -> Sign:
    """Improving pain decreases it, and improving survival increases it."""
    return Sign.DECREASES if BAD.search(name) else Sign.INCREASES if GOOD.search(name) else Sign.UNKNOWN


def _combined_sign(changes: Sequence[Change], improved: Sign) -> Sign:
    """Multiplies the changes from the innermost outwards, as "improves" depends on its object.

    `improved` is the sign of improving the bare phrase. A loss of anything is bad, so "improves loss of B" increases B.
    """
    sign = Sign.INCREASES
    for change in reversed(changes):
        step = {
            Change.UP: Sign.INCREASES,
            Change.DOWN: Sign.DECREASES,
            Change.CLEARED: Sign.DECREASES,
            Change.BETTER: improved,
            Change.WORSE: product_of([improved, Sign.DECREASES]),
            Change.UNSTATED: Sign.UNKNOWN,
        }[change]
        sign = product_of([sign, step])
        if change in (Change.DOWN, Change.WORSE):
            improved = Sign.DECREASES
        elif change in (Change.CLEARED, Change.BETTER):
            improved = Sign.INCREASES
    return sign
