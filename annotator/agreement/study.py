"""A project's agreement, as one reader may see it. The dashboard, the API and the command all start here."""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property

import numpy as np

from annotator.agreement import progress
from annotator.agreement.annotations import ASSISTED, BLIND, GOLD_ONLY, UNBLINDED, read_annotations
from annotator.agreement.options import AgreementOptions
from annotator.corpus.models import Sentence
from annotator.curation.blinding import withheld_documents
from annotator.curation.document_attributes import attributed_documents, read_saved_attributes
from annotator.curation.gold import count_states
from annotator.curation.models import Assignment
from annotator.projects.models import Member, Project
from ml.agreement.attributes import document_attributes
from ml.agreement.ratings import Ratings
from ml.agreement.report import AgreementReport, Measures, json_ready
from ml.markup import Attributes

UNMATCHED, EITHER_CURATOR = "(unmatched)", "Either curator"


def quote_reserved_names(names: Collection[str], ours: Collection[str]) -> dict[str, str]:
    """Maps each user-chosen name to its display form, which is quoted if it equals one of our own headings."""
    shown = {name: name for name in names}
    for name in sorted(set(names) & set(ours)):
        quoted = name
        while quoted in ours or quoted in shown.values():
            quoted = f"“{quoted}”"
        shown[name] = quoted
    return shown


class AgreementStudy:
    """All of a project's agreement figures, each computed on first use. With no reader, nothing is withheld."""

    def __init__(self, project: Project, options: AgreementOptions, reader: Member | None = None) -> None:
        self.project = project
        self.options = options
        self._reader = reader
        self.has_labels = bool(project.schema.labels)
        self.work = work = read_annotations(project, reader)
        # Masks over the annotations: `_within` applies the calibration set, and `chosen` also applies the curators.
        self._within = np.ones(len(work.kind), bool)
        if options.calibration:
            self._within = np.isin(work.table.sentence, list(self._sets[options.calibration.pk]))
        self.chosen = self._within & (work.kind != GOLD_ONLY)
        if options.curators:
            self.chosen &= np.isin(work.table.curator, [work.names.index(name) for name in options.curators])
        self.blind = self.chosen & work.made(BLIND)
        self.report = self._report(self.blind)

    def _report(self, annotations: np.ndarray) -> AgreementReport:
        table = self.work.table.only(annotations)
        return AgreementReport(table, self.work.names, match=self.options.match, merges=self.options.merges)

    @property
    def noun(self) -> str:
        return self.project.noun

    @cached_property
    def assisted(self) -> AgreementReport:
        """The sentences on which somebody had suggestions or precedents."""
        sentence, helped = self.work.table.sentence, self.chosen & self.work.made(ASSISTED)
        return self._report((helped | self.blind) & np.isin(sentence, sentence[helped]))

    @cached_property
    def only_pair(self) -> Measures | None:
        """The figures of the only two curators who share sentences, if so. Cohen's kappa is then the headline."""
        sharing = [pair for pair in self.report.curator_pairs if pair["sentences"]]
        return sharing[0] if len(sharing) == 1 else None

    @cached_property
    def attributes(self) -> list[Measures]:
        """A record for each attribute in use, and for a retired one if the compared work has it."""
        schema = self.project.schema
        records = self.report.attributes + document_attributes(self._shared_papers(), schema)
        return [each for each in records if each["set"] or schema.attribute_names[each["on"]][each["name"]].offered]

    def _shared_papers(self) -> list[dict[int, Attributes]]:
        """For each paper that two curators gave values, the last that each gave without seeing anyone else's."""
        ids = set(attributed_documents(self.project))
        if not ids:
            return []
        if calibration := self.options.calibration:
            sentences = Sentence.objects.filter(assignments__calibration=calibration)
            ids &= set(sentences.values_list("document", flat=True))
        members = self.project.members.values_list("pk", "name")
        chosen = {pk for pk, name in members if not self.options.curators or name in self.options.curators}
        saved = read_saved_attributes(sorted(ids - withheld_documents(self._reader)), self.project.schema)
        papers = (
            {each.member_id: each.attributes for each in rows if each.blind and each.member_id in chosen}
            for _, rows in sorted(saved.items())
        )
        return [paper for paper in papers if len(paper) > 1]

    @cached_property
    def counts(self) -> dict[str, int]:
        work, chosen = self.work, self.chosen
        sentences = np.unique(work.table.sentence[chosen])
        return {
            "curators": len(np.unique(work.table.curator[chosen])),
            "sentences": len(sentences),
            "blind": int(self.blind.sum()),
            "imported": int((self.blind & np.isnat(work.day)).sum()),
            "assisted": int((chosen & work.made(ASSISTED)).sum()),
            "after_seeing_others": int((chosen & work.made(UNBLINDED)).sum()),
            "unusable": int((chosen & ~work.usable).sum()),
            "disputed_sentences": len(np.unique(work.table.sentence[chosen & work.disputed])),
            "adjudicated_sentences": int((work.adjudicated & np.isin(work.table.sentence, sentences)).sum()),
            "withheld_sentences": work.withheld,
        }

    @cached_property
    def _sets(self) -> defaultdict[int, set[int]]:
        sets = defaultdict(set)
        assigned = Assignment.objects.filter(calibration__project=self.project)
        for calibration, sentence in assigned.values_list("calibration", "sentence").distinct():
            sets[calibration].add(sentence)
        return sets

    @cached_property
    def calibrations(self) -> list[Measures]:
        only = self.options.calibration
        return [
            {"name": name, "guidelines": version, "size": len(self._sets[pk])} | self.report.part(self._sets[pk])
            for pk, name, version in self.project.calibrations.order_by("pk").values_list(
                "pk", "name", "guidelines__version"
            )
            if only is None or only.pk == pk
        ]

    @cached_property
    def over_time(self) -> list[Measures]:
        periods = progress.periods(self.work, self.blind, self.report.shared.ids)
        return [{"from": start, "period": length} | self.report.part(ids) for start, length, ids in periods]

    @cached_property
    def curators(self) -> list[Measures]:
        return progress.curators(self.work, self.chosen)

    @cached_property
    def label_counts(self) -> list[Measures]:
        return progress.label_counts(self.work, self.chosen, self.work.gold & self._within)

    @cached_property
    def forecast(self) -> Measures:
        return progress.forecast(self.work, count_states(self.project), self.options.goal)

    def categories(self, ratings: Ratings) -> list[str]:
        """The row and column names of a confusion matrix. They are unique, because a cell's URL uses them."""
        directed = [str(each) for each in ratings.categories if each.arrow]
        undirected = [each.label for each in ratings.categories if not each.arrow]
        shown = quote_reserved_names(undirected, {*directed, UNMATCHED, EITHER_CURATOR})
        return [*(str(each) if each.arrow else shown[each.label] for each in ratings.categories), UNMATCHED]

    def as_json(self) -> Measures:
        report, ratings = self.report, self.report.matrices[0]
        return json_ready(
            {
                "match": self.options.match,
                "merges": self.options.merges,
                "counts": self.counts,
                "curator_pairs": report.curator_pairs,
                "team": report.team,
                "mentions": report.mentions,
                "attributes": self.attributes,
                "confusion": {"categories": self.categories(ratings), "counts": ratings.confusion().tolist()},
                "assisted": {"curator_pairs": self.assisted.curator_pairs, "team": self.assisted.team},
                "calibration_sets": self.calibrations,
                "over_time": self.over_time,
                "label_counts": self.label_counts,
                "curators": self.curators,
                "forecast": self.forecast,
            }
        )
