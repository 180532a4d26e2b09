"""What a project already has of some records, looked up for a few hundred at once."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from annotator.corpus.models import Sentence, State
from annotator.curation.gold import Annotation, read_annotated
from annotator.curation.models import Revision
from annotator.exchange.formats.records import Record
from annotator.exchange.imports.document_details import DETAIL_FIELDS
from annotator.projects.models import Project
from ml.markup import Markup


@dataclass(slots=True)
class KnownDocument:
    # 0 until it is saved.
    id: int
    split: str
    title: str
    year: int | None
    licence: str


@dataclass(slots=True)
class KnownSentence:
    # 0 until it is saved.
    id: int
    source_id: int
    # By member id. Those that the running import wrote are among them.
    annotations: dict[int, Annotation] = field(default_factory=dict)
    gold: Markup | None = None
    # What curators start from, while it is unlabelled.
    start_json: str | None = None


@dataclass
class ExistingRows:
    documents: dict[str, KnownDocument] = field(default_factory=dict)
    # By the document's name and the text.
    sentences: dict[tuple[str, str], KnownSentence] = field(default_factory=dict)
    # The side of the split that each text is on, by its digest.
    sides: dict[int, str] = field(default_factory=dict)
    # The import that brought each annotation, by its id; None for a curator's own.
    sources: dict[int, int | None] = field(default_factory=dict)


def look_up_existing(
    project: Project, records: Sequence[Record], digests: Collection[int], *, with_gold: bool
) -> ExistingRows:
    """Takes no lock, which is safe because a project runs one import at a time."""
    names = {record.document for record in records}
    documents = project.documents.filter(name__in=names).values_list("name", "pk", "split", *DETAIL_FIELDS)
    known = ExistingRows({name: KnownDocument(*fields) for name, *fields in documents})
    # The project is checked below, not in SQL, where it tempts SQLite away from the digest's index.
    same_text = Sentence.objects.filter(digest__in=set(digests))
    columns = ("project", "digest", "split", "document__name", "text", "pk", "source", "state", "start_json")
    for project_id, digest, split, document, text, pk, source_id, state, start in same_text.values_list(*columns):
        if project_id == project.pk:
            known.sides[digest] = split
            known.sentences[document, text] = KnownSentence(
                pk, source_id, start_json=start if state == State.OPEN else None
            )
    labelled = (known.sentences.get((record.document, record.text)) for record in records if record.works)
    if by_id := {sentence.id: sentence for sentence in labelled if sentence}:
        _add_annotations(by_id, known)
        if with_gold:
            _add_gold(by_id, project)
    return known


def _add_annotations(sentences: dict[int, KnownSentence], known: ExistingRows) -> None:
    revisions = Revision.objects.filter(sentence__in=sentences, current=True)
    for sentence_id, source_id, *fields in revisions.values_list("sentence", "source", *Annotation._fields):
        annotation = Annotation(*fields)
        sentences[sentence_id].annotations[annotation.member_id] = annotation
        known.sources[annotation.id] = source_id


def _add_gold(sentences: dict[int, KnownSentence], project: Project) -> None:
    for case in read_annotated(list(sentences)):
        outcome = case.outcome(project.schema)
        if outcome.state == State.GOLD:
            sentences[case.id].gold = outcome.markup
