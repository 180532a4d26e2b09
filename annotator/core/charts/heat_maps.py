"""Heat maps and confusion matrices. Every cell has its number written in it, so colour only repeats it."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from django.utils.safestring import SafeString

from annotator.core.charts.svg import CHARACTER_WIDTH, HUES, LINE, element, shortened, svg_document, text

LONGEST_NAME = 22


class HeatMapCell(NamedTuple):
    words: str
    # From 0 to 1.
    heat: float = 0
    # The cell's full meaning, for its tooltip and for screen readers.
    note: str = ""
    link: str = ""
    hue: int = 0
    second_line: str = ""


def heat_map(
    title: str,
    rows: Sequence[str],
    columns: Sequence[str],
    cells: Mapping[tuple[int, int], HeatMapCell],
    *,
    row_title: str = "",
    column_title: str = "",
) -> SafeString:
    """`cells` is keyed by row and column, and may leave some out."""
    rows, columns = ([shortened(name, LONGEST_NAME) for name in names] for names in (rows, columns))
    written = [line for cell in cells.values() for line in (cell.words, cell.second_line)]
    cell_width = max(48, _width(written) + 8, min(_width(columns) + 8, 640 / max(len(columns), 1)))
    cell_height = 42 if any(cell.second_line for cell in cells.values()) else 32
    slanted = _width(columns) > cell_width
    left = _width(rows) + 12 + (20 if row_title else 0)
    bottom = 2 + cell_height * len(rows)
    height = bottom + (_width(columns) * 0.65 + 22 if slanted else 24) + (20 if column_title else 0)
    left = max(left, _width(columns[:1]) * 0.8 - cell_width / 2) if slanted else left
    parts = [text(name, left - 8, 6 + cell_height * (at + 0.5), anchor="end") for at, name in enumerate(rows)]
    for at, name in enumerate(columns):
        x, y = left + cell_width * (at + 0.5), bottom + 16
        slant = f"rotate(-40 {x:.0f} {y})"
        parts.append(text(name, x, y, anchor="end", transform=slant) if slanted else text(name, x, y))
    parts += [
        _cell(cell, left + cell_width * column, 2 + cell_height * row, cell_width, cell_height)
        for (row, column), cell in cells.items()
    ]
    if row_title:
        words = shortened(row_title, max(12, int(bottom / CHARACTER_WIDTH)))
        parts.append(text(words, 12, bottom / 2, soft=True, transform=f"rotate(-90 12 {bottom / 2})"))
    caption, middle = shortened(column_title, 40), left + cell_width * len(columns) / 2
    half = _width([caption]) / 2
    parts.append(text(caption, max(middle, half), height - 6, soft=True))
    links = any(cell.link for cell in cells.values())
    return svg_document(
        title, max(left + cell_width * len(columns), max(middle, half) + half) + 4, height, parts, links=links
    )


def confusion_matrix(
    title: str,
    names: Sequence[str],
    counts: Sequence[Sequence[int]],
    *,
    row_title: str = "",
    column_title: str = "",
    link: Callable[[int, int], str] | None = None,
    triangle: bool = False,
    last_apart: bool = False,
) -> SafeString:
    """A heat map of counts. The diagonal is shaded on its own scale, or its large counts would wash out the rest.

    With `last_apart`, the last row and column, which count what has no counterpart, get their own scale too.
    """
    last = len(names) - 1
    hues = {
        (row, column): 5 if last_apart and last in (row, column) else int(row != column)
        for row in range(len(names))
        for column in range(row + 1 if triangle else len(names))
    }
    most = {hue: max([1, *(counts[r][c] for (r, c), own in hues.items() if own == hue)]) for hue in {*hues.values()}}
    cells = {}
    for (row, column), hue in hues.items():
        count = counts[row][column]
        cells[row, column] = HeatMapCell(
            f"{count:,}" if count else "·",
            math.sqrt(count / most[hue]),
            f"{row_title} {names[row]}, {column_title} {names[column]}: {count:,}".strip(),
            link(row, column) if link and count else "",
            hue=hue,
        )
    return heat_map(title, names, names, cells, row_title=row_title, column_title=column_title)


def _width(words: Sequence[str]) -> float:
    return max(map(len, words), default=0) * CHARACTER_WIDTH


def _cell(cell: HeatMapCell, x: float, y: float, cell_width: float, cell_height: float) -> SafeString:
    # Never so strong that text on it is hard to read, in light or dark.
    strength = 0.42 * min(max(cell.heat, 0), 1)
    box = {"x": x + 1, "y": y + 1, "width": cell_width - 2, "height": cell_height - 2, "rx": 3}
    paint = {"class_": f"heat hue-{cell.hue}", "fill": HUES[cell.hue], "stroke": LINE}
    parts = [element("title", cell.note), element("rect", fill_opacity=strength, **box, **paint)]
    parts.append(text(cell.words, x + cell_width / 2, y + (17 if cell.second_line else cell_height / 2 + 4)))
    if cell.second_line:
        parts.append(text(cell.second_line, x + cell_width / 2, y + 33, font_size="11"))
    return element("a", *parts, href=cell.link, aria_label=cell.note) if cell.link else element("g", *parts)
