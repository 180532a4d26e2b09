"""Exporting gold, or curators' annotations, with an account of what stayed behind."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial

import msgspec
from django.core.exceptions import PermissionDenied
from django.utils.text import slugify

from annotator.core.chunks import chunks
from annotator.corpus.models import Sentence, State
from annotator.curation.blinding import show_derived, withheld_ids
from annotator.curation.gold import AnnotatedSentence, read_annotated
from annotator.exchange.exports.card_sections import card_sections
from annotator.exchange.exports.selection import ExportSelection, annotation_filter, annotator_of, selected_sentences
from annotator.exchange.exports.streaming import OutputFiles, in_blocks, zipped
from annotator.exchange.formats import WRITERS
from annotator.exchange.formats.records import ExportMetadata, FileAnnotation, Record, SetAside, Writer
from annotator.projects.models import Member, Project
from ml.markup import load_markup

NOT_GOLD = {
    State.WAITING: "it awaits another curator",
    State.DISPUTED: "its curators differ, and it is not adjudicated",
    State.UNUSABLE: "it is marked unusable",
}
DETAILS = {"title": "document__title", "year": "document__year", "licence": "document__licence", "section": "section"}


class ExportReport(msgspec.Struct):
    """The counts are of what the export holds."""

    sentences: int = 0
    mentions: int = 0
    labels: int = 0
    left_out: list[SetAside] = []

    @property
    def losses(self) -> int:
        return sum(item.count for item in self.left_out)

    def reasons(self) -> list[tuple[str, int, list[str]]]:
        """Each reason with its count and its places, the commonest first."""
        counts, places = Counter[str](), defaultdict(list)
        for item in self.left_out:
            counts[item.why] += item.count
            places[item.why].append(item.where)
        return [(why, count, places[why]) for why, count in counts.most_common()]


class Export:
    """Iterate for the bytes of one file, which is a zip if the format has several. Then `report` is complete.

    `reader` is None for a command: whoever runs one holds the database itself. All that can be refused is refused
    here, before the first byte is sent.
    """

    def __init__(self, project: Project, selection: ExportSelection, reader: Member | None = None) -> None:
        if reader and not reader.leads and not selection.is_gold:
            raise PermissionDenied("Viewers can export gold, but not each curator's work.")
        self.project, self.selection, self.reader = project, selection, reader
        self.report = ExportReport()
        # The sentences that were given to the writer.
        self.ids: list[int] = []
        self._writer = WRITERS[selection.format]
        self._schema = project.schema
        self._only = annotator_of(project, selection)
        self._sentences = selected_sentences(project, selection)
        self._passes = annotation_filter(self._schema, selection)
        self._is_own = reader is not None and self._only == reader

    @property
    def suffix(self) -> str:
        return self._writer.suffix if isinstance(self._writer, Writer) else "zip"

    @property
    def file_name(self) -> str:
        whose = "gold" if self.selection.is_gold else slugify(self.selection.annotator or "all") or "curator"
        return f"{self.project.slug}-{whose}-{self.selection.format}.{self.suffix}"

    def __iter__(self) -> Iterator[bytes]:
        return self.pieces()

    def pieces(self, *, shown: bool = True) -> Iterator[bytes]:
        """Unless `shown` is false, the reader goes on record as having seen the work."""
        if isinstance(self._writer, Writer):
            return in_blocks(self._writer.write(self._records(shown), self._lose, self._about()))
        return zipped(self.files(shown=shown))

    def files(self, *, shown: bool = True) -> OutputFiles:
        if isinstance(self._writer, Writer):
            return iter([(self.file_name, self.pieces(shown=shown))])
        return self._writer.write(self._records(shown), self._lose, self._about())

    def dry_run(self) -> ExportReport:
        """The report alone: a download has nowhere to show one."""
        for _, pieces in self.files(shown=False):
            for _ in pieces:
                pass
        return self.report

    def _about(self) -> ExportMetadata:
        describe = partial(card_sections, self.project, self.selection, self.reader)
        return ExportMetadata(self._schema, self.project.name, describe, one_split=len(set(self.selection.split)) == 1)

    def _lose(self, item: SetAside) -> None:
        self.report.left_out.append(item)
        self.report.sentences -= item.sentences
        self.report.mentions -= item.mentions
        self.report.labels -= item.labels

    def _leave(self, case: AnnotatedSentence, why: str) -> None:
        self.report.left_out.append(SetAside(_where(case), why))

    def _records(self, shown: bool) -> Iterator[Record]:
        """Starts the report at once, as a writer may add to it before it asks for a record."""
        self.report, self.ids = ExportReport(), []
        self._names = dict(self.project.members.values_list("pk", "name"))
        self._hidden = set() if self._is_own else withheld_ids(self.reader)
        return self._stream(shown)

    def _stream(self, shown: bool) -> Iterator[Record]:
        for ids in chunks(list(self._sentences.values_list("pk", flat=True))):
            chosen = [(case, works) for case in read_annotated(ids) if (works := self._works(case))]
            if shown and not self._is_own:
                chosen = show_derived(self.reader, chosen, lambda each: each[0].id, unless_own=True)
            ids = [case.id for case, _ in chosen]
            self.ids += ids
            rows = Sentence.objects.filter(pk__in=ids).values_list("pk", *DETAILS.values())
            details = {pk: dict(zip(DETAILS, values, strict=True)) for pk, *values in rows}
            for case, works in chosen:
                self._count(works)
                known = {"document": case.document, "split": case.split, **details.get(case.id, {})}
                yield Record(where=_where(case), text=case.text, works=works, **known)

    def _count(self, works: tuple[FileAnnotation, ...]) -> None:
        self.report.sentences += 1
        for work in works:
            self.report.mentions += len(work.markup.mentions)
            self.report.labels += len(work.markup.relations)

    def _works(self, case: AnnotatedSentence) -> tuple[FileAnnotation, ...]:
        if self.reader and case.id in self._hidden:
            self._leave(case, f"{self.reader.name} may still have to label it")
            return ()
        works = self._gold(case) if self.selection.is_gold else self._annotations(case)
        if not any(self._passes(case.text, work.markup) for work in works):
            return ()
        if self.selection.all_annotators and case.verdict and case.outcome(self._schema).verdict:
            self._leave(case, "its adjudication, which only the export of gold holds")
        return works

    def _gold(self, case: AnnotatedSentence) -> tuple[FileAnnotation, ...]:
        outcome = case.outcome(self._schema)
        if outcome.state in NOT_GOLD:
            self._leave(case, NOT_GOLD[outcome.state])
        return (FileAnnotation(outcome.markup),) if outcome.state == State.GOLD else ()

    def _annotations(self, case: AnnotatedSentence) -> tuple[FileAnnotation, ...]:
        if any(each.member_id not in self._names for each in case.annotations):
            # An import has brought a new curator since the export began.
            self._names = dict(self.project.members.values_list("pk", "name"))
        works = [
            FileAnnotation(
                self._schema.resolve(load_markup(each.markup_json)),
                self._names[each.member_id],
                each.comment,
                each.unsure,
                each.unusable,
            )
            for each in case.annotations
            if self._only is None or each.member_id == self._only.pk
        ]
        return tuple(sorted(works, key=lambda work: work.annotator))


def _where(case: AnnotatedSentence) -> str:
    return f"sentence {case.id} of {case.document}"
