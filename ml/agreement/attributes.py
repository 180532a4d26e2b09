"""Agreement on each attribute, among the curators who have the relation, the mention or the paper that it is on."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np

from ml.agreement.alignment import SharedSentences
from ml.agreement.bootstrap import Estimate, Resamples
from ml.agreement.documents import answer
from ml.agreement.labels import pairwise_counts, pairwise_estimates, team_counts, team_estimates
from ml.agreement.ratings import ABSENT, Category, Ratings, pair_groups, ratings_of
from ml.agreement.table import value_codes
from ml.markup import Attributes
from ml.schema import NO_RELATION, Attribute, Schema

_FIGURES = ("agreement", "kappa", "fleiss_kappa", "alpha", "ac1")


def sentence_attributes(shared: SharedSentences, group: np.ndarray, resamples: Resamples) -> list[dict[str, Any]]:
    """A relation's attribute is compared wherever two curators relate the pair, even by different labels."""
    table, schema = shared.table, shared.table.schema
    related = np.array([label.name != NO_RELATION for label in schema.current_labels], bool)[table.relations[3]]
    pairs = np.sort(pair_groups(shared, group), axis=0)[:, related]
    mentions = group[np.searchsorted(shared.places, table.mentions[1])][None]
    levels = (
        (schema.attributes_on("relation"), pairs, table.relations[0, related], table.relation_values[:, related]),
        (schema.attributes_on("mention"), mentions, table.mentions[0], table.mention_values),
    )
    records = []
    for attributes, groups, owner, values in levels:
        for attribute, codes in zip(attributes, values, strict=True):
            ratings = ratings_of(shared, _categories(attribute), groups, owner, codes)
            records.append(_record(attribute, ratings, resamples, len(shared.ids)))
    return records


def document_attributes(papers: Collection[Mapping[int, Attributes]], schema: Schema) -> list[dict[str, Any]]:
    """`papers` has each curator's values for each paper. The intervals are from resampling papers."""
    curators = sorted({curator for paper in papers for curator in paper})
    resamples, records = Resamples(len(papers)), []
    for attribute in schema.attributes_on("document"):
        codes = {False: 0, **value_codes(attribute)}
        answers = (answer(attribute, paper.get(curator, {})) for curator in curators for paper in papers)
        grid = np.array([ABSENT if each is None else codes[each] for each in answers], np.int16)
        items = np.arange(len(papers))
        ratings = Ratings(_categories(attribute), items, items[None], grid.reshape(len(curators), len(papers)))
        records.append(_record(attribute, ratings, resamples, len(papers)))
    return records


def _categories(attribute: Attribute) -> list[Category]:
    """In the order of `value_codes`."""
    names: Iterable[str] = ("", *(attribute.values or ("yes",)))
    return [Category(name) for name in names]


def _record(attribute: Attribute, ratings: Ratings, resamples: Resamples, units: int) -> dict[str, Any]:
    rated = (ratings.grid != ABSENT) & (ratings.grid != ratings.unmatched)
    matched = rated.sum(axis=0) > 1
    stated = matched & (rated & (ratings.grid > 0)).any(axis=0)
    record = {"name": attribute.name, "on": attribute.on, "matched": int(matched.sum()), "set": int(stated.sum())}
    record |= dict.fromkeys(_FIGURES, Estimate())
    if not stated.any():
        # Nobody has used it, and 100% would say that they use it alike.
        return record
    counts = team_counts(ratings, units)
    record |= team_estimates(counts, resamples.totals(counts))
    if len(curators := np.flatnonzero(rated[:, matched].any(axis=1))) == 2:
        shared = Ratings(ratings.categories, ratings.sentence[matched], ratings.groups, ratings.grid[:, matched])
        counts = pairwise_counts(shared, curators[0], curators[1], np.ones(units, bool))
        record["kappa"] = pairwise_estimates(shared, counts, resamples.totals(counts))["kappa"]
    else:
        del record["kappa"]
    return record
