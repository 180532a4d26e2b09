"""The type and concept that a new mention takes: those that the same words had before."""

import msgspec
from django.db.models import Q

from annotator.corpus.concepts import entry_for
from annotator.corpus.models import Sentence, Split
from annotator.curation.models import Revision
from annotator.curation.vocabulary.paper_concepts import paper_choices, plain_words
from annotator.projects.models import Member
from ml.markup import Mention, load_markup
from ml.normalize.names import name_key
from ml.normalize.synonyms import is_short_symbol
from ml.text.folding import Folded

# How far back a curator's work is searched, and how many of the sentences with the words are read.
_RECENT, _READ = 2_000, 50


class MentionDefaults(msgspec.Struct):
    type: str | None
    concept: str | None


def mention_defaults(member: Member, sentence: Sentence, words: str) -> MentionDefaults:
    """From the member's own work, and else the vocabulary. Curators are blind to each other's work."""
    schema = member.project.schema
    known = list(filter(None, [_earlier_mention(member, sentence, words), entry_for(member.project, words)]))
    types = (schema.type_names[each.type] for each in known if each.type in schema.type_names)
    kind = next((each for each in types if each not in schema.retired_types), None)
    concept = next((each.concept for each in known if each.concept), None)
    return MentionDefaults(kind, paper_choices(member, sentence).get(plain_words(words), concept) or None)


def _earlier_mention(member: Member, sentence: Sentence, words: str) -> Mention | None:
    """The latest in this paper, or else in another. Work on a test sentence stays within its paper."""
    recent = Revision.objects.filter(member=member).order_by("-pk").values("pk")[:_RECENT]
    same_paper = Q(sentence__document=sentence.document_id)
    # Less its ending, which a plural may change.
    stem = (folded := Folded(words).text)[: max(3, len(folded) - 3)]
    own = Revision.objects.current().filter(member=member, unusable="", sentence__folded__contains=stem)
    key = name_key(words)
    for is_same_paper, rows in (
        (True, own.filter(same_paper)),
        (False, own.filter(pk__in=recent).exclude(sentence__split=Split.TEST)),
    ):
        for text, stored in rows.order_by("-pk").values_list("sentence__text", "markup_json")[:_READ]:
            for mention in load_markup(stored).mentions:
                if name_key(mention.surface(text)) == key:
                    # A symbol such as "PD" may mean something else in each paper.
                    is_local = not is_same_paper and is_short_symbol(words)
                    return msgspec.structs.replace(mention, concept=None) if is_local else mention
    return None
