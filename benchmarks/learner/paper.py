"""The paper's own split of base.xml. It is by pair, so most test sentences are also training sentences."""

import re
from collections import defaultdict

from msgspec.structs import replace

from benchmarks.learner import cache
from benchmarks.learner.baseline import MASK, masked
from benchmarks.learner.corpus import Fold, read
from benchmarks.learner.report import show
from benchmarks.support.data import SPARC
from ml.markup import Example, Markup, Mention, Relation, pairs_of
from ml.schema import NO_RELATION


def _key(text: str) -> str:
    return "".join(text.split())


def _as_given(text: str) -> tuple[Example, Mention, Mention]:
    """For a pair that base.xml no longer has: the masks themselves are its mentions."""
    first, second = (Mention(str(found.start()), (found.span(),), "structure") for found in _masks(text))
    return Example(text, Markup((first, second))), first, second


def _masks(text: str) -> list[re.Match[str]]:
    return list(re.finditer(re.escape(MASK), text))


def _examples(name: str) -> list[Example]:
    """The split's masked pairs, traced to their sentences. A sentence's other pairs are left unjudged."""
    sources = {
        _key(masked(example.text, *pair)): (example, *pair)
        for example in read(SPARC / "base.xml")
        for pair in pairs_of(example.markup.mentions)
    }
    rows = [line.rsplit("\t", 1) for line in (SPARC / "paper_split" / name).read_text().splitlines()[1:]]
    judged: defaultdict[Example, dict[tuple[str, str], str]] = defaultdict(dict)
    for text, label in rows:
        if _key(text) in sources or len(_masks(text)) == 2:
            example, first, second = sources.get(_key(text)) or _as_given(text)
            judged[example][first.id, second.id] = "anatomical" if label == "1" else NO_RELATION
    traced = sum(_key(text) in sources for text, _ in rows)
    print(
        f"{name}: {len(rows)} rows, {traced} traced to base.xml; {sum(map(len, judged.values()))} distinct pairs used"
    )
    return [
        replace(
            example,
            markup=Markup(example.markup.mentions, tuple(Relation(*pair, label) for pair, label in each.items())),
        )
        for example, each in judged.items()
    ]


def paper_split() -> None:
    parts = Fold(_examples("train.tsv"), [], _examples("test.tsv"))
    show("The paper's split, fixed threshold", [cache.trained("paper", parts).score(parts.test, quantised=False)])
