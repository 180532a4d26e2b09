"""Drops phrases that name nothing, such as "significant advances", and trims or extends the rest to a name."""

import re

from ml.causal.names.boundaries import whole_name
from ml.causal.wording import cues
from ml.markup import Span
from ml.normalize.names import word_key

MAX_WORDS = 8

_FUNCTION_WORDS = cues.DETERMINERS | cues.PREPOSITIONS | cues.ADVERBS
_FUNCTION_WORDS |= cues.words("""
    about according across against all along although and as because before both but despite due either if into it like
    nor only or other over per since so such that there these they this those through to toward towards under unlike
    versus via vs we when where whereas whether which while who whose
""")
_STOP_WORDS = _FUNCTION_WORDS | cues.AUXILIARIES
# Words that occur in any paper. A phrase that has only these names nothing.
_GENERIC_WORDS = cues.words("""
    activation activity additional advance advantage aid alteration analysis application approach aspect assessment
    association attention background baseline benefit better burden case cause change characteristic choice clinical
    combination common comparison complication condition considerable control correlation course criteria daily data
    decrease definitive degree delay detection development diagnoses diagnosis diagnostic difference different difficult
    difficulty disease disorder disturbance drop duration earlier early effect effort elevation etiology evaluation
    evidence examination excess exclusion expression factor feature few fewer finding frequency function further general
    good great greater group heterogeneity high higher identification illness impact impairment important improvement
    incidence increase individual influence insight interest investigation involvement knowledge laboratory lack larger
    less level likelihood literature longer low lower major management manifestation many mean measure mechanism method
    model more most multiple nature negative new novel number object odds outcome overall overlap parameter participant
    pathogenesis pathologic pathological pathology pathophysiology patient pattern people poor poorer population
    positive positivity potential presence presentation prevalence previous problem process profile prognosis prognostic
    progress proportion range rate ratio reason recent recognition reduction relation relationship report research
    response result review rise risk role score sensitivity setting several severe severity shed sign significance
    significant similar smaller specific specificity spectrum strategy strength study subject subsequent substantial
    symptom test therapeutic therapy titer titre total treatment type understanding use value variable variety various
    wide workup worse
""")
_GENERIC_WORDS |= frozenset(map(word_key, _GENERIC_WORDS))
# Head nouns that change what a name means: "vitamin D deficiency" is not vitamin D.
_HEAD_NOUNS = cues.words("""
    agonist antagonist antibody autoantibody blockade cell cessation criterion damage deficiency depletion dysfunction
    failure gland inhibition inhibitor injury insufficiency knockout loss mutation receptor resistance syndrome
    withdrawal
""")
_ADJECTIVE = re.compile(r"[a-z-]{2,}(?:al|ic|ous|ive|ary|ory|[ui]lar|crine|[a-z](?<!e)ed)|.+-(?:like|bound)|anti-?")
_NOT_ADJECTIVES = cues.words("""
    additive analgesic anesthetic animal antibiotic antipsychotic approval arrival arsenic cereal chemical colic
    contraceptive denial diuretic epidemic fabric garlic hospital laxative meal memory metal mineral music ovary
    pandemic panic plastic preservative refusal removal scandal sedative signal survival traffic trial withdrawal
""")
_WORD = re.compile(r"[\w%+]+(?:[-'’./][\w%+]+)*")
_NEXT = re.compile(rf"(?P<list>,| and| or|, and)? (?P<word>{_WORD.pattern})")
_COMPLEMENT = re.compile(
    r"(?:mutations?(?= in)|(?:auto)?antibod(?:y|ies)(?= to| against)|(?:loss|lack|deficiency|inhibition)(?= of))"
    rf"(?P<of> \w+) (?:the )?(?P<word>{_WORD.pattern})",
    re.IGNORECASE,
)
_STATISTIC = re.compile(r"(?:[\d.]+-|two-?|three-?)?fold|CI")
_UNCLOSED = re.compile(r" \([^)]*$")
_WORD_BEFORE = re.compile(r"(?<![\w-])(\w[\w'’-]*) $")
_LAST_NUMBER = re.compile(r" (?:\d{1,2}[A-Za-z]?|[IVX]+[A-Ca-c]?|[A-Z]\d{0,2})$")


def _is_adjective(word: str) -> bool:
    return word not in _NOT_ADJECTIVES and bool(_ADJECTIVE.fullmatch(word))


def _ends_a_name(word: str) -> bool:
    verb = word in cues.CAUSAL_VERBS or word in cues.OTHER_VERBS
    return verb or word in _STOP_WORDS or word.endswith(("ed", "ly")) or not word[0].isalpha()


def _is_noun(text: str, word: re.Match[str]) -> bool:
    """Whether a head noun that can also be a verb is a noun here: "gland damage causes", not "drugs damage nerves"."""
    after = _NEXT.match(text, word.end())
    has_object = after and not after["list"] and (after["word"] in cues.DETERMINERS or not _ends_a_name(after["word"]))
    return word["word"].lower() in _HEAD_NOUNS and not has_object


def _is_generic(word: str) -> bool:
    common = (
        word_key(word) in _GENERIC_WORDS
        or word in _FUNCTION_WORDS
        or word in cues.ADJECTIVAL
        or word.endswith(("tly", "lly"))
    )
    return common or bool(_STATISTIC.fullmatch(word)) or len(word) < 2 or not any(map(str.isalpha, word))


def with_modifiers(text: str, span: Span, phrase: Span) -> Span:
    """Extends an entity over the phrase's modifiers: a tagger may mark only "failure" in "heart failure"."""
    start, end = span
    while (before := _WORD_BEFORE.search(text, phrase[0], start)) and _is_modifier(before[1]):
        start, _ = whole_name(text, (before.start(), end), phrase[0])
    return start, (number.end() if (number := _LAST_NUMBER.match(text, end, phrase[1])) else end)


def _is_modifier(written: str) -> bool:
    word = written.lower()
    is_verb = _ends_a_name(word) or (word.endswith("ing") and not word.endswith(("izing", "ising", "osing")))
    is_symbol = written[1:] != word[1:] and word not in _STOP_WORDS and not word.endswith("ed")
    return is_symbol or not (is_verb or _is_generic(word))


def complete_name(text: str, span: Span, earliest: int = 0) -> Span:
    """Extends "exocrine" to "exocrine gland damage". The name starts no sooner than `earliest`."""
    start, end = span
    if unclosed := _UNCLOSED.search(text, start + 1, end):
        return whole_name(text, span, earliest)[0], unclosed.start()
    start, end = whole_name(text, span, earliest)
    # "Mutations" and "antibodies" say little until we know in what, or to what.
    if (of := _COMPLEMENT.match(text, start)) and end == of.start("of") and not _is_generic(of["word"].lower()):
        end = of.end()
    reach, unfinished = end, _is_adjective(text[start:end].split()[-1].lower())
    while following := _NEXT.match(text, reach):
        word = following["word"].lower()
        if _ends_a_name(word) and not _is_noun(text, following):
            break
        wanted = (
            _is_adjective(word) and unfinished if following["list"] else unfinished or word_key(word) in _HEAD_NOUNS
        )
        if not wanted:
            break
        reach, unfinished = following.end(), _is_adjective(word)
        end = end if unfinished else reach
    return start, whole_name(text, (start, end))[1]


def name_in_phrase(text: str, span: Span, earliest: int = 0) -> Span | None:
    """The name in a tagged phrase, without a leading verb. None if the phrase is a clause, or names nothing."""
    found = list(_WORD.finditer(text, *span))
    while found and _is_lead_in(found):
        del found[0]
    while found and ((last := found[-1][0]).lower() in _STOP_WORDS or last.endswith(("ated", "antly"))):
        if len(last) > 1 and last.isupper():
            break
        del found[-1]
    if not found:
        return None
    start, end = complete_name(text, (found[0].start(), found[-1].end()), earliest)
    # An acronym keeps its case, so that "NO" and "WAS" are not taken for the words.
    words = [word if word.isupper() and len(word) < 4 else word.lower() for word in _WORD.findall(text, start, end)]
    clause = any(word in cues.AUXILIARIES or word == "than" for word in words)
    empty = all(map(_is_generic, words)) or _is_adjective(words[-1])
    return None if clause or empty or len(words) > MAX_WORDS else (start, end)


def _is_lead_in(found: list[re.Match[str]]) -> bool:
    """Whether the first word is no part of the name. "Affects" is not part of it, but "impaired" is."""
    word = found[0][0].lower()
    if word in _STOP_WORDS:
        # Nitric oxide, and the gene WAS.
        return not (len(word) > 1 and found[0][0].isupper() and not found[0].string.isupper())
    if not found[1:]:
        return (word in cues.CAUSAL_VERBS or word in cues.OTHER_VERBS) and word not in _HEAD_NOUNS
    if word not in cues.CAUSAL_VERBS or (following := found[1][0].lower()) in cues.PREPOSITIONS:
        return False
    return following in cues.DETERMINERS or (cues.CAUSAL_VERBS[word] != "ed" and word not in cues.ADJECTIVAL)
