"""The rows that some records come to, worked out beforehand so that the transaction is only the inserts."""

import random
from dataclasses import dataclass, field
from typing import Any

from annotator.core.bulk_insert import insert_rows
from annotator.corpus.models import Description, Document, Import, Sentence, State
from annotator.curation.gold import Annotation, outcome_of
from annotator.curation.models import Revision
from annotator.exchange.formats.records import Record
from annotator.exchange.imports.document_details import DETAIL_FIELDS
from annotator.exchange.imports.existing_rows import KnownDocument, KnownSentence
from annotator.jobs.context import JobContext
from ml.markup import Markup
from ml.schema import Schema
from ml.text.folding import Folded

_SENTENCE = (
    "document",
    "state",
    "digest",
    "split",
    "text",
    "folded",
    "section",
    "before",
    "after",
    "start_json",
    "file_mentions",
    "rank",
)
_REVISION = ("sentence", "member", "markup_json", "unusable", "unsure", "comment")


@dataclass
class NewRows:
    documents: dict[str, KnownDocument] = field(default_factory=dict)
    sentences: list[tuple[KnownSentence, KnownDocument, tuple[Any, ...]]] = field(default_factory=list)
    annotations: list[tuple[KnownSentence, Annotation]] = field(default_factory=list)
    # Of documents that are saved already: each one's id, title, year and licence. The values are unused.
    descriptions: dict[tuple[int, str, int | None, str], None] = field(default_factory=dict)

    def add_sentence(
        self, sentence: KnownSentence, document: KnownDocument, record: Record, digest: int, split: str
    ) -> None:
        texts = (record.text, Folded(record.text).text, record.section, record.before, record.after)
        start = Markup(record.mentions or ()).dumps()
        own = "" if record.found or record.works else "\n".join(each.id for each in record.mentions or ())
        self.sentences.append((sentence, document, (digest, split, *texts, start, own, random.random())))

    def save(self, run: JobContext, source: Import, schema: Schema) -> None:
        # A sentence that is saved already gets its new state once the import is published.
        states = [_state_of(sentence, schema) for sentence, _, _ in self.sentences]
        with run.writing():
            self._save_documents(source)
            if self.descriptions:
                self._save_descriptions(source)
            rows = [(doc.id, state, *rest) for state, (_, doc, rest) in zip(states, self.sentences, strict=True)]
            ids = insert_rows(Sentence(project=run.project, source=source), _SENTENCE, rows)
            for pk, (sentence, _, _) in zip(ids, self.sentences, strict=True):
                sentence.id = pk
            rows = [
                (sentence.id, each.member_id, each.markup_json, each.unusable, each.unsure, each.comment)
                for sentence, each in self.annotations
            ]
            # A curator may have submitted one of these since the look-up. Their own save stands.
            insert_rows(Revision(source=source, number=1), _REVISION, rows, unless_there=True)

    def _save_documents(self, source: Import) -> None:
        rows = [(name, each.split, each.title, each.year, each.licence) for name, each in self.documents.items()]
        shared = Document(project_id=source.project_id, source=source, compared=True)
        ids = insert_rows(shared, ("name", "split", *DETAIL_FIELDS), rows)
        for pk, document in zip(ids, self.documents.values(), strict=True):
            document.id = pk

    def _save_descriptions(self, source: Import) -> None:
        # Until now, all that such a document has came from the import that added it.
        undescribed = Document.objects.filter(pk__in={pk for pk, *_ in self.descriptions}, descriptions=None)
        rows = [
            *undescribed.values_list("source", "pk", *DETAIL_FIELDS),
            *((source.pk, *each) for each in self.descriptions),
        ]
        insert_rows(Description(), ("source", "document", *DETAIL_FIELDS), rows)


def _state_of(sentence: KnownSentence, schema: Schema) -> str:
    annotations = list(sentence.annotations.values())
    if len(annotations) == 1 and not annotations[0].unusable:
        # The usual case, without the cost of reading its markup back.
        return State.GOLD.value
    return (outcome_of(annotations, None, 1, schema).state if annotations else State.OPEN).value
