"""Taking citation marks out of a paragraph, and leaving a sentence that still reads as one."""

import re

# Placeholders for citations. XML cannot hold control characters, so they never clash with the text.
_NUMBER, _OPEN, _CLOSE = "\x01", "\x02", "\x03"
_NUMBERED = re.compile(r"[\W\d]*\d[a-z]?\W*|\W*")
_YEAR = re.compile(r"\W*(?:1[6-9]|20)\d\d[a-z]?\W*")
_RUN = re.compile(rf"{_NUMBER}(?:[\s,;–—−‐-]*{_NUMBER})*")
_NAMED = re.compile(f"{_OPEN}[^{_CLOSE}]*{_CLOSE}")
_BRACKETS = re.compile(r" ?(?:\[([^\[\]]*)\]|\(([^()]*)\))")
_BETWEEN_CITATIONS = re.compile(rf";(?![^{_OPEN}]*{_CLOSE})")
_FILLER = re.compile(r"\b(?:see|also|e\.g|cf|refs?|reviewed|reviews?|for|an?|in|by|and|et al|van|von|de[nr]?)\b", re.I)
# Some publishers mark the year alone, as in "(Smith et al., 2001)".
_SURNAME = re.compile(r"\b(?!Fig|Table)[A-ZÀ-Þ]['’]?[A-Z]?[a-zß-ž][\w'’-]*")
_LOOSE = re.compile(rf"(?:(?<=\w),)? ?{_NUMBER}(?=[.,;:)\]]|$)")


def citation_placeholder(text: str) -> str:
    """The placeholder for a citation, until `without_citations` has seen the text around it."""
    if _NUMBERED.fullmatch(text) and not _YEAR.fullmatch(text):
        # A bracket may open inside one citation and close outside it, or inside another.
        opens, closes = text.startswith(("[", "(")), text.endswith(("]", ")"))
        return _NUMBER if opens == closes else text[0] + _NUMBER if opens else _NUMBER + text[-1]
    return f"{_OPEN}{text}{_CLOSE}"


def without_citations(text: str) -> str:
    """Names that are part of the sentence stay: "Smith et al. showed"."""
    if _NUMBER not in text and _OPEN not in text:
        return text
    text = re.sub(rf"{_OPEN}(\([^(){_CLOSE}]*\)|\[[^\[\]{_CLOSE}]*\]){_CLOSE}", _NUMBER, text)
    text = _RUN.sub(_NUMBER, _BRACKETS.sub(_bracket, text))
    text = _LOOSE.sub("", text).replace(_NUMBER, " ")
    return " ".join(text.replace(_OPEN, "").replace(_CLOSE, "").split())


def _bracket(found: re.Match[str]) -> str:
    inside = found[1] or found[2] or ""
    if _NUMBER not in inside and _OPEN not in inside:
        return found[0]
    kept = [_BRACKETS.sub(_bracket, piece) for piece in _BETWEEN_CITATIONS.split(inside) if not _only_cites(piece)]
    return found[0].replace(inside, ";".join(kept).strip()) if kept else _NUMBER


def _only_cites(piece: str) -> bool:
    if _NUMBER not in piece and _OPEN not in piece:
        return False
    rest = _FILLER.sub("", _NAMED.sub("", piece))
    return not any(map(str.isalnum, _SURNAME.sub("", rest) if _OPEN in piece else rest))
