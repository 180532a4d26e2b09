"""Precedents: adjudicated sentences that resemble the one being labelled."""

import math
import re
from collections import Counter

from annotator.corpus.models import Sentence, Split, State
from annotator.curation.blinding import show_help, show_work
from annotator.curation.gold import AnnotatedSentence
from annotator.curation.models import Help, Verdict
from annotator.projects.models import Member

CANDIDATES = 2000
SHOWN = 4


def show_precedents(member: Member, sentence: Sentence) -> list[AnnotatedSentence] | None:
    """None if the sentence must be labelled unaided."""
    return show_help(member, sentence, Help.PRECEDENTS, lambda: show_work(member, _similar_ids(sentence)))


def _similar_ids(sentence: Sentence) -> list[int]:
    """Never test sentences, whose labels would then leak into the training data."""
    settled = Sentence.objects.of(sentence.project_id).filter(
        state=State.GOLD, pk__in=Verdict.objects.values("sentence")
    )
    others = settled.exclude(split=Split.TEST).exclude(digest=sentence.digest).order_by("-pk")
    return _nearest(sentence.text, dict(others.values_list("pk", "text")[:CANDIDATES]))


def _nearest(text: str, candidates: dict[int, str]) -> list[int]:
    """Ranks the candidates by the words that they share with `text`, weighted by inverse document frequency."""
    wanted = _words(text)
    words = {pk: _words(other) for pk, other in candidates.items()}
    uses = Counter(word for each in words.values() for word in each & wanted)
    weight = {word: math.log(1 + len(words) / count) ** 2 for word, count in uses.items()}
    scores = Counter(
        {pk: sum(map(weight.__getitem__, each & wanted)) / (1 + len(each)) ** 0.5 for pk, each in words.items()}
    )
    return [pk for pk, score in scores.most_common(SHOWN) if score]


def _words(text: str) -> set[str]:
    # Seven letters are enough to make "innervates" and "innervation" one word.
    return {word[:7] for word in re.findall(r"[^\W\d]{4,}", text.casefold())}
