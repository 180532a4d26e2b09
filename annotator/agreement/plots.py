"""The agreement dashboard's charts, as SVG."""

from collections.abc import Callable, Mapping, Sequence

from django.utils.safestring import SafeString

from annotator.agreement.study import AgreementStudy
from annotator.agreement.summaries import with_interval
from annotator.core.charts.heat_maps import HeatMapCell, confusion_matrix, heat_map
from annotator.core.charts.line_charts import ChartPoint, line_chart
from ml.agreement.bootstrap import Estimate
from ml.agreement.report import Measures


def _brief(figure: Estimate) -> str:
    return str(figure) if figure.value is None else f"{figure.value:z.2f}"


def pairs(study: AgreementStudy, link: Callable[[Sequence[str]], str] | None = None) -> SafeString:
    names, measure = study.report.shared.names, "Cohen's kappa" if study.has_labels else "Mentions, overlap F1"
    records = study.report.curator_pairs
    figures = [pair["kappa"] if study.has_labels else pair["mentions"]["overlap_f1"] for pair in records]
    values = [figure.value for figure in figures if figure.value is not None] or [0]
    # The colour scale follows the team's own range, with a minimum width so that noise does not look like a difference.
    palest = min(min(values) - 0.05, max(values) - 0.3)
    cells = {}
    for pair, figure in zip(records, figures, strict=True):
        first, second = pair["curators"]
        cells[names.index(second) - 1, names.index(first)] = HeatMapCell(
            _brief(figure),
            0 if figure.value is None else (figure.value - palest) / (max(values) - palest),
            f"{first} and {second}: {with_interval(figure)}; shared {study.noun}s: {pair['sentences']:,}",
            link(pair["curators"]) if link and pair["sentences"] else "",
            second_line=f"({_brief(pair['unmerged']['kappa'])})" if "unmerged" in pair else "",
        )
    caption = measure + (", merged (unmerged)" if study.options.merges else "")
    return heat_map(f"{caption}, for each two curators", names[1:], names[:-1], cells, column_title=caption)


def confusion(study: AgreementStudy, version: int = 0, link: Callable[[int, int], str] | None = None) -> SafeString:
    ratings, names = study.report.matrices[version], study.report.shared.names
    first, second = names if len(names) == 2 else ("One curator", "Another curator")
    return confusion_matrix(
        "Confusion matrix" + (", unmerged" if version else ""),
        study.categories(ratings),
        ratings.confusion().tolist(),
        row_title=first,
        column_title=second,
        link=link,
        triangle=len(names) != 2,
        last_apart=True,
    )


def _series(
    study: AgreementStudy, title: str, records: Mapping[float, Measures], ticks: dict[float, str], axis: str
) -> SafeString:
    figures: dict[str, Callable[[Measures], Estimate]]
    if not study.has_labels:
        figures = {
            "Overlap F1": lambda each: each["mentions"]["overlap_f1"],
            "Exact F1": lambda each: each["mentions"]["exact_f1"],
        }
    elif study.options.merges:
        figures = {
            "Alpha, merged": lambda each: each["alpha"],
            "Agreement, merged": lambda each: each["agreement"],
            "Alpha, unmerged": lambda each: each["unmerged"]["alpha"],
            "Agreement, unmerged": lambda each: each["unmerged"]["agreement"],
        }
    else:
        figures = {"Krippendorff's alpha": lambda each: each["alpha"], "Agreement": lambda each: each["agreement"]}
    lines = {
        name: [
            ChartPoint(x, figure.value, figure.interval, f"{name}, {ticks[x]}: {with_interval(figure)}")
            for x, record in records.items()
            if (figure := pick(record)).value is not None
        ]
        for name, pick in figures.items()
    }
    return line_chart(title, lines, ticks, x_title=axis, y_title="Bars are 95% intervals")


def calibration(study: AgreementStudy) -> SafeString:
    records: dict[float, Measures] = dict(enumerate(study.calibrations))
    ticks = {x: each["name"] for x, each in records.items()}
    return _series(study, "Agreement over calibration sets", records, ticks, "Calibration set")


def over_time(study: AgreementStudy) -> SafeString:
    records = {each["from"].toordinal(): each for each in study.over_time}
    period = study.over_time[0]["period"] if records else "day"
    ticks = {
        x: f"{each['from']:%b %Y}" if period == "month" else f"{each['from'].day} {each['from']:%b}"
        for x, each in records.items()
    }
    return _series(study, "Agreement over time", records, ticks, period.capitalize())


CHARTS: dict[str, Callable[[AgreementStudy], SafeString]] = {
    "pairs": pairs,
    "confusion": confusion,
    "unmerged": lambda study: confusion(study, -1),
    "calibration": calibration,
    "time": over_time,
}
