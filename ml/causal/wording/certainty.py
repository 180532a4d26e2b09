"""How firmly a sentence states that one of its phrases causes another.

A cue counts only within the pair's scope. Where that is in doubt a negation is taken to apply, since a denial must
never pass for a claim.
"""

import re
from collections.abc import Sequence

from ml.causal.findings import Certainty
from ml.causal.wording import cues
from ml.causal.wording.cue_scope import Clause, clause_of
from ml.causal.wording.delexicalisation import delexicalise
from ml.markup import Span

_DENIED_REPORT = re.compile(r"(?<!fact )(?<!finding )\bthat [^AV]*A[^B]*B[^V,]* V \w+ (?:not|never|no)\b")
# "Renal involvement of B is due to A" does not say that A causes B.
_PART_OF = re.compile(r"\b(?:involvement|manifestations?|complications?) (?:of|in) $", re.IGNORECASE)
_MAIN_VERB = re.compile(r"V (?:is|are|was|were|has been|remains?|can)(?: [a-z]+){1,2}")


def certainty_of(text: str, cause: Span, effect: Span, others: Sequence[Span] = ()) -> Certainty:
    """`others` are the sentence's other phrases. No word of a phrase is ever a cue."""
    forward = cause <= effect
    delexicalised = delexicalise(text, min(cause, effect), max(cause, effect), others)
    clause = clause_of(delexicalised)
    rest = delexicalised.partition("B")[2]
    if _is_negated(clause) or cues.TRAILING_DENIAL.match(rest):
        return Certainty.NEGATED
    if not _is_causal(clause, forward) or _PART_OF.search(text, 0, effect[0]):
        return Certainty.ASSOCIATIVE
    return Certainty.HEDGED if _is_hedged(clause) or "?" in rest else Certainty.ASSERTED


def _is_negated(clause: Clause) -> bool:
    return bool(
        cues.NEGATION.search(f"{clause.before}A{clause.between}B")
        or (clause.is_subject and cues.LATE_NEGATION.search(clause.after))
        or ("V" in clause.between and _DENIED_REPORT.search(str(clause)))
        or (not clause.is_modifier and cues.UNAFFECTED.match(clause.after))
    )


def _is_hedged(clause: Clause) -> bool:
    scope = str(clause) if clause.is_subject else clause.before + clause.between
    if clause.is_modifier:
        # In "A-induced B may be treated", "may" does not hedge the link. In "A-induced B was suspected", the verb does.
        main_verb = _MAIN_VERB.search(clause.after)
        return bool(cues.HEDGE.search(clause.before + clause.between + (main_verb[0] if main_verb else "")))
    return bool(cues.HEDGE.search(scope) or cues.STUDY_AIM.search(scope))


def _is_causal(clause: Clause, forward: bool) -> bool:
    between = f"{clause.between}B"
    causal = [*(cues.FORWARD if forward else cues.BACKWARD).finditer(between)]
    associative = [*cues.ASSOCIATIVE.finditer(between), *cues.CIRCUMSTANCE.finditer(between)]
    if not causal:
        return not associative and bool((cues.FORWARD_FRAME if forward else cues.BACKWARD_FRAME).search(str(clause)))
    # The last verb governs B: "A associated with O causes B" is causal, and "A is associated with O causing B" is not.
    verb = between.rfind("V ", 0, causal[-1].end())
    start = verb if verb == between.find("V ") else 0
    return not any(each.start() >= start for each in associative if verb >= 0 or each.start() > causal[-1].start())
