"""Exporting gold, or curators' annotations, with a report of what was left out."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import partial

import msgspec
from django.core.exceptions import PermissionDenied
from django.utils.text import slugify

from annotator.core.chunks import chunks
from annotator.corpus.models import NamedSplit, Sentence, State
from annotator.curation.blinding import show_derived, withheld_ids
from annotator.curation.gold import AnnotatedSentence, read_annotated
from annotator.exchange.exports.card_sections import card_sections
from annotator.exchange.exports.document_attributes import ExportedDocumentAttributes
from annotator.exchange.exports.selection import ExportSelection, annotation_filter, annotator_of, selected_sentences
from annotator.exchange.exports.streaming import OutputFiles, in_blocks, zipped
from annotator.exchange.exports.whole_texts import ExportedTexts
from annotator.exchange.formats import WRITERS
from annotator.exchange.formats.annotations import DOCUMENT_FORMATS
from annotator.exchange.formats.records import ExportMetadata, FileAnnotation, Record, SetAside, Writer
from annotator.projects.models import Member, Project
from ml.markup import Attributes, load_markup

NOT_GOLD = {
    State.WAITING: "it awaits another curator",
    State.DISPUTED: "its curators differ, and it is not adjudicated",
    State.UNUSABLE: "it is marked unusable",
}
DETAIL_COLUMNS = {
    "title": "document__title",
    "year": "document__year",
    "licence": "document__licence",
    "section": "section",
}


class ExportReport(msgspec.Struct):
    """The counts are of what the export holds."""

    sentences: int = 0
    mentions: int = 0
    labels: int = 0
    left_out: list[SetAside] = []
    # In a format that holds whole documents: those of which only single sentences are stored.
    partial_documents: int = 0

    @property
    def partial_note(self) -> str:
        if not self.partial_documents:
            return ""
        return (
            f"For {self.partial_documents:,} of its documents the whole text is not stored, so the file joins single "
            "pieces, and its offsets are not the original ones. Importing the whole texts again fills them in."
        )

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
    """Iterating gives the bytes of one file, which is a zip if the format has several. `report` is complete after that.

    `reader` is None for a command, since whoever runs one has the database anyway. The constructor raises every
    refusal, so that none comes after the first byte is sent.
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
        """Unless `shown` is false, this records the reader's exposure to the exported work."""
        if isinstance(self._writer, Writer):
            return in_blocks(self._writer.write(self._records(shown), self._set_aside, self._about()))
        return zipped(self.files(shown=shown))

    def files(self, *, shown: bool = True) -> OutputFiles:
        if isinstance(self._writer, Writer):
            return iter([(self.file_name, self.pieces(shown=shown))])
        return self._writer.write(self._records(shown), self._set_aside, self._about())

    def dry_run(self) -> ExportReport:
        """Runs the export for its report only, since a download has no place to show one."""
        for _, pieces in self.files(shown=False):
            for _ in pieces:
                pass
        return self.report

    def _about(self) -> ExportMetadata:
        describe = partial(card_sections, self.project, self.selection, self.reader)
        return ExportMetadata(self._schema, self.project.name, describe, one_split=len(set(self.selection.split)) == 1)

    def _set_aside(self, item: SetAside) -> None:
        self.report.left_out.append(item)
        self.report.sentences -= item.sentences
        self.report.mentions -= item.mentions
        self.report.labels -= item.labels

    def _leave_out(self, sentence: AnnotatedSentence, why: str) -> None:
        self.report.left_out.append(SetAside(self._where(sentence), why))

    def _records(self, shown: bool) -> Iterator[Record]:
        """Not a generator: the report must be reset now, since a writer may add to it before asking for a record."""
        self.report, self.ids = ExportReport(), []
        self._names = dict(self.project.members.values_list("pk", "name"))
        self._hidden = set() if self._is_own else withheld_ids(self.reader)
        blinded = None if self._is_own else self.reader
        self._documents = ExportedDocumentAttributes(self._schema, self.selection, blinded, self._set_aside)
        self._texts = ExportedTexts(self.selection.split, self._set_aside)
        return self._stream(shown)

    def _stream(self, shown: bool) -> Iterator[Record]:
        for ids in chunks(list(self._sentences.values_list("pk", flat=True))):
            chosen = [
                (sentence, annotations)
                for sentence in read_annotated(ids)
                if (annotations := self._exported_annotations(sentence))
            ]
            if shown and not self._is_own:
                chosen = show_derived(self.reader, chosen, lambda each: each[0].id, unless_own=True)
            ids = [sentence.id for sentence, _ in chosen]
            self.ids += ids
            rows = Sentence.objects.filter(pk__in=ids).values_list("pk", "document", *DETAIL_COLUMNS.values())
            details = {pk: dict(zip(DETAIL_COLUMNS, values, strict=True)) for pk, _, *values in rows}
            named = set(
                NamedSplit.objects.filter(sentence__in=ids, source__published=True).values_list("sentence", "split")
            )
            of_documents = self._documents.by_sentence(ids, shown=shown)
            homes = {pk: document for pk, document, *_ in rows}
            places = self._texts.by_sentence(homes) if self.selection.format in DOCUMENT_FORMATS else {}
            self.report.partial_documents = len(self._texts.partial)
            for sentence, annotations in chosen:
                if sentence.id in of_documents:
                    annotations = self._with_attributes(annotations, of_documents[sentence.id])
                self._count(annotations)
                known = {"document": sentence.document, "split": sentence.split, **details.get(sentence.id, {})}
                known["split_is_named"] = (sentence.id, sentence.split) in named
                known["whole"], known["offset"] = places.get(sentence.id, (None, None))
                yield Record(where=self._where(sentence), text=sentence.text, annotations=annotations, **known)

    def _with_attributes(
        self, annotations: tuple[FileAnnotation, ...], by_member: Mapping[int | None, Attributes]
    ) -> tuple[FileAnnotation, ...]:
        by_name = {"" if pk is None else self._names.get(pk): values for pk, values in by_member.items()}
        return tuple(msgspec.structs.replace(each, attributes=by_name.get(each.annotator, {})) for each in annotations)

    def _count(self, annotations: tuple[FileAnnotation, ...]) -> None:
        self.report.sentences += 1
        for annotation in annotations:
            self.report.mentions += len(annotation.markup.mentions)
            self.report.labels += len(annotation.markup.relations)

    def _exported_annotations(self, sentence: AnnotatedSentence) -> tuple[FileAnnotation, ...]:
        if self.reader and sentence.id in self._hidden:
            self._leave_out(sentence, f"{self.reader.name} may still have to label it")
            return ()
        annotations = self._gold(sentence) if self.selection.is_gold else self._annotations(sentence)
        if not any(self._passes(sentence.text, annotation.markup) for annotation in annotations):
            return ()
        if self.selection.all_annotators and sentence.verdict and sentence.outcome(self._schema).verdict:
            self._leave_out(sentence, "its adjudication, which only the export of gold holds")
        return annotations

    def _gold(self, sentence: AnnotatedSentence) -> tuple[FileAnnotation, ...]:
        outcome = sentence.outcome(self._schema)
        if outcome.state in NOT_GOLD:
            self._leave_out(sentence, NOT_GOLD[outcome.state])
        return (FileAnnotation(outcome.markup),) if outcome.state == State.GOLD else ()

    def _annotations(self, sentence: AnnotatedSentence) -> tuple[FileAnnotation, ...]:
        if any(each.member_id not in self._names for each in sentence.annotations):
            # An import has brought a new curator since the export began.
            self._names = dict(self.project.members.values_list("pk", "name"))
        annotations = [
            FileAnnotation(
                self._schema.resolve(load_markup(each.markup_json)),
                self._names[each.member_id],
                each.comment,
                each.unsure,
                each.unusable,
            )
            for each in sentence.annotations
            if self._only is None or each.member_id == self._only.pk
        ]
        return tuple(sorted(annotations, key=lambda annotation: annotation.annotator))

    def _where(self, sentence: AnnotatedSentence) -> str:
        return f"{self._schema.noun} {sentence.id} of {sentence.document}"
