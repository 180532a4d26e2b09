"""Whoever has seen a model's reading of a sentence no longer labels that text unaided, in any of their projects."""

from collections.abc import Iterable

from annotator.core.chunks import chunks
from annotator.corpus.models import Sentence
from annotator.corpus.splits import text_digest
from annotator.curation.models import Help
from annotator.curation.suggestions import record_exposure
from annotator.projects.models import Member


def sentences_with_texts(texts: Iterable[str]) -> list[Sentence]:
    """In every project: with the project in the query, SQLite would walk all its sentences."""
    same = Sentence.objects.filter(source__published=True).only("project", "digest", "split").order_by("pk")
    return [each for digests in chunks(set(map(text_digest, texts))) for each in same.filter(digest__in=digests)]


def record_predictions_seen(member: Member, texts: Iterable[str]) -> None:
    if sentences := sentences_with_texts(texts):
        for own in Member.objects.filter(user=member.user) if member.user else [member]:
            record_exposure(own, [each.pk for each in sentences if each.project_id == own.project_id], Help.SUGGESTIONS)
