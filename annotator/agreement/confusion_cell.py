"""The sentences behind a cell of the confusion matrix."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from annotator.agreement.study import AgreementStudy
from annotator.corpus.models import Sentence
from annotator.curation.blinding import show_derived
from annotator.curation.display import display_markup, hue_of, text_pieces
from annotator.projects.models import Member
from ml.agreement.ratings import ABSENT
from ml.errors import InputError
from ml.markup import Mention, load_markup


class ConfusionCell:
    """`study` must have been made for the lead who reads this, so that withheld sentences are not counted."""

    def __init__(self, study: AgreementStudy, row: str, column: str) -> None:
        self._study, self._shared, self._ratings = study, study.report.shared, study.report.matrices[0]
        self._names = study.categories(self._ratings)
        if unknown := [name for name in (row, column) if name not in self._names]:
            raise InputError(f"The confusion matrix has no row or column {unknown[0][:80]!r}.")
        self.items = self._ratings.in_cell(self._names.index(row), self._names.index(column))
        self._sentence_of = self._shared.ids[self._ratings.sentence[self.items]]
        self.sentence_ids: list[int] = np.unique(self._sentence_of).tolist()

    def show_to(self, lead: Member, ids: Sequence[int]) -> list[dict[str, Any]]:
        sentences = Sentence.objects.filter(pk__in=ids).select_related("document").order_by("pk")
        return [self._entry(sentence) for sentence in show_derived(lead, sentences, lambda each: each.pk)]

    def _entry(self, sentence: Sentence) -> dict[str, Any]:
        study, work = self._study, self._study.work
        items = self.items[self._sentence_of == sentence.pk]
        ends = [[self._mention(group) for group in self._ratings.groups[:, item]] for item in items]
        schema, blind = study.project.schema, np.flatnonzero(study.blind & (work.table.sentence == sentence.pk))
        markups = {work.names[work.table.curator[at]]: load_markup(work.counted[at].markup_json) for at in blind}
        firsts = {mention.spans for pair in ends for mention in pair}
        entities = (entity for markup in markups.values() for entity in schema.entities(markup.mentions))
        marked = [mention for entity in entities if entity.spans in firsts for mention in entity.mentions]
        return {
            "sentence": sentence,
            "pieces": text_pieces(sentence.text, marked),
            "rows": [
                {"ends": [mention.surface(sentence.text) for mention in pair], "answers": self._answers(item)}
                for item, pair in zip(items, ends, strict=True)
            ],
            "works": [(name, display_markup(sentence.text, markups[name], schema)) for name in sorted(markups)],
        }

    def _mention(self, group: int) -> Mention:
        table = self._shared.table
        if table.schema.whole_documents and table.schema.labels:
            return Mention("", table.entities.shapes[group])
        return Mention("", table.places.shapes[table.places.shape[self._shared.places[group]]])

    def _answers(self, item: int) -> list[dict[str, Any]]:
        """Each answer that was given, with who gave it."""
        given, categories = self._ratings.grid[:, item], self._ratings.categories
        return [
            {
                "name": self._names[code],
                "hue": hue_of(categories[code].label if code < len(categories) else "", self._study.project.schema),
                "curators": [self._shared.names[curator] for curator in np.flatnonzero(given == code)],
            }
            for code in np.unique(given[given != ABSENT])
        ]
