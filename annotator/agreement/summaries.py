"""The dashboard's headline figures, and the sentences that explain them."""

from typing import NamedTuple

import numpy as np

from annotator.agreement.study import AgreementStudy
from annotator.core.template_filters import counted
from ml.agreement.bootstrap import Estimate
from ml.agreement.report import Measures

# Landis and Koch (1977): the top of each band.
BANDS = {0.2: "slight", 0.4: "fair", 0.6: "moderate", 0.8: "substantial", 1: "almost perfect"}
# With fewer sentences than this, a bootstrap interval is unreliable.
FEW_SENTENCES = 30
# A calibration set or period with fewer sentences than this is left out of the trend.
TOO_FEW_SENTENCES = 10


class Headline(NamedTuple):
    name: str
    figure: Estimate
    unmerged: Estimate | None = None


def with_interval(figure: Estimate) -> str:
    return f"{figure} (95% CI {figure.range})" if figure.interval else str(figure)


def kappa_band(kappa: float) -> str:
    return (
        "no better than chance" if kappa <= 0 else next(name for top, name in BANDS.items() if round(kappa, 3) <= top)
    )


def headline(name: str, record: Measures, key: str) -> Headline:
    return Headline(name, record[key], record.get("unmerged", {}).get(key))


def kappas(study: AgreementStudy) -> tuple[Headline, Headline]:
    """Kappa on matched pairs, and kappa with unmatched pairs. Cohen's for two curators, and Fleiss' for more."""
    name, key = ("Cohen's kappa", "kappa") if study.only_pair else ("Fleiss' kappa", "fleiss_kappa")
    record = study.only_pair or study.report.team
    return headline(name, record, key), headline("Kappa with unmatched pairs", record, f"{key}_with_unmatched")


def headlines(study: AgreementStudy) -> list[Headline]:
    mentions = study.report.mentions
    exact = Headline("Mentions, exact F1", mentions["exact_f1"])
    if not study.has_labels:
        return [exact, Headline("Mentions, overlap F1", mentions["overlap_f1"]), Headline("eHOST", mentions["ehost"])]
    return [headline("Agreement on matched pairs", study.report.team, "agreement"), *kappas(study), exact]


def reliability_summary(study: AgreementStudy) -> str:
    team, mentions = study.report.team, study.report.mentions
    if not team["sentences"]:
        return f"No data: no two curators have labelled the same {study.noun} blind."
    if study.has_labels:
        text = _label_reliability(study)
    else:
        text = f"Mentions agree with F1 {mentions['overlap_f1']} by overlap, and {mentions['exact_f1']} exactly."
    if team["sentences"] < FEW_SENTENCES:
        text += f" This rests on only {counted(team['sentences'], study.noun)}, so take it as a first look."
    return text


def _label_reliability(study: AgreementStudy) -> str:
    team, (kappa, second) = study.report.team, kappas(study)
    if not team["matched"]:
        return f"No data: the curators share {study.noun}s, but no two of them labelled the same pair."
    if kappa.figure.value is None:
        return "Kappa is undefined: every matched pair has one and the same label, so chance alone would agree."
    text = f"Agreement is {kappa_band(kappa.figure.value)}"
    if kappa.unmerged and kappa.unmerged.value is not None:
        text += f" after merging, and {kappa_band(kappa.unmerged.value)} without"
    elif kappa.figure.interval and len(ends := dict.fromkeys(map(kappa_band, kappa.figure.interval))) > 1:
        text += f" (the interval runs from {' to '.join(ends)})"
    text += "."
    worst = min(value for value in (kappa.figure.value, second.figure.value) if value is not None)
    if kappa_band(worst) != kappa_band(kappa.figure.value):
        text += f" With the unmatched pairs it is {kappa_band(worst)}."
    if worst > 0.8:
        return f"{text} One curator's labels can be relied on."
    if worst > 0.6:
        return f"{text} That is usable; settling the disputes will show what the guidelines lack."
    return f"{text} Do not rely on one curator's labels yet: settle the disputes, and sharpen the guidelines."


def disagreement_summary(study: AgreementStudy) -> str:
    ratings, team = study.report.matrices[0], study.report.team
    counts = ratings.confusion()[:-1, :-1]
    split = np.tril(counts + counts.T, -1)
    text = []
    if split.any():
        row, column = np.unravel_index(split.argmax(), split.shape)
        names = study.categories(ratings)
        text.append(
            f"Most often between {names[column]} and {names[row]}: "
            f"{split.max():,} of {counted(int(split.sum()), 'disagreement')}."
        )
    elif counts.any():
        text.append(f"Nowhere on the {'labels of matched pairs' if study.has_labels else 'types of matched mentions'}.")
    if team["unmatched"]:
        share = team["unmatched"] / (team["matched"] + team["unmatched"])
        ends = "entities" if study.project.schema.whole_documents else "mentions"
        text.append(
            f"Only one curator labelled {counted(team['unmatched'], 'pair')} ({share:.0%} of all): "
            f"the others marked different {ends}, or left the pair unjudged."
        )
    elif not study.has_labels and (lone := int(ratings.confusion().sum() - counts.sum())):
        text.append(f"In {counted(lone, 'comparison')}, one curator has a mention that the other lacks.")
    if differing := [each for each in study.attributes if each["set"] and each["agreement"].value < 1]:
        lowest = min(differing, key=lambda each: each["agreement"].value)
        text.append(f"Of the attributes, {lowest['name']} has the lowest agreement: {lowest['agreement']}.")
    return " ".join(text) or "No data yet."


def trend_summary(study: AgreementStudy) -> str:
    name = "Alpha" if study.has_labels else "Overlap F1"
    sets = [(each["name"], each) for each in study.calibrations]
    times = [(f"the {each['period']} of {each['from'].day} {each['from']:%B}", each) for each in study.over_time]
    for series in (sets, times):
        figures = [
            (when, each["alpha"] if study.has_labels else each["mentions"]["overlap_f1"]) for when, each in series
        ]
        known = [
            (when, figure, figure.interval or (figure.value, figure.value))
            for when, figure in figures
            if figure.value is not None and figure.sentences >= TOO_FEW_SENTENCES
        ]
        if len(known) < 2:
            continue
        (then, first, before), (now, last, after) = known[0], known[-1]
        verdict = (
            "Yes." if after[0] > before[1] else "No, it has fallen." if after[1] < before[0] else "No clear change."
        )
        text = f"{verdict} {name} went from {first} in {then} to {last} in {now}"
        if study.options.merges:
            unmerged = {when: each["unmerged"]["alpha"] for when, each in series}
            text += f" (unmerged, from {unmerged[then]} to {unmerged[now]})"
        return f"{text}."
    return (
        f"Too early to say. It takes two calibration sets, or two periods, of {TOO_FEW_SENTENCES} shared {study.noun}s."
    )


def forecast_summary(study: AgreementStudy) -> str:
    forecast = study.forecast
    disputes = f", of which {forecast['disputed']:,} in dispute" if forecast["disputed"] else ""
    done = f"{forecast['done']:,} of {counted(forecast['goal'], study.noun)} labelled{disputes}."
    if not forecast["remaining"]:
        return done
    if forecast["goal"] > forecast["pool"]:
        done += f" The project has only {forecast['pool']:,}, so import more."
    days = "today" if forecast["days_measured"] == 1 else f"in the last {forecast['days_measured']} days"
    if not forecast["days_left"]:
        return f"{done} No new {study.noun} was labelled here {days}, so there is no pace to go by."
    day = forecast["finish"]
    when = f"around {day.day} {day:%B %Y}" if day else "in over ten years"
    return f"{done} At {forecast['sentences_a_day']:,.1f} a day, as {days}, you finish {when}."


def scope_summary(study: AgreementStudy) -> str:
    """Says how much work the figures are based on, and how much was left out."""
    team, counts = study.report.team, study.counts
    text = (
        f"Blind work on {counted(team['sentences'], 'shared ' + study.noun)} by {counted(team['curators'], 'curator')}"
    )
    if study.has_labels:
        text += f": {counted(team['matched'], 'matched pair')} and {team['unmatched']:,} unmatched"
    if team["partly_matched"]:
        text += f"; {team['partly_matched']:,} of the matched lack some curator"
    return (
        f"{text}. Annotations left out: {counts['unusable']:,} marked unusable, {counts['assisted']:,} made with "
        f"suggestions or precedents, {counts['after_seeing_others']:,} first made after seeing others' work."
    )
