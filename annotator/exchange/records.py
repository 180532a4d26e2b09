"""The one plain type that every format reads into and writes from."""

from collections.abc import Callable

import msgspec

from ml.markup import Markup, Mention


class Source(msgspec.Struct, frozen=True):
    """A file's name and content."""

    name: str
    data: bytes


class SetAside(msgspec.Struct, frozen=True, gc=False):
    """Something that an import or an export could not take."""

    where: str
    why: str


Lose = Callable[[SetAside], None]


class Work(msgspec.Struct, frozen=True, gc=False):
    """One person's annotation, or gold."""

    markup: Markup
    # Empty if the file does not say.
    annotator: str = ""
    comment: str = ""
    unsure: bool = False
    unusable: str = ""


class Record(msgspec.Struct, kw_only=True, gc=False):
    # Its place in the file, for messages.
    where: str
    # How far through the file it starts, from 0 to 1.
    reached: float = 0
    document: str
    text: str
    # False for running text, which is split into sentences.
    is_sentence: bool = True
    # Marked by a machine; None if the vocabulary is to find them.
    mentions: tuple[Mention, ...] | None = None
    works: tuple[Work, ...] = ()
    before: str = ""
    after: str = ""
    set_aside: tuple[SetAside, ...] = ()
