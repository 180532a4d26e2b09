"""Normalising the spelling of words that are already in lower case. The results are keys, not English."""

import re

from ml.text.plurals import plurals

_IRREGULAR_NOUNS = """
    alveolus appendix atrium bacterium bronchus calculus colliculus corpus cortex criterion embolus fasciculus fetus
    foot foramen fungus funiculus ganglion glomerulus gyrus hippocampus nucleus plexus ramus septum sinus stomach sulcus
    testis thalamus thrombus tooth villus virus
"""
_IRREGULAR = {plural: noun for noun in _IRREGULAR_NOUNS.split() for plural in plurals(noun)} | {
    "phenomena": "phenomenon",
    "women": "woman",
    "men": "man",
    "children": "child",
}
_PLURAL_ENDINGS = (("ies", "y"), ("sses", "ss"), ("xes", "x"), ("ches", "ch"), ("shes", "sh"), ("ae", "a"))
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"œ", "oe"),
        (r"æ", "ae"),
        (r"(?<=\w{3})our(?=$|al|ig)", "or"),
        (r"(?<=\w{3})is(?=ation$|ed$|ing$)", "iz"),
        (r"(?<=\w\w[bt])re$", "er"),
        (r"oea", "ea"),
        (r"logue$", "log"),
        (r"sulph", "sulf"),
        (r"^leuco", "leuko"),
        (r"^grey$", "gray"),
        # What the plural leaves of "stenoses" and "headaches".
        (r"(?<=\w{4})sis$", "se"),
        (r"ache$", "ach"),
        # "Oesophagus" and "anaemia".
        (r"[ao]e(?=[a-z]{2})", "e"),
    )
]
# The way back from American spelling, which is a guess. The commonest stems alone get "ae" and "oe".
_BRITISH = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<=\w{3})or(?=$|al|ig)", "our"),
        (r"iz(?=ation$|ed$|ing$)", "is"),
        (r"(?<=[bt])er$", "re"),
        (r"log$", "logue"),
        (r"sulf", "sulph"),
        (r"^leuko", "leuco"),
        (r"^gray$", "grey"),
        (r"e(?=soph|dem|str[aou])|(?<=^c)e(?=l[io])|(?<=^f)e(?=t)|(?<=rrh)e(?=a)|(?<=pn)e(?=a)", "oe"),
        (r"(?<=h)e(?=m)|e(?=mi[ac]|tiol|sthe)|(?<=[cfn])e(?=c[aeou])|(?<=p)e(?=di)|(?<=^c)e(?=sar)", "ae"),
    )
]


def singular(word: str) -> str:
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    for ending, stem in _PLURAL_ENDINGS:
        if word.endswith(ending) and len(word) > 4:
            return word.removesuffix(ending) + stem
    return word.removesuffix("s") if len(word) > 3 and not word.endswith(("ss", "us", "is", "'s")) else word


def american(word: str) -> str:
    for pattern, replacement in _RESPELLINGS:
        word = pattern.sub(replacement, word)
    return word


def variants(word: str) -> set[str]:
    """Other ways in which a word may be written, for a page that cannot ask for its key. Some are no words."""
    one = singular(word)
    forms = {one, american(one), *(pattern.sub(british, one) for pattern, british in _BRITISH)}
    return forms | {plural for form in forms for plural in plurals(form)}
