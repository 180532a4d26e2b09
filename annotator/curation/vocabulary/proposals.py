"""Terms that curators keep adding, and that the vocabulary lacks."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from django.db.models import Q

from annotator.corpus.concepts import entries_for
from annotator.corpus.models import Sentence
from annotator.corpus.vocabulary import MAX_TERM
from annotator.curation.blinding import show_derived, visible_revisions
from annotator.curation.display import TextPieces, text_pieces
from annotator.curation.drawn_phrases import ID_PREFIX
from annotator.projects.models import Member
from ml.markup import Mention, load_markup
from ml.text.vocabulary import term_key

MIN_SENTENCES = 2


class TermUse(NamedTuple):
    words: str
    mention: Mention
    sentence_id: int
    member_id: int


@dataclass
class TermProposal:
    # The spelling, type and concept that curators gave most often.
    text: str
    type: str
    concept: str
    sentences: int
    curators: int
    example: TermUse


def proposals_for(member: Member) -> list[TermProposal]:
    """The most used first, from the work that this member may see."""
    project, key_of = member.project, cache(term_key)
    uses = defaultdict(list)
    for use in _uses(member):
        uses[key_of(use.words)].append(use)
    dismissed = set(project.dismissals.values_list("key", flat=True))
    often = [
        _proposal(member, each)
        for key, each in uses.items()
        if len({use.sentence_id for use in each}) >= MIN_SENTENCES and key not in dismissed
    ]
    known = entries_for(project, [each.text for each in often])
    new = [each for each in often if any(map(str.isalnum, each.text)) and each.text not in known]
    return sorted(new, key=lambda each: (-each.sentences, each.text))


def _uses(member: Member) -> Iterator[TermUse]:
    # A drawn phrase is pre-marked from then on, so keeping that mark counts as drawing it.
    drawn = Q(markup_json__contains='"edited":true') | Q(markup_json__contains=f'"id":"{ID_PREFIX}')
    annotations = visible_revisions(member).filter(drawn, current=True, unusable="")
    for pk, author, text, stored in annotations.values_list("sentence", "member", "sentence__text", "markup_json"):
        for mention in load_markup(stored).mentions:
            is_drawn = mention.edited or mention.id.startswith(ID_PREFIX)
            # A term cannot have a gap.
            if is_drawn and len(mention.spans) == 1 and mention.end - mention.start <= MAX_TERM:
                yield TermUse(" ".join(mention.surface(text).split()), mention, pk, author)


def _proposal(member: Member, uses: list[TermUse]) -> TermProposal:
    names = member.project.schema.type_names
    return TermProposal(
        text=_commonest([use.words for use in uses]),
        type=_commonest([names[use.mention.type] for use in uses]),
        concept=_commonest([use.mention.concept for use in uses if use.mention.concept]),
        sentences=len({use.sentence_id for use in uses}),
        curators=len({use.member_id for use in uses}),
        # Prefers the member's own use, which causes no exposure.
        example=min(uses, key=lambda use: (use.member_id != member.pk, use.sentence_id)),
    )


def _commonest(values: list[str]) -> str:
    return Counter(sorted(values, reverse=True)).most_common(1)[0][0] if values else ""


def show_examples(member: Member, proposals: Sequence[TermProposal]) -> list[tuple[TermProposal, TextPieces]]:
    """Each proposal with its example sentence."""

    def others_sentence(proposal: TermProposal) -> int | None:
        return None if proposal.example.member_id == member.pk else proposal.example.sentence_id

    shown = show_derived(member, proposals, others_sentence)
    texts = dict(Sentence.objects.filter(pk__in=[each.example.sentence_id for each in shown]).values_list("pk", "text"))
    return [(each, text_pieces(texts[each.example.sentence_id], [each.example.mention])) for each in shown]
