"""A trained model's card as pages, the API and the command show it."""

from datetime import datetime
from typing import NamedTuple

import msgspec

from ml.causal.corpora.catalogue import CATALOGUE
from models_app.causal.models import TrainedModel


class CausalModelInfo(msgspec.Struct):
    """`figures` are on held-out data, by row and measure. `corpora` and `gold_sentences` count training sentences."""

    version: int
    created: datetime
    gold_sentences: int
    encoder_name: str
    encoder_note: str
    classifier: str
    corpora: dict[str, int]
    figures: dict[str, dict[str, int | float | None]]


class FigureTable(NamedTuple):
    measures: tuple[str, ...]
    rows: list[tuple[str, list[str]]]

    @property
    def headed_rows(self) -> list[tuple[str, list[tuple[str, str]]]]:
        """Each cell with its measure, for a phone, where a row is a block."""
        return [(name, list(zip(self.measures, cells, strict=True))) for name, cells in self.rows]


def describe_model(trained: TrainedModel) -> CausalModelInfo:
    # The projects' names are left out, since a member of one project must not learn of the others.
    known = {"version": trained.pk, "created": trained.created, "gold_sentences": sum(trained.gold.values())}
    return msgspec.convert(trained.card | known, CausalModelInfo)


def tables_of(info: CausalModelInfo) -> list[FigureTable]:
    """Rows with the same measures share a table."""
    tables: dict[tuple[str, ...], FigureTable] = {}
    for name, figures in sorted(info.figures.items()):
        measures = tuple(sorted(figures))
        table = tables.setdefault(
            measures, FigureTable(tuple(each.replace("_", " ").capitalize() for each in measures), [])
        )
        what, comma, corpus = name.rpartition(", ")
        table.rows.append(
            (what + comma + title_of_corpus(corpus), [_format_figure(figures[each]) for each in measures])
        )
    return list(tables.values())


def title_of_corpus(name: str) -> str:
    return CATALOGUE[name].title if name in CATALOGUE else name


def _format_figure(value: float | None) -> str:
    return "–" if value is None else f"{value:,.0f}" if isinstance(value, int) or value > 1 else f"{value:.3f}"
