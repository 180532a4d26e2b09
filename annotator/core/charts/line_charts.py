"""A line chart with intervals."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from django.utils.safestring import SafeString

from annotator.core.charts.svg import CHARACTER_WIDTH, HUES, LINE, element, shortened, svg_document, text

WIDTH, HEIGHT = 440, 270
LEFT, RIGHT, TOP = 46, 10, 24
# Lines differ by dash and marker as well as by colour.
DASHES = ("none", "6 3", "2 3", "8 3 2 3")
MARKERS = ("m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0", "m-3.5-3.5h7v7h-7z", "m0-5l5 9h-10z", "m0-5l5 5l-5 5l-5-5z")

Scale = Callable[[float], float]


class ChartPoint(NamedTuple):
    x: float
    y: float
    interval: tuple[float, float] | None = None
    # The point's tooltip.
    note: str = ""


def line_chart(
    title: str,
    lines: Mapping[str, Sequence[ChartPoint]],
    ticks: Mapping[float, str],
    *,
    x_title: str = "",
    y_title: str = "",
) -> SafeString:
    """The y axis covers 0 to 1, and more if it must. `ticks` names places on the x axis; crowded ones are dropped."""
    points = [point for line in lines.values() for point in line]
    y_ticks = _y_ticks([value for point in points for value in (point.y, *(point.interval or ()))])
    xs = [*ticks, *(point.x for point in points)] or [0]
    bottom = HEIGHT - (44 if x_title else 26)
    x_scale = _scale(min(xs), max(xs), LEFT + 40, WIDTH - RIGHT - 40)
    y_scale = _scale(y_ticks[0], y_ticks[-1], bottom, TOP)
    parts = [text(y_title, 4, 12, anchor="start", soft=True), text(x_title, WIDTH / 2, HEIGHT - 8, soft=True)]
    for level in y_ticks:
        parts.append(element("path", class_="rule", d=f"M{LEFT} {y_scale(level):.1f}H{WIDTH - RIGHT}", stroke=LINE))
        parts.append(text(f"{level:g}", LEFT - 8, y_scale(level) + 4, anchor="end", soft=True))
    parts += _x_tick_labels(ticks, x_scale, bottom + 18)
    for number, (name, line) in enumerate(lines.items()):
        # Set a little apart, so that one interval does not hide another.
        shift = (number - (len(lines) - 1) / 2) * 5
        x, y = LEFT + number % 2 * 200, HEIGHT + 8 + number // 2 * 18
        key = _series(number, f"M{x} {y}h26", [(x + 13, y, "")])
        parts += [_line(number, line, x_scale, y_scale, shift), key, text(name, x + 32, y + 4, anchor="start")]
    return svg_document(title, WIDTH, HEIGHT + 4 + 18 * math.ceil(len(lines) / 2), parts)


def _y_ticks(values: Sequence[float]) -> list[float]:
    low, high = min([0, *values]), max([1, *values])
    power = 10 ** math.floor(math.log10((high - low) / 7))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor * 7 >= high - low)
    return [round(n * step, 6) for n in range(math.floor(low / step), math.ceil(round(high / step, 6)) + 1)]


def _scale(low: float, high: float, start: float, end: float) -> Scale:
    return lambda value: start + (end - start) * ((value - low) / (high - low) if high > low else 0.5)


def _x_tick_labels(ticks: Mapping[float, str], x_scale: Scale, y: float) -> list[SafeString]:
    parts, taken = [], 0.0
    for place, name in sorted(ticks.items()):
        words = shortened(name, 13)
        half = len(words) * CHARACTER_WIDTH / 2
        if x_scale(place) - half >= taken:
            parts.append(text(words, x_scale(place), y, soft=True))
            taken = x_scale(place) + half + 6
    return parts


def _line(number: int, points: Sequence[ChartPoint], x_scale: Scale, y_scale: Scale, shift: float) -> SafeString:
    spots = [(x_scale(point.x) + shift, y_scale(point.y), point.note) for point in points]
    whiskers = "".join(
        f"M{x - 3:.1f} {y_scale(point.interval[0]):.1f}h6h-3V{y_scale(point.interval[1]):.1f}h-3h6"
        for (x, _, _), point in zip(spots, points, strict=True)
        if point.interval
    )
    path = "".join(f"{'L' if at else 'M'}{x:.1f} {y:.1f}" for at, (x, y, _) in enumerate(spots))
    return _series(number, path, spots, whiskers)


def _series(number: int, path: str, spots: Sequence[tuple[float, float, str]], whiskers: str = "") -> SafeString:
    style, hue = number % len(DASHES), number % len(HUES)
    markers = (
        element("path", element("title", note), d=f"M{x:.1f} {y:.1f}{MARKERS[style]}", stroke="none")
        for x, y, note in spots
    )
    return element(
        "g",
        element("path", d=whiskers, fill="none", opacity=0.7),
        element("path", d=path, fill="none", stroke_width=2, stroke_dasharray=DASHES[style]),
        *markers,
        class_=f"series hue-{hue}",
        fill=HUES[hue],
        stroke=HUES[hue],
    )
