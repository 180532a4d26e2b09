"""Blindness for exports: what a member may not be given, and the record of what they were."""

from collections.abc import Iterable

from django.db.models import Exists, OuterRef

from annotator.corpus.chunks import chunks
from annotator.corpus.models import Sentence
from annotator.curation.blindness import may_have_to_label
from annotator.curation.models import Help, Revision, Verdict
from annotator.curation.suggestions import record_exposure
from annotator.projects.models import Member


def hidden_from(reader: Member | None) -> set[int]:
    return set(may_have_to_label(reader).values_list("pk", flat=True)) if reader and reader.curates else set()


def record_sight(reader: Member, ids: Iterable[int]) -> None:
    """What they save on these sentences from now on is not blind. A second export of them writes nothing."""
    others = Exists(Revision.objects.filter(sentence=OuterRef("pk"), current=True).exclude(member=reader))
    settled = Exists(Verdict.objects.filter(sentence=OuterRef("pk")))
    known = Exists(reader.exposures.filter(sentence=OuterRef("pk"), help=Help.OTHERS))
    for chunk in chunks(ids):
        unseen = Sentence.objects.filter(others | settled, ~known, pk__in=chunk)
        record_exposure(reader, unseen.values_list("pk", flat=True), Help.OTHERS)
