"""All the measures of one body of annotations. The dashboard, the API and the command show what is made here."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ml.agreement.alignment import MatchMode, SharedSentences, align
from ml.agreement.attributes import sentence_attributes
from ml.agreement.bootstrap import Counts, Estimate, Resamples
from ml.agreement.labels import label_f1, pairwise_counts, pairwise_estimates, team_counts, team_estimates
from ml.agreement.mentions import COUNTS, by_sentence, match_mentions, mention_estimates
from ml.agreement.ratings import Ratings, rate_mentions, rate_pairs
from ml.agreement.table import AnnotationTable

Measures = dict[str, Any]
# A subset of this many sentences can reuse the whole set's resamples, as its share of them varies little.
_LARGE_PART = 400


class AgreementReport:
    """Each part is worked out when it is first asked for. With merges, the `unmerged` measures are given too."""

    def __init__(
        self,
        table: AnnotationTable,
        names: Sequence[str],
        *,
        match: MatchMode = "exact",
        merges: Mapping[str, str] | None = None,
    ) -> None:
        self.shared = SharedSentences(table, names)
        self.group = align(self.shared, match)
        self._merges = [merges, {}] if merges else [{}]

    @cached_property
    def _ratings(self) -> list[Ratings]:
        return [rate_pairs(self.shared, self.group, merges) for merges in self._merges]

    @cached_property
    def matrices(self) -> list[Ratings]:
        """What confusion matrices are made of: the pairs, merged and then not, or else the mentions."""
        return self._ratings if self.shared.table.schema.labels else [rate_mentions(self.shared, self.group)]

    @cached_property
    def _resamples(self) -> Resamples:
        return Resamples(len(self.shared.ids))

    @cached_property
    def _counts(self) -> list[Counts]:
        return [team_counts(ratings, len(self.shared.ids)) for ratings in self._ratings]

    @cached_property
    def _pairwise(self) -> tuple[list[Measures], np.ndarray]:
        """The measures of every two curators, and what each place adds to their pooled mention counts."""
        shared, records = self.shared, []
        pooled = np.zeros((len(COUNTS), len(shared.places)), np.int64)
        for first, second, both in shared.curator_pairs():
            matched = match_mentions(shared, first, second, both)
            pooled += matched
            counts = {name: values[both] for name, values in by_sentence(shared, matched).items()}
            judged = [pairwise_counts(ratings, first, second, both) for ratings in self._ratings]
            totals, *others = self._resamples.totals_of_each([counts, *judged], np.flatnonzero(both))
            labels = [pairwise_estimates(*each) for each in zip(self._ratings, judged, others, strict=True)]
            records.append(
                {"curators": [shared.names[first], shared.names[second]], "sentences": int(both.sum())}
                | _with_unmerged(labels)
                | {"mentions": mention_estimates(counts, totals)}
            )
        return records, pooled

    @property
    def curator_pairs(self) -> list[Measures]:
        return self._pairwise[0]

    @cached_property
    def team(self) -> Measures:
        votes = self._ratings[0].votes()
        matched = votes[:, :-1].sum(axis=1) > 1
        sizes = {
            "curators": int(self.shared.annotated.any(axis=1).sum()),
            "sentences": len(self.shared.ids),
            "matched": int(matched.sum()),
            "unmatched": int((~matched).sum()),
            # Matched between some of the sentence's curators, but not all.
            "partly_matched": int((matched & (votes[:, -1] > 0)).sum()),
        }
        return sizes | _with_unmerged([self._team(*each) for each in zip(self._ratings, self._counts, strict=True)])

    def _team(self, ratings: Ratings, counts: Counts) -> Measures:
        filled = team_counts(ratings, len(self.shared.ids), with_unmatched=True)
        record: Measures = {"labels": {}}
        for suffix, each in (("", counts), ("_with_unmatched", filled)):
            totals = self._resamples.totals(each)
            record |= {name + suffix: value for name, value in team_estimates(each, totals).items()}
            for label, value in label_f1(ratings, each, totals).items():
                record["labels"].setdefault(label, {})[f"f1{suffix}"] = value
        return record

    @cached_property
    def attributes(self) -> list[Measures]:
        return sentence_attributes(self.shared, self.group, self._resamples)

    @cached_property
    def mentions(self) -> Measures:
        pooled, terms = self._pairwise[1], self.shared.table.schema.mention_types
        kinds = np.unique(self.shared.type)
        types = {terms[kind].name: self._mentions(pooled * (self.shared.type == kind)) for kind in kinds}
        return self._mentions(pooled) | {"types": types}

    def _mentions(self, matched: np.ndarray) -> Measures:
        counts = by_sentence(self.shared, matched)
        sizes = {"compared": int(counts["all"].sum()), "ehost_matches": int(counts["ehost"].sum())}
        return sizes | mention_estimates(counts, self._resamples.totals(counts))

    @cached_property
    def _mention_counts(self) -> Counts:
        return by_sentence(self.shared, self._pairwise[1])

    def part(self, sentence_ids: Collection[int]) -> Measures:
        """The team's main figures on some sentences, such as a calibration set."""
        rows = np.flatnonzero(np.isin(self.shared.ids, list(sentence_ids)))
        own: list[Counts] = [
            {name: values[rows] for name, values in counts.items()} for counts in (self._mention_counts, *self._counts)
        ]
        large = len(rows) >= _LARGE_PART
        totals = self._resamples.totals_of_each(own, rows) if large else Resamples(len(rows)).totals_of_each(own)
        mentions, *judged = zip(own, totals, strict=True)
        sizes = {"sentences": len(rows), "matched": int(self._counts[0]["items"][rows].sum())}
        sizes["unmatched"] = int(np.isin(self._ratings[0].sentence, rows).sum()) - sizes["matched"]
        labels = _with_unmerged([team_estimates(*each) for each in judged])
        return sizes | labels | {"mentions": mention_estimates(*mentions)}


def _with_unmerged(versions: Sequence[Measures]) -> Measures:
    return versions[0] | {"unmerged": versions[1]} if len(versions) > 1 else versions[0]


def json_ready(value: Any) -> Any:
    """For JSON: each estimate becomes a number or None, and its interval goes under `intervals` beside it."""
    if isinstance(value, Estimate):
        return value.value
    if isinstance(value, list):
        return [json_ready(each) for each in value]
    if not isinstance(value, dict):
        return value
    intervals = {name: each.interval for name, each in value.items() if isinstance(each, Estimate)}
    return {name: json_ready(each) for name, each in value.items()} | ({"intervals": intervals} if intervals else {})
