"""Reading an import's files ahead of it, so that other workers can split their text and find its mentions.

Only that goes into shards. The job still reads, checks and writes every file in its turn, so the result is the same.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain
from typing import Self

from annotator.exchange.delivery import File
from annotator.exchange.intake import Intake, ignore
from annotator.exchange.records import Cut, Lose, Record, SetAside
from annotator.exchange.splitting import cuts_of
from annotator.jobs.run import Run
from annotator.jobs.shards import Progress, Work, sharded
from ml.errors import InputError
from ml.text.vocabulary import Entry, Matcher

# Characters in a shard: a few tenths of a second's work.
SHARD = 300_000
# A document's abbreviations hold to its end, so it is never divided. One longer than this is left to the job.
LONGEST = 2_000_000
# What an item counts for, besides its text.
_OVERHEAD = 100

# A record's text, and whether it is one sentence. In bytes, since it is not yet known to be valid Unicode.
_Passage = tuple[bytes, bool]
# What reading a file gives, in order. It ends with its error, or with None.
_Item = Record | SetAside | Exception | None


class Mining(Work):
    vocabulary: list[Entry]

    @classmethod
    def of(cls, intake: Intake) -> Self:
        work = cls(intake.vocabulary)
        work.matcher = intake.matcher
        return work

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self.vocabulary)

    def load(self) -> Matcher:
        return self.matcher

    def do(self, given: list[list[_Passage]], progress: Progress) -> list[list[Cut]]:
        found = []
        for done, document in enumerate(given):
            progress(done / len(given))
            defined: dict[str, Entry] = {}
            for text, is_sentence in document:
                found.append(list(cuts_of(text.decode(errors="surrogatepass"), is_sentence, self.matcher, defined)))
        return found


@contextmanager
def mined(run: Run, intake: Intake, files: Sequence[File]) -> Iterator[Iterator[File]]:
    """The same files. Each can be read once, and not after a later one."""
    ahead = _Ahead(files)
    with sharded(run, Mining.of(intake), ahead.inputs(), ignore) as results:
        items = ahead.with_cuts(results)
        yield (file._replace(ahead=partial(ahead.replay, items, number)) for number, file in enumerate(files))


@dataclass
class _Part:
    # Each with the number of its file.
    items: list[tuple[int, _Item]] = field(default_factory=list)
    # The records that a shard is to mine.
    documents: list[list[Record]] = field(default_factory=list)
    size: int = 0


class _Ahead:
    def __init__(self, files: Sequence[File]) -> None:
        self._files = files
        self._parts: deque[_Part] = deque()
        # The file that the import has come to.
        self._reached = 0

    def inputs(self) -> Iterator[list[list[_Passage]]]:
        items = ((number, item) for number in range(len(self._files)) for item in self._read(number))
        for part in _parts(items):
            self._parts.append(part)
            documents = filter(None, part.documents)
            yield [
                [(each.text.encode(errors="surrogatepass"), each.is_sentence) for each in all_] for all_ in documents
            ]

    def _read(self, number: int) -> Iterator[_Item]:
        lost: list[SetAside] = []
        end = None
        try:
            for record in self._files[number].read(lost.append):
                yield from (*lost, record)
                lost.clear()
                if self._reached > number:
                    # The import has found the file broken.
                    return
        except Exception as error:
            end = error
        yield from (*lost, end)

    def with_cuts(self, results: Iterator[list[list[Cut]]]) -> Iterator[tuple[int, _Item]]:
        try:
            for found in results:
                part = self._parts.popleft()
                for record, cuts in zip(chain.from_iterable(part.documents), found, strict=True):
                    record.cuts = cuts
                yield from part.items
        except (InputError, OSError) as error:
            # Or the file in hand would be blamed.
            raise RuntimeError(f"Finding the sentences failed: {error}") from error

    def replay(self, items: Iterator[tuple[int, _Item]], number: int, lose: Lose) -> Iterator[Record]:
        self._reached = number
        for item in (item for file, item in items if file == number):
            if isinstance(item, Record):
                yield item
            elif isinstance(item, SetAside):
                lose(item)
            elif item is None:
                return
            else:
                raise item
        raise RuntimeError("The files were read out of turn.")


def _parts(items: Iterator[tuple[int, _Item]]) -> Iterator[_Part]:
    part, document = _Part(), (-1, "")
    for number, item in items:
        if isinstance(item, Record):
            if not item.document or (number, item.document) != document:
                document = number, item.document
                if part.size >= SHARD:
                    yield part
                    part = _Part()
                part.documents.append([])
            if item.unmarked and part.documents:
                part.documents[-1].append(item)
            part.size += len(item.text)
        part.items.append((number, item))
        part.size += _OVERHEAD
        if part.size >= LONGEST:
            # The next part has no document until another begins, so the rest of this one is left out too.
            del part.documents[-1:]
            yield part
            part = _Part()
    yield part
