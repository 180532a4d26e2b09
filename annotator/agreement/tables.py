"""The agreement tables. Each is defined once, for the page, the CSV download and the command."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from annotator.agreement.progress import RECENT_DAYS
from annotator.agreement.study import EITHER_CURATOR, AgreementStudy, quote_reserved_names
from ml.agreement.bootstrap import Estimate
from ml.agreement.report import AgreementReport, Measures


class TableCell(NamedTuple):
    words: str
    interval: str = ""
    number: bool = True


@dataclass(frozen=True)
class ReportTable:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]

    @property
    def cells(self) -> list[list[TableCell]]:
        return [[_cell(value) for value in row] for row in self.rows]

    @property
    def headings(self) -> list[TableCell]:
        first = self.rows[0] if self.rows else self.columns
        return [
            TableCell(name, number=not isinstance(value, str)) for name, value in zip(self.columns, first, strict=True)
        ]

    def for_csv(self) -> Iterator[list[Any]]:
        """An estimate becomes three columns: its value and the two ends of its interval."""
        wide = [any(isinstance(row[at], Estimate) for row in self.rows) for at in range(len(self.columns))]
        ends = ("", ", 95% low", ", 95% high")
        yield [name + end for name, split in zip(self.columns, wide, strict=True) for end in ends[: 3 if split else 1]]
        for row in self.rows:
            yield [
                part
                for value, split in zip(row, wide, strict=True)
                for part in (_value_and_interval(value) if split else [value])
            ]

    def as_text(self) -> str:
        rows = [
            [f"{cell.words} ({cell.interval})" if cell.interval else cell.words for cell in row] for row in self.cells
        ]
        lines = [list(self.columns), *rows]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        lines.insert(1, ["-" * width for width in widths])
        return "\n".join([self.title, *("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)])


def _cell(value: Any) -> TableCell:
    if isinstance(value, Estimate):
        return TableCell(str(value), value.range)
    if isinstance(value, str):
        return TableCell(value, number=False)
    return TableCell("–" if value is None else f"{value:,}")


def _value_and_interval(value: Estimate | None) -> list[Any]:
    if value is None or value.value is None:
        return [value and str(value), None, None]
    return [round(number, 4) for number in (value.value, *(value.interval or ()))] + [None, None] * (not value.interval)


def _table(study: AgreementStudy, title: str, records: Sequence[Measures], columns: Mapping[str, str]) -> ReportTable:
    """`columns` maps headings to keys. With merges, a key that ends in * gets a merged and an unmerged column."""
    getters: dict[str, tuple[bool, str]] = {}
    for heading, key in columns.items():
        if key.endswith("*") and study.options.merges:
            getters |= {f"{heading}, merged": (False, key[:-1]), f"{heading}, unmerged": (True, key[:-1])}
        else:
            getters[heading] = False, key.rstrip("*")
    rows = [[(each.get("unmerged", {}) if raw else each).get(key) for raw, key in getters.values()] for each in records]
    return ReportTable(title, list(getters), rows)


def _measures(study: AgreementStudy, title: str, report: AgreementReport, only_pair: Measures | None) -> ReportTable:
    sources = [
        ("Percent agreement", report.team, "agreement"),
        ("Cohen's kappa", only_pair, "kappa"),
        ("Fleiss' kappa", report.team, "fleiss_kappa"),
        ("Krippendorff's alpha", report.team, "alpha"),
        ("Gwet's AC1", report.team, "ac1"),
    ]

    def both(record: Measures, key: str) -> Measures:
        return {"matched": record[key], "all": record[f"{key}_with_unmatched"]}

    records = [
        {"name": name, **both(record, key), "unmerged": both(record.get("unmerged", record), key)}
        for name, record, key in sources
        if record and study.has_labels
    ]
    return _table(study, title, records, {"Measure": "name", "Matched pairs": "matched*", "With unmatched": "all*"})


def measures(study: AgreementStudy) -> ReportTable:
    return _measures(study, "Agreement on labels", study.report, study.only_pair)


def assisted(study: AgreementStudy) -> ReportTable:
    table = _measures(study, "Agreement where somebody had help", study.assisted, None)
    return table if study.assisted.team["sentences"] else ReportTable(table.title, table.columns, [])


def curator_pairs(study: AgreementStudy) -> ReportTable:
    records = [
        pair | pair["mentions"] | {"first": pair["curators"][0], "second": pair["curators"][1]}
        for pair in study.report.curator_pairs
    ]
    labels = {
        "Matched": "matched",
        "Only first": "only_first",
        "Only second": "only_second",
        "Agreement": "agreement*",
        "Kappa": "kappa*",
        "Kappa with unmatched": "kappa_with_unmatched*",
    }
    figures = labels if study.has_labels else {"Exact F1": "exact_f1", "Overlap F1": "overlap_f1", "eHOST": "ehost"}
    columns = {"First": "first", "Second": "second", f"{study.noun.capitalize()}s": "sentences"} | figures
    return _table(study, "Each two curators", records, columns)


def labels(study: AgreementStudy) -> ReportTable:
    team = study.report.team
    unmerged = team.get("unmerged", team)["labels"]
    records = [{"name": name, **team["labels"].get(name, {}), "unmerged": each} for name, each in unmerged.items()]
    columns = {"Label": "name", "F1": "f1*", "F1 with unmatched": "f1_with_unmatched*"}
    return _table(study, "Agreement on each label", records, columns)


def mentions(study: AgreementStudy) -> ReportTable:
    overall = study.report.mentions
    total = "All types"
    shown = quote_reserved_names(overall["types"], [total])
    records = [each | {"name": shown[name]} for name, each in overall["types"].items()]
    if len(records) != 1:
        records.append(overall | {"name": total})
    columns = {"Type": "name", "Mentions compared": "compared", "Exact F1": "exact_f1", "Overlap F1": "overlap_f1"}
    return _table(
        study, "Agreement on mentions", records, columns | {"eHOST": "ehost", "eHOST matches": "ehost_matches"}
    )


def attributes(study: AgreementStudy) -> ReportTable:
    """Empty until two curators have something to compare."""
    records = study.attributes if any(each["matched"] for each in study.attributes) else []
    cohen = all("kappa" in each for each in records)
    kappa = {"Cohen's kappa": "kappa"} if cohen else {"Fleiss' kappa": "fleiss_kappa"}
    columns = {"Attribute": "name", "On": "on", "Compared": "matched", "Set": "set", "Agreement": "agreement"}
    return _table(study, "Agreement on each attribute", records, columns | kappa | {"Alpha": "alpha"})


def _series(study: AgreementStudy, title: str, records: Sequence[Measures], first: Mapping[str, str]) -> ReportTable:
    figures = {"Matched": "matched", "Unmatched": "unmatched", "Agreement": "agreement*", "Alpha": "alpha*"}
    columns = {**first, f"{study.noun.capitalize()}s shared": "sentences", **(figures if study.has_labels else {})}
    columns |= {"Mentions, exact F1": "exact_f1"} | ({} if study.has_labels else {"Overlap F1": "overlap_f1"})
    return _table(study, title, [each | each["mentions"] for each in records], columns)


def calibration(study: AgreementStudy) -> ReportTable:
    first = {"Set": "name", "Guidelines version": "guidelines", "Size": "size"}
    return _series(study, "Calibration sets", study.calibrations, first)


def over_time(study: AgreementStudy) -> ReportTable:
    records = [each | {"from": each["from"].isoformat()} for each in study.over_time]
    return _series(study, "Over time", records, {f"The {records[0]['period']} of" if records else "From": "from"})


def label_counts(study: AgreementStudy) -> ReportTable:
    name = "Label" if study.has_labels else "Type"
    columns = {name: "name", "Blind": "blind", "With help": "assisted", "In gold": "gold"}
    return _table(study, f"{name} counts", study.label_counts, columns)


def curators(study: AgreementStudy) -> ReportTable:
    columns = {
        "Curator": "name",
        f"{study.noun.capitalize()}s": "sentences",
        **({"Pairs": "pairs"} if study.has_labels else {}),
        "Unusable": "unusable",
        f"Last {RECENT_DAYS} days": "recent",
        "Median seconds": "median_seconds",
        "In dispute": "disputed",
        "Checked by gold": "gold_sentences",
        "Accuracy": "accuracy",
        **({"Accuracy with help": "assisted_accuracy"} if study.counts["assisted"] else {}),
    }
    return _table(study, "Each curator's pace and accuracy", study.curators, columns)


def confusion(study: AgreementStudy, version: int = 0) -> ReportTable:
    ratings, curators = study.report.matrices[version], study.report.shared.names
    names = study.categories(ratings)
    corner = f"Rows: {curators[0]}; columns: {curators[1]}" if len(curators) == 2 else EITHER_CURATOR
    rows = [[name, *counts] for name, counts in zip(names, ratings.confusion().tolist(), strict=True)]
    return ReportTable("Confusion matrix", [corner, *names], rows)


def paper(study: AgreementStudy) -> ReportTable:
    """The team's figures in one table."""
    overall, each_label = measures(study), labels(study)
    rows = [*overall.rows, *([f"F1, {name}", *figures] for name, *figures in each_label.rows)]
    blank = [None] * (len(overall.columns) - 1) if rows else []
    rows = [[*row, None] for row in rows]
    for name, _, *figures, _ in mentions(study).rows:
        kinds = ("exact F1", "overlap F1", "eHOST")
        rows += [[f"Mentions ({name}), {kind}", *blank, value] for kind, value in zip(kinds, figures, strict=True)]
    columns = [*overall.columns[: len(blank) + 1], "Mentions"]
    return ReportTable("Inter-annotator agreement, with 95% intervals", columns, rows)


TABLES: dict[str, Callable[[AgreementStudy], ReportTable]] = {
    "measures": measures,
    "pairs": curator_pairs,
    "labels": labels,
    "mentions": mentions,
    "attributes": attributes,
    "assisted": assisted,
    "calibration": calibration,
    "time": over_time,
    "counts": label_counts,
    "curators": curators,
}
DOWNLOADS: dict[str, Callable[[AgreementStudy], ReportTable]] = {
    **TABLES,
    "confusion": confusion,
    "unmerged": lambda study: confusion(study, -1),
    "paper": paper,
}
