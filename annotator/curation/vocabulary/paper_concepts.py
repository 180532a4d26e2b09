"""Giving some words one concept throughout a paper, in one curator's own work."""

from collections.abc import Mapping
from typing import cast

import msgspec
from msgspec.structs import replace

from annotator.corpus.models import PaperConcept, Sentence
from annotator.corpus.vocabulary import checked_term
from annotator.curation.annotations.submission import Submission, Unusable
from annotator.curation.annotations.submit import submit_annotation
from annotator.curation.models import Revision
from annotator.curation.queue_lock import locked_for_save
from annotator.projects.models import Member
from ml.errors import InputError
from ml.markup import Mention


class PaperLinked(msgspec.Struct):
    # How many of the curator's other sentences got a new revision.
    changed: int = 0
    # How many did not, because they have a verdict or unfinished work, which a new revision would set aside.
    left: int = 0


def link_in_paper(member: Member, sentence: Sentence, words: str, concept: str | None) -> PaperLinked:
    """Revises the member's other sentences, and remembers the choice for those to come. They save `sentence` itself."""
    if member.project.schema.whole_documents:
        # There a concept is an end of relations, so a new one could join or part entities that have labels.
        raise InputError("In a project of whole abstracts, link the entity in each abstract or section that names it.")
    if not sentence.document.name:
        raise InputError("This sentence was imported with no document, so its paper is not known.")
    words, concept = plain_words(checked_term(words)), checked_term(concept) if concept else ""
    outcome = PaperLinked()
    with locked_for_save(member, sentence):
        PaperConcept.objects.update_or_create(
            member=member, document=sentence.document, words=words, defaults={"concept": concept}
        )
        others = Sentence.objects.filter(document=sentence.document).exclude(pk=sentence.pk)
        for own in Revision.objects.current().filter(member=member, sentence__in=others).select_related("sentence"):
            markup = member.project.schema.resolve(own.markup)
            mentions = _linked(own.sentence.text, markup.mentions, {words: concept})
            if mentions == markup.mentions:
                continue
            if own.sentence.verdicts.exists() or own.sentence.drafts.filter(member=member).exists():
                outcome.left += 1
                continue
            revised = Submission(
                mentions,
                own.number or 0,
                markup.relations,
                unusable=cast(Unusable, own.unusable),
                unsure=own.unsure,
                comment=own.comment,
            )
            submit_annotation(member, own.sentence, revised)
            outcome.changed += 1
    return outcome


def paper_choices(member: Member, sentence: Sentence) -> dict[str, str]:
    """By `plain_words`, the concepts that the member has chosen for this sentence's paper. An empty one is none."""
    return dict(
        PaperConcept.objects.filter(member=member, document=sentence.document_id).values_list("words", "concept")
    )


def plain_words(words: str) -> str:
    return " ".join(words.lower().split())


def with_paper_concepts(member: Member, sentence: Sentence, mentions: tuple[Mention, ...]) -> tuple[Mention, ...]:
    """The mentions that this member starts from. The stored ones, which others start from, do not change."""
    return _linked(sentence.text, mentions, paper_choices(member, sentence))


def _linked(text: str, mentions: tuple[Mention, ...], concepts: Mapping[str, str]) -> tuple[Mention, ...]:
    def linked(mention: Mention) -> Mention:
        concept = concepts.get(plain_words(mention.surface(text)))
        return mention if concept is None else replace(mention, concept=concept or None)

    return tuple(map(linked, mentions)) if concepts else mentions
