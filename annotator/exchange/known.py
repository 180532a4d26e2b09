"""What a project already has of some records, looked up for a few hundred at once."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from annotator.corpus.models import Document, Sentence, State
from annotator.corpus.splits import digest_of
from annotator.curation.gold import Annotation, read_cases
from annotator.curation.models import Revision
from annotator.exchange.records import Record
from annotator.projects.models import Project
from ml.markup import Markup


@dataclass(slots=True)
class KnownSentence:
    row: Sentence
    # By member id. Those that the running import wrote are among them.
    annotations: dict[int, Annotation] = field(default_factory=dict)
    gold: Markup | None = None


@dataclass
class Known:
    documents: dict[str, Document] = field(default_factory=dict)
    # By the document's name and the text.
    sentences: dict[tuple[str, str], KnownSentence] = field(default_factory=dict)
    # The side of the split that each text is on, by its digest.
    sides: dict[int, str] = field(default_factory=dict)


def look_up(project: Project, records: Sequence[Record], *, with_gold: bool) -> Known:
    """Takes no lock, which is safe because a project runs one import at a time."""
    documents = project.documents.filter(name__in={record.document for record in records})
    known = Known({document.name: document for document in documents})
    # The project is checked below, not in SQL, where it tempts SQLite away from the digest's index.
    same_text = Sentence.objects.filter(digest__in={digest_of(record.text) for record in records})
    for row in same_text.values_list("pk", "project", "digest", "split", "document__name", "text", named=True):
        if row.project == project.pk:
            known.sides[row.digest] = row.split
            known.sentences[row.document__name, row.text] = KnownSentence(Sentence(pk=row.pk))
    labelled = (known.sentences.get((record.document, record.text)) for record in records if record.works)
    by_id = {sentence.row.pk: sentence for sentence in labelled if sentence}
    _add_annotations(by_id)
    if with_gold:
        _add_gold(by_id, project)
    return known


def _add_annotations(sentences: dict[int, KnownSentence]) -> None:
    revisions = Revision.objects.filter(sentence__in=sentences, current=True)
    for sentence_id, *fields in revisions.values_list("sentence", *Annotation._fields):
        annotation = Annotation(*fields)
        sentences[sentence_id].annotations[annotation.member_id] = annotation


def _add_gold(sentences: dict[int, KnownSentence], project: Project) -> None:
    for case in read_cases(list(sentences)):
        outcome = case.outcome(project.schema)
        if outcome.state == State.GOLD:
            sentences[case.id].gold = outcome.markup
