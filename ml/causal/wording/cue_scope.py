"""Finds the clause of a delexicalised sentence in which a negation or a hedge applies to the pair."""

import re
from dataclasses import dataclass, replace

from ml.causal.wording import cues

_SUBJECT = r"(?:(?!that |which |who |and |or )[^\sV,;:]+ ){0,7}"
_NEW_CLAUSE = rf"{_SUBJECT}(?:and {_SUBJECT})?V "
_BREAK = re.compile(
    r";|, yet\b|, however ,(?! V| F)|(?<=[ABO,] )but\b|\bbut(?= not| also)"
    rf"|(?<!that )(?<!or )\b(?:whereas|although|though|while|unless|when|because(?! of)|since(?= {_NEW_CLAUSE}))\b"
    # These start a clause only after a finite verb. Otherwise they join nouns or adjectives.
    rf"|(?P<weak>:|\bbut\b|(?:, )?\b(?:and|yet|so)(?= {_NEW_CLAUSE})|,(?= (?!V ){_NEW_CLAUSE}))"
)
_REPORT = re.compile(r"\b(?:that|whether)\b(?! V)")
_RELATIVE = re.compile(r"\b(?:which|who|whose|where|that(?= V))\b")
_CONSEQUENCE = re.compile(r", (?:which|who|thereby|thus|leading|resulting|F)\b")
_QUESTION = re.compile(r"\bwhether\b|\bif\b(?=[^,]*$)")
_MANNER = re.compile(r".*\b(?:how|why|(?:by|through) which|whereby)\b")
_OPENING = re.compile(
    r" ?(?:\w+ : )?(?:\w+ , )?(?:in|among|for|at|with|without|despite|after|if|when|unless|although|though|while|even"
    r"|unlike|rather than|instead of|regardless|irrespective|independent\w*|\w+ing) (?!no |none |neither )[^,V]*,"
    # Not the start of a list that A ends.
    r"(?! (?:O , )*(?:O )?(?:or|and|nor) $)"
)
_CONTRAST = re.compile(r"[O,] but |but (?:rather|instead|by|to|from|with|of|in) ")
_HYPHENATED = re.compile(r"- (?:F|associated|related)")
_GAPPED = re.compile(r" V (?:also )?(?:do|does|did|can|could|may|might|is|was|are|were|has|had)( not| too)? ?[.,;]? ?")


@dataclass(frozen=True)
class Clause:
    """The words of the clause that lie before, between and after the pair."""

    before: str
    between: str
    after: str

    def __str__(self) -> str:
        return f"{self.before}A{self.between}B{self.after}"

    @property
    def is_subject(self) -> bool:
        """Whether the link is itself the subject of a later verb: "That A causes B is doubtful"."""
        return "V" in self.after and ("V" not in self.between or bool(_REPORT.search(self.before)))

    @property
    def is_modifier(self) -> bool:
        """Whether the link only describes a noun: "A-induced B", "A due to B", "the A that causes B"."""
        if _RELATIVE.match(self.between.strip()):
            return True
        return "V" not in self.between and bool(_HYPHENATED.search(self.between) or cues.BACKWARD.search(self.between))


def clause_of(delexicalised: str) -> Clause:
    a, b = delexicalised.index("A"), delexicalised.index("B")
    breaks = _breaks(delexicalised)
    end = next((each.start() for each in breaks if each.start() > b), len(delexicalised))
    after = _RELATIVE.split(delexicalised[b + 1 : end])[0]
    clause = Clause(
        _before_a(delexicalised[:a], [each for each in breaks if each.end() <= a]), delexicalised[a + 1 : b], after
    )
    if inner := [each for each in breaks if a < each.start() < b]:
        clause = _clause_of_b(clause, inner[-1].start() - a - 1, inner[-1][0])
    return _without_presupposition(clause)


def _breaks(delexicalised: str) -> list[re.Match[str]]:
    breaks: list[re.Match[str]] = []
    for match in _BREAK.finditer(delexicalised):
        so_far = _REPORT.split(delexicalised[breaks[-1].end() if breaks else 0 : match.start()])[-1]
        if not match["weak"] or "V" in so_far:
            breaks.append(match)
    return breaks


def _before_a(before: str, breaks: list[re.Match[str]]) -> str:
    """What comes before A in its own clause, with the clause that reports it: "there is no evidence that"."""
    starts = [each.end() if each["weak"] else each.start() for each in breaks]
    own = max(starts, default=0)
    # A reporting verb also governs each clause that a bare "and" adds.
    outer = max((start for start, each in zip(starts, breaks, strict=True) if each[0] != "and"), default=0)
    if not (reports := [*_REPORT.finditer(before, outer)]):
        return _main_part(before[own:])
    reporting = before[outer if reports[0].end() <= own else own : reports[0].end()]
    inner = reports[-1].end() if re.search(r"\band that\b", before) else reports[0].end()
    return _main_part(reporting) + _main_part(before[max(own, inner) :])


def _main_part(words: str) -> str:
    """Drops an opening phrase such as "in those who have no O,"."""
    while opening := _OPENING.match(words):
        words = words[opening.end() :]
    return words


def _clause_of_b(clause: Clause, at: int, conjunction: str) -> Clause:
    """If a new clause starts between A and B, it is B's clause that describes the link."""
    earlier, own = clause.between[:at], clause.between[at + len(conjunction) :]
    if gapped := _GAPPED.fullmatch(clause.after):
        # "O causes A, but B does not."
        link = "" if gapped[1] == " not" else " P by" if cues.FORWARD.search(clause.before) else ""
        return Clause("", f"{gapped[0].rstrip(' .,;')}{link}{own}", "")
    if "V" in own and not re.match(r"[^V]*, V", own):
        shares_subject = own.startswith(" V")
        return Clause(clause.before if shares_subject else "", own, clause.after)
    if "V" in own or conjunction == "because" or (conjunction in (":", ";", "when") and "V" not in clause.after):
        return clause
    if clause.after.startswith(" V"):
        if conjunction == "but" and "V" not in earlier:
            return replace(clause, between=own)
        return Clause("", own, clause.after)
    if re.match(r" \w+ing\b", own):
        return replace(clause, between=own)
    # The verb is elided, and its negation does not carry over: "A causes not O but B".
    contrast = _CONTRAST.search(clause.between, max(at - 2, 0))
    understood = cues.NEGATION.sub("", earlier) if contrast else earlier
    return replace(clause, between=re.sub(" +", " ", understood + own))


def _without_presupposition(clause: Clause) -> Clause:
    """Drops the words that presuppose the link or only ask about it, since they neither deny nor hedge it."""
    before, between, after = clause.before, clause.between, clause.after
    if (sequel := _CONSEQUENCE.search(between)) and not before.endswith(("not ", "no ")):
        # "O does not cause A, which causes B" and "A was not treated, leading to B".
        earlier = between[: sequel.start()]
        if not any(cue.search(earlier) for cue in (cues.FORWARD, cues.BACKWARD, cues.ASSOCIATIVE)):
            before, between = "", between[sequel.start() :]
    if _QUESTION.search(before) and "V" in between + after:
        before, after = "whether " + _QUESTION.split(before)[-1], ""
    elif (manner := _MANNER.match(before)) and not cues.STUDY_AIM.search(before):
        before, after = before[manner.end() :], ""
    clause = Clause(before, between, after)
    if clause.is_modifier:
        return replace(clause, before=cues.PRESUPPOSITION.split(before)[-1])
    return clause
