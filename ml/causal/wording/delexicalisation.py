"""Delexicalises a sentence for one pair of phrases, so that regular expressions can read it with no parser.

The result is lower-case words and punctuation, one space apart, without asides. Capitals are placeholders:

    A, B   the pair's phrases, in the order written
    O      any other phrase
    V      stands before a finite verb
    F, P   a causal verb, active or passive

"Smoking, but not coffee, has caused cancer" becomes "A V has F B".
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from ml.causal.wording import cues
from ml.markup import Span
from ml.text.folding import Folded

_TOKEN = re.compile(r"\w+|[,;:.?()\-]")
_DASH = re.compile(r"\s[-‐‑‒–−]+\s|—|--")
_HYPHEN = re.compile("[-‐‑‒–−]")
_CONTRACTION = re.compile(r"\b(?:(can)(?:not|'?t)|(do|does|did|is|are|was|were|has|have|had|could|would|wo)n'?t)\b")
# "NO" as nitric oxide, which must not be read as a negation.
_NITRIC_OXIDE = re.compile(r"\bNO\b(?! (?:evidence|association|effect|significant|causal))")
# "Does not, when taken with food, cause" and "no sign that, in mice, A causes".
_INTERRUPTION = re.compile(r"\b(not|never|that) , [^AB,]+ ,")
_BRACKETS = str.maketrans("[]{}", "()()")
_PARENTHESIS = re.compile(r"\( ([^()]*)\) ")
_QUALIFIER = re.compile(r"(?:but )?(?:not|possibly|probably|likely|perhaps|presumably)(?: significant(?:ly)?)? ")
# A bare "(NS)" is left out, as it may be an abbreviation: "nephrotic syndrome (NS)".
_NOT_SIGNIFICANT = re.compile(r"\b(?:(?:not (?:statistically )?|non ?(?:- )?)significant|n \. s|(?:p|\d+ [,;]) ns)\b")

_FINITE = cues.AUXILIARIES - {"be", "been", "being", "having"}
_BEFORE_NOUN = cues.DETERMINERS | cues.PREPOSITIONS
_BEFORE_BARE_VERB = cues.MODALS | {"A", "B", "O", ",", "and", "or", "nor", "but", "to", "that", "which", "they", "we"}

_REST = r"(?:[^\sABV]+ ){0,25}?"
_ASIDE = re.compile(
    # "A, which is not rare, causes B" and "A that is not treated causes B".
    rf"(?:, )?\b(?:which|who|whose|(?<=[AOs] )that(?= V)|(?<=, )(?:although|though|while|if|when)) {_REST}V "
    r"(?:(?!and |but |or |that |which )[^\sABV]+ |(?:and|or) (?!V )){1,25}?(?=V )"
    # "A, a drug that is not new, causes B".
    r"|(?<=[AO] ), (?:an?|the|one of) (?:[^\sAB,]+ ){1,25}, (?=V )"
    # "A, but not O, causes B".
    r"|(?:, )?(?<=[AO,a-z] )(?:(?:but|and|although|though|if|when) not|(?<=, )not"
    r"|(?:(?<=[AO] )|(?<=[tc]s ))not(?= \w+(?:ed|ing) )"
    r"|rather than|instead of|as opposed to|without|with no|(?:independent(?:ly)?|regardless|irrespective) of) "
    r"(?:(?!but |that |which )[^\sABV]+ ){1,12}?(?<!and )(?=V )"
)


def delexicalise(text: str, first: Span, second: Span, others: Sequence[Span], *, with_verbs: bool = False) -> str:
    """`with_verbs` keeps each causal verb after its placeholder: "A V has F caused B"."""
    delexicalised = _mask_phrases(text, first, second, others)
    while (opened := _PARENTHESIS.sub(_unbracketed, delexicalised)) != delexicalised:
        delexicalised = opened
    delexicalised = cues.ELIMINATED.sub("ruled out", delexicalised)
    delexicalised = cues.FALSE_CUE.sub("", cues.PSEUDO_NEGATION.sub("uncertain", delexicalised))
    marked = " ".join(_mark_verbs(_INTERRUPTION.sub(r"\1", delexicalised).split(), with_verbs))
    return " ".join(_ASIDE.sub(" ", marked).split())


def _mask_phrases(text: str, first: Span, second: Span, others: Sequence[Span]) -> str:
    if not text.isupper():
        text = _NITRIC_OXIDE.sub("NX", text)
    tokens: list[str] = []
    done = 0
    separate = [
        (span, "O") for span in others if not any(span[0] < end and start < span[1] for start, end in (first, second))
    ]
    for (start, end), mark in sorted([(first, "A"), (second, "B"), *separate]):
        tokens += [*_tokens(text[done:start]), mark]
        done = max(done, end)
    return " ".join([*tokens, *_tokens(text[done:]), ""])


def _tokens(text: str) -> list[str]:
    # Folding turns hyphens into spaces, so the text between hyphens is folded piece by piece.
    parts = _HYPHEN.split(_DASH.sub(" , ", text).translate(_BRACKETS))
    folded = "-".join(Folded(part).text for part in parts)
    return _TOKEN.findall(_CONTRACTION.sub(lambda match: f"{match[1] or match[2]} not", folded))


def _unbracketed(match: re.Match[str]) -> str:
    inside = match[1]
    if "A" in inside or "B" in inside or _QUALIFIER.fullmatch(inside):
        return inside
    return "not significant " if _NOT_SIGNIFICANT.search(inside) else ""


def _mark_verbs(words: list[str], with_verbs: bool) -> list[str]:
    marked: list[str] = []
    before = ""
    for index, word in enumerate(words):
        after = words[index + 1 : index + 12]
        role = _verb_role(word, before, after, marked)
        if _is_finite(word, role, before, after):
            # V goes before the verb's adverbs, so that "never" and "also" belong to the verb.
            place = len(marked)
            while place and marked[place - 1].islower() and _is_adverb(marked[place - 1]):
                place -= 1
            marked.insert(place, "V")
        marked.append(word if role not in ("F", "P") else f"{role} {word}" if with_verbs else role)
        before = before if _is_adverb(word) else word
    return marked


def _is_adverb(word: str) -> bool:
    return word in cues.ADVERBS or word.endswith("ly")


def _verb_role(word: str, before: str, after: list[str], marked: list[str]) -> str:
    """F or P for a causal verb, "verb" for another that is active, and otherwise nothing."""
    ending = cues.CAUSAL_VERBS.get(word, cues.OTHER_VERBS.get(word))
    if ending is None:
        return ""
    causal = word in cues.CAUSAL_VERBS
    following = next((each for each in after if not _is_adverb(each)), "")
    if ending == "ed" and (before in cues.BE or following == "by"):
        return "P" if causal else ""
    if word in cues.ADJECTIVAL and _expects_a_noun(before, marked):
        return ""
    if before in cues.DETERMINERS or (before in cues.PREPOSITIONS and ending != "ing") or following in _FINITE:
        return ""
    if not ending and not _expects_a_bare_verb(before, following):
        return ""
    if causal and before != "-" and following in cues.PREPOSITIONS:
        # "A increased after B" and "A induced in rats by B".
        return "P" if ending == "ed" else ""
    return "F" if causal else "verb"


def _expects_a_noun(before: str, marked: list[str]) -> bool:
    if before in ("and", "or", ","):
        return "with" in marked[-8:]
    return (
        before in _BEFORE_NOUN
        or before in cues.HAVE
        or before in cues.OTHER_VERBS
        or "".join(marked[-1:]).startswith("F")
    )


def _expects_a_bare_verb(before: str, following: str) -> bool:
    """Whether an uninflected word here is a verb. Many are nouns too, as in "liver damage"."""
    if before in _BEFORE_BARE_VERB:
        return True
    return before not in cues.AUXILIARIES and (before.endswith("s") or following in ("A", "B", "O", "a", "an", "the"))


def _is_finite(word: str, role: str, before: str, after: list[str]) -> bool:
    if before in cues.AUXILIARIES or before in ("to", "-", "or"):
        return False
    if word in _FINITE:
        return True
    ending = cues.CAUSAL_VERBS.get(word, cues.OTHER_VERBS.get(word))
    if role not in ("F", "verb") or ending == "ing" or (before == "and" and not ending):
        return False
    # One of a list that shares an auxiliary: "does not cause, trigger or worsen".
    return not (before == "," and any(a == "or" and b in cues.CAUSAL_VERBS for a, b in pairwise(after)))
