"""Superscripts, subscripts and formulas as plain text that still means the same: ten to the fifth is not 105."""

import html
import re
from collections.abc import Iterable
from typing import Any

_RAISED = str.maketrans("0123456789+-−–‐‑,", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁻⁻˒")
_LOWERED = str.maketrans("0123456789+-−–‐‑", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₋₋")
_NUMBERS = re.compile(r"[+−–‐‑-]?[0-9]+(?:[,−–‐‑-] ?[0-9]+)*|[0-9]+[+−–-]")
# Superscripts that mean the same on the line: 2nd, CD4+, p53-/-, 37°, a citation in brackets or with a link, a
# footnote.
_NO_EXPONENT = re.compile(r"st|nd|rd|th|o|\W*|\[.*\]|\([\d\W]*\)|.*[\x01-\x03].*|[a-z]{2,}|TM", re.DOTALL)
_SCRIPT = re.compile(r"<(su[bp])>((?:(?!</?su[bp]>).){0,200}?)</\1>", re.DOTALL)
_UNCLOSED = re.compile(r"<(su[bp])>[+−–-]?[0-9]+")
_SCRIPT_TAG = re.compile(r"<(/?)(?:\w+:)?(sup|sub|inf)(?:erscript|script)?(?:\s+[\w:-]+=[^<>]*)?>", re.IGNORECASE)
_SLASHED = re.compile(r"(\d?)<sup>(\d+)</sup>[/⁄]<sub>(\d+)</sub>")
_BASE = re.compile(r"(?<![^\W_])(?:[\d.]*\d|e)\Z")
_CITES_AFTER = re.compile(r"(?:[a-z]{4}|[.,;:)\]%])\Z")
_ONE_TERM = re.compile(r"[\d.]+|[^\W\d_]+\d*|\([^()]*\)|\W")
_DEEPEST = 4

_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau phi chi psi omega"
_TEX_SYMBOLS = {
    **{name: html.unescape(f"&{name};") for name in f"{_GREEK} {_GREEK.title()}".split()},
    **{"times": "×", "pm": "±", "le": "≤", "leq": "≤", "ge": "≥", "geq": "≥", "approx": "≈", "sim": "∼", "cdot": "·"},
    **{"%": "%", ",": " ", ";": " ", " ": " ", "left": "", "right": ""},
}
_TEX_STYLE = re.compile(r"\\(?:text(?:rm|it|bf)?|math(?:rm|it|bf|sf)|mbox|boldsymbol)\s*\{([^{}]*)\}")
_TEX_SCRIPT = re.compile(r"([_^])(?:\{([^{}]*)\}|(\w)(?!\.?\d))")
_TEX_FRACTION = re.compile(r"\\[dt]?frac\s*\{([^{}]*)\}\s*\{([^{}]*)\}")


def without_script_tags(text: str) -> str:
    """Replaces <sup> and <sub>.

    Where the meaning survives, the text goes on the line as in MEDLINE: CO2, Ca2+, kg/m2.
    """
    text = _SCRIPT_TAG.sub(lambda tag: f"<{tag[1]}{'sup' if tag[2].lower() == 'sup' else 'sub'}>", text)
    if "<su" in text:
        text = text.replace("</sup><sup>", "").replace("</sub><sub>", "")
        text = _SLASHED.sub(lambda found: f"{found[1]} {found[2]}/{found[3]}".lstrip(), text)
        for _ in range(_DEEPEST):
            text = _SCRIPT.sub(_script, text)
        # An abstract that was cut short, or badly exported, leaves a tag open.
        text = _SCRIPT.sub(_script, _UNCLOSED.sub(r"\g<0></\1>", text))
    return re.sub(r"</?su[bp]>", "", text)


def _script(found: re.Match[str]) -> str:
    whole, script, raised = found[2], found[2].strip(), found[1] == "sup"
    before = re.sub(r"</?su[bp]>", "", found.string[max(0, found.start() - 20) : found.start()])
    after = found.string[found.end() : found.end() + 1]
    joins_digits = before[-1:].isdigit() or after.isdigit()
    if not _NUMBERS.fullmatch(script):
        # After a gene's name, as in Nkx2<sup>Cre</sup>, it is an allele.
        needed = raised and bool(_BASE.search(before)) and not _NO_EXPONENT.fullmatch(script)
    elif joins_digits or not raised:
        needed = joins_digits
    else:
        # Before a letter it is an isotope's mass, as in "2 14C". After a word it is a citation that has no link.
        needed = not after.isalpha() and (before.rstrip()[-1:].isdigit() or bool(_CITES_AFTER.search(before)))
    return whole.replace(script, _superscript(script) if raised else _subscript(script)) if needed else whole


def _superscript(script: str) -> str:
    if _NUMBERS.fullmatch(script):
        return script.replace(" ", "").translate(_RAISED)
    return f"^{_term(script)}" if any(map(str.isalnum, script)) else script


def _subscript(script: str) -> str:
    return script.translate(_LOWERED)


def _term(text: str) -> str:
    return text if _ONE_TERM.fullmatch(text) else f"({text})"


def from_mathml(element: Any) -> str:
    tag = element.tag.rpartition("}")[2].rpartition(":")[2]
    children = list(element.iterchildren("*"))
    if tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    if not children:
        words = " ".join((element.text or "").split()).strip("\u2061\u2062\u2063\u2064")
        return words or (element.get("alttext", "") if tag == "math" else "")
    parts = [from_mathml(child) for child in children]
    match tag, parts:
        case "mfrac", [above, below]:
            return f"{_term(above)}/{_term(below)}"
        case "msup", [base, power]:
            return (_term(base) if re.search(r"[-−+/×]", base) else base) + _superscript(power)
        case "msub", [base, index]:
            return base + (_subscript(index) if base[-1:].isdigit() else index)
        case (("msubsup" | "munderover"), [base, index, power]):
            return base + (_subscript(index) if index.isdigit() else f"_{_term(index)}") + _superscript(power)
        case "mroot", [base, degree]:
            return f"{_term(base)}^(1/{degree})"
        case "msqrt", _:
            return f"√{_term(_in_a_row(children, parts))}"
        case "mfenced", _:
            return element.get("open", "(") + element.get("separators", ",")[:1].join(parts) + element.get("close", ")")
        case (("mtr" | "mtable" | "mmultiscripts"), _):
            return {"mtr": ", ", "mtable": "; "}.get(tag, " ").join(filter(None, parts))
    return _in_a_row(children, parts)


def _in_a_row(children: Iterable[Any], parts: Iterable[str]) -> str:
    """Two numbers must not run together: one and a half is not 11/2."""
    text, last = "", ""
    for child, part in zip(children, parts, strict=True):
        # Some publishers give each digit an element of its own, or only the last one the power.
        digits = last.endswith("mn") and child.tag.endswith(("mn", "msup"))
        apart = (text[-1:].isdecimal() and part[:1].isdecimal() and not digits) or (
            last.endswith(("mfrac", "msqrt")) and part[:1].isalnum()
        )
        text, last = text + " " * apart + part, child.tag
    return text


def from_tex(source: str) -> str:
    """TeX as plain text. Commands with no plain form stay as they are written."""
    # PMC wraps each formula in a whole LaTeX document.
    text = source.rpartition(r"\begin{document}")[2].partition(r"\end{document}")[0].strip()
    text = re.sub(r"\A(?:\$+|\\[(\[])|(?:\$+|\\[)\]])\Z", "", text)
    text = re.sub(r"\\(?:up(?=[a-z]{2}))?([A-Za-z]+|.)", lambda macro: _TEX_SYMBOLS.get(macro[1], macro[0]), text)
    for _ in range(_DEEPEST):
        text = _TEX_SCRIPT.sub(_tex_script, _TEX_STYLE.sub(r"\1", text))
        text = _TEX_FRACTION.sub(lambda found: f" {_term(found[1])}/{_term(found[2])} ", text)
    return " ".join((text if "\\" in text else re.sub("[{}]", "", text)).split())


def _tex_script(found: re.Match[str]) -> str:
    script = (found[2] or found[3] or "").strip()
    if not _NUMBERS.fullmatch(script):
        return f"{found[1]}{_term(script)}" if found[2] else found[0]
    return _superscript(script) if found[1] == "^" else _subscript(script)
