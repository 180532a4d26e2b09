"""Exporting gold, or everyone's annotations, with an account of what stayed behind."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import msgspec

from annotator.corpus.models import State
from annotator.curation.blindness import may_have_to_label
from annotator.curation.gold import Case, annotated, cases_of
from annotator.exchange.formats import WRITERS
from annotator.exchange.records import About, Record, SetAside, Work
from annotator.projects.models import Member, Project
from ml.markup import load_markup

NOT_GOLD = {
    State.WAITING: "it awaits another curator",
    State.DISPUTED: "its curators differ, and it is not adjudicated",
    State.UNUSABLE: "it is marked unusable",
}


class Report(msgspec.Struct):
    sentences: int = 0
    mentions: int = 0
    labels: int = 0
    left_out: list[SetAside] = []


@dataclass
class Export:
    """Iterate for the file's bytes. The report is complete when they are."""

    project: Project
    format: str
    all_annotators: bool = False
    # None for a command: whoever runs one holds the database itself.
    reader: Member | None = None
    report: Report = field(default_factory=Report)

    def __iter__(self) -> Iterator[bytes]:
        return WRITERS[self.format].write(self._records(), self.report.left_out.append, About(self.project.schema))

    def rehearse(self) -> Report:
        """The report alone, for a page: a download has nowhere to show one."""
        for _ in self:
            pass
        return self.report

    @property
    def file_name(self) -> str:
        return f"{self.project.slug}-{'all' if self.all_annotators else 'gold'}.{WRITERS[self.format].suffix}"

    def _records(self) -> Iterator[Record]:
        hidden = set(may_have_to_label(self.reader).values_list("pk", flat=True)) if self.reader else set()
        names = dict(self.project.members.values_list("pk", "name"))
        for case in cases_of(annotated(self.project)):
            where = f"sentence {case.id} of {case.document}"
            if case.id in hidden:
                self.report.left_out.append(SetAside(where, "you may still have to label it"))
            elif works := self._everyone(case, names) if self.all_annotators else self._gold(case, where):
                lost = len(self.report.left_out)
                yield Record(where=where, document=case.document, text=case.text, works=works)
                # By now the writer has dealt with it, and said so if it could not hold it.
                if len(self.report.left_out) == lost:
                    self._count(case, works, where)

    def _count(self, case: Case, works: tuple[Work, ...], where: str) -> None:
        self.report.sentences += 1
        self.report.mentions += sum(len(work.markup.mentions) for work in works)
        self.report.labels += sum(len(work.markup.relations) for work in works)
        if self.all_annotators and case.verdict and case.outcome(self.project.schema).verdict:
            self.report.left_out.append(SetAside(where, "its adjudication, which only the export of gold holds"))

    def _gold(self, case: Case, where: str) -> tuple[Work, ...]:
        outcome = case.outcome(self.project.schema)
        if outcome.state == State.GOLD:
            return (Work(outcome.markup),)
        if outcome.state in NOT_GOLD:
            self.report.left_out.append(SetAside(where, NOT_GOLD[outcome.state]))
        return ()

    def _everyone(self, case: Case, names: dict[int, str]) -> tuple[Work, ...]:
        resolve = self.project.schema.resolve
        return tuple(
            Work(
                resolve(load_markup(each.markup_json)), names[each.member_id], each.comment, each.unsure, each.unusable
            )
            for each in sorted(case.annotations, key=lambda each: names[each.member_id])
        )
