"""Keeping a CSV cell from being run as a formula, in a way that reading it again undoes."""

import re

# With the apostrophes before it, so that text that already has one comes back with it.
_FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]")


def escape_formula(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def unescape_formula(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell
