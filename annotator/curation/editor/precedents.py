"""Adjudicated sentences that resemble the one at hand."""

import math
import re
from collections import Counter

from annotator.corpus.models import Sentence, Split, State
from annotator.curation.gold import AnnotatedSentence, read_annotated
from annotator.curation.models import Help, Verdict
from annotator.curation.suggestions import may_help, record_exposure
from annotator.projects.models import Member

CANDIDATES = 2000
SHOWN = 4


def show_precedents(member: Member, sentence: Sentence) -> list[AnnotatedSentence] | None:
    """None where help is withheld. Test sentences are never shown, or their labels would seep into training."""
    if not may_help(member.project, sentence):
        return None
    settled = Sentence.objects.of(member.project).filter(state=State.GOLD, pk__in=Verdict.objects.values("sentence"))
    others = settled.exclude(split=Split.TEST).exclude(digest=sentence.digest).order_by("-pk")
    ids = _nearest(sentence.text, dict(others.values_list("pk", "text")[:CANDIDATES]))
    if ids:
        record_exposure(member, [sentence.pk], Help.PRECEDENTS)
        record_exposure(member, ids, Help.OTHERS)
    return read_annotated(ids)


def _nearest(text: str, candidates: dict[int, str]) -> list[int]:
    """By the words that they share, the rarer the weightier."""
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
