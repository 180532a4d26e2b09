"""Finding stored sentences by their text."""

from collections.abc import Iterable

from annotator.core.chunks import chunks
from annotator.corpus.models import Sentence
from annotator.corpus.splits import text_digest


def sentences_with_texts(texts: Iterable[str]) -> list[Sentence]:
    """Searches every project: with a project in the query, SQLite would scan all of that project's sentences."""
    same = Sentence.objects.filter(source__published=True).only("project", "digest", "split").order_by("pk")
    return [each for digests in chunks(set(map(text_digest, texts))) for each in same.filter(digest__in=digests)]
