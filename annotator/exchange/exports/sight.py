"""Blindness for exports: what a member may not be given, and the record of what they were."""

from collections.abc import Iterable

from annotator.core.chunks import chunks
from annotator.curation.blinding import may_have_to_label
from annotator.curation.models import Help, Revision, Verdict
from annotator.curation.suggestions import record_exposure
from annotator.projects.models import Member


def hidden_from(reader: Member | None) -> set[int]:
    return set(may_have_to_label(reader).values_list("pk", flat=True)) if reader and reader.curates else set()


def record_sight(reader: Member, ids: Iterable[int]) -> None:
    """What they save on these sentences from now on is not blind. A second export of them writes nothing."""
    others = Revision.objects.filter(current=True).exclude(member=reader)
    known = reader.exposures.filter(help=Help.OTHERS)
    for chunk in chunks(ids):
        # Not EXISTS OR EXISTS, for which PostgreSQL would read every annotation again for each chunk.
        worked, settled, seen = (
            set(rows.filter(sentence__id__in=chunk).values_list("sentence", flat=True))
            for rows in (others, Verdict.objects.all(), known)
        )
        record_exposure(reader, sorted((worked | settled) - seen), Help.OTHERS)
