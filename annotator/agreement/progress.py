"""Each curator's pace and accuracy, label counts, and the forecast of the finishing day."""

import math
from collections.abc import Iterator
from datetime import date, timedelta

import numpy as np
from django.utils import timezone

from annotator.agreement.annotations import ASSISTED, BLIND, GOLD_ONLY, ProjectAnnotations
from annotator.corpus.models import State
from ml.agreement.accuracy import accuracy_against_gold
from ml.agreement.bootstrap import Estimate
from ml.agreement.report import Measures

RECENT_DAYS = 14
# A date further off than this would be false precision.
HORIZON_DAYS = 3_650


def _today() -> np.datetime64:
    return np.datetime64(timezone.now().date())


def periods(
    work: ProjectAnnotations, annotations: np.ndarray, shared: np.ndarray
) -> Iterator[tuple[date, str, list[int]]]:
    """The shared sentences by the day, week or month of their last annotation, whichever gives a readable chart."""
    dated = annotations & ~np.isnat(work.day) & np.isin(work.table.sentence, shared)
    latest_first = np.argsort(work.day[dated])[::-1]
    ids, last = np.unique(work.table.sentence[dated][latest_first], return_index=True)
    if not len(ids):
        return
    days = work.day[dated][latest_first][last]
    span = (days.max() - days.min()).item().days
    if span < 14:
        length, starts = "day", days
    elif span < 140:
        length, starts = "week", np.busday_offset(days, 0, roll="backward", weekmask="Mon")
    else:
        length, starts = "month", days.astype("datetime64[M]").astype("datetime64[D]")
    for start in np.unique(starts):
        yield start.item(), length, ids[starts == start].tolist()


def curators(work: ProjectAnnotations, chosen: np.ndarray) -> list[Measures]:
    table = work.table
    blind, assisted = (
        accuracy_against_gold(table, work.gold & work.checked, chosen & work.checked & work.made(kind))
        for kind in (BLIND, ASSISTED)
    )
    pairs = np.bincount(table.relations[0], minlength=len(chosen))
    recent = work.begun > _today() - RECENT_DAYS
    settled = np.isin(table.sentence, table.sentence[work.adjudicated])
    records = []
    for curator in np.unique(table.curator[chosen]).tolist():
        own = chosen & (table.curator == curator)
        seconds = work.seconds[own & work.usable & ~np.isnan(work.seconds)]
        # Until one of a curator's disputes is settled, their only gold is what they agreed with, so accuracy is 100%.
        meaningful = (own & settled).any() or not (own & work.disputed).any()
        accuracy, with_help = (
            each.get(curator, Estimate()) if meaningful else Estimate() for each in (blind, assisted)
        )
        records.append(
            {
                "name": work.names[curator],
                "sentences": int(own.sum()),
                "pairs": int(pairs[own & work.usable].sum()),
                "unusable": int((own & ~work.usable).sum()),
                "recent": int((own & recent).sum()),
                "median_seconds": round(float(np.median(seconds)), 1) if len(seconds) else None,
                "disputed": int((own & work.disputed).sum()),
                "gold_sentences": accuracy.sentences,
                "accuracy": accuracy,
                "assisted_accuracy": with_help,
            }
        )
    return records


def label_counts(work: ProjectAnnotations, chosen: np.ndarray, gold: np.ndarray) -> list[Measures]:
    """Counts pairs by label or, in a project without labels, mentions by type."""
    table, schema = work.table, work.table.schema
    terms = schema.current_labels or schema.mention_types
    owner = table.relations[0] if schema.labels else table.mentions[0]
    term = table.relations[3] if schema.labels else table.places.type[table.mentions[1]]
    masks = {"blind": chosen & work.made(BLIND), "assisted": chosen & work.made(ASSISTED), "gold": gold}
    counts = {name: np.bincount(term[mask[owner]], minlength=len(terms)) for name, mask in masks.items()}
    return [
        {"name": each.name} | {name: int(values[at]) for name, values in counts.items()}
        for at, each in enumerate(terms)
        if each.offered or any(values[at] for values in counts.values())
    ]


def forecast(work: ProjectAnnotations, states: dict[str, int], goal: int | None) -> Measures:
    """Uses the recent rate of newly labelled sentences, which already reflects the time spent on overlap."""
    total, today = sum(states.values()), _today()
    done = total - states[State.OPEN] - states[State.WAITING]
    remaining = max((goal or total) - done, 0)
    made = work.kind != GOLD_ONLY
    recent = made & (work.begun > today - RECENT_DAYS)
    new_sentences = len(np.setdiff1d(work.table.sentence[recent], work.table.sentence[made & ~recent]))
    dated = work.begun[made & ~np.isnat(work.begun)]
    days = min(RECENT_DAYS, (today - dated.min()).item().days + 1) if len(dated) else RECENT_DAYS
    needed = math.ceil(remaining * days / new_sentences) if new_sentences and remaining else None
    return {
        "pool": total,
        "goal": goal or total,
        "done": done,
        "disputed": states[State.DISPUTED],
        "remaining": remaining,
        "days_measured": days,
        "sentences_a_day": new_sentences / days,
        "days_left": needed,
        "finish": today.item() + timedelta(needed) if needed and needed <= HORIZON_DAYS else None,
    }
