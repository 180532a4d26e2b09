import msgspec
from rest_framework.request import Request

from annotator.core.rest import route
from annotator.corpus.concept_search import ConceptResult, search_concepts
from annotator.corpus.concepts import concept_names, concept_of
from annotator.corpus.vocabulary import MAX_TERM
from annotator.curation.queue.claims import sentence_or_404
from annotator.curation.vocabulary.mention_defaults import MentionDefaults, mention_defaults
from annotator.curation.vocabulary.paper_concepts import PaperLinked, link_in_paper
from annotator.projects.access import CURATORS
from annotator.projects.models import Member


class WordsQuery(msgspec.Struct):
    q: str = ""

    @property
    def words(self) -> str:
        return " ".join(self.q.split())[:MAX_TERM]


class ConceptQuery(WordsQuery):
    sentence: int | None = None


class ConceptSearch(msgspec.Struct):
    exact: str | None
    results: list[ConceptResult]


class IdsQuery(msgspec.Struct):
    id: list[str] = []


class ConceptNames(msgspec.Struct):
    names: dict[str, str]


class PaperChoice(msgspec.Struct, forbid_unknown_fields=True):
    words: str
    concept: str | None


@route("GET", CURATORS, {200: ConceptSearch}, query=ConceptQuery)
def concepts(request: Request, member: Member, query: ConceptQuery) -> ConceptSearch:
    """Search names, synonyms and ids for `q`. `exact` is the concept of exactly those words, if they have one.

    With the id of a `sentence`, an abbreviation that its paper defines is searched for as defined.
    """
    words = query.words
    sentence = sentence_or_404(member, query.sentence) if query.sentence else None
    return ConceptSearch(concept_of(member.project, words), search_concepts(member.project, words, sentence))


@route("GET", CURATORS, {200: ConceptNames}, query=IdsQuery)
def names(request: Request, member: Member, query: IdsQuery) -> ConceptNames:
    """The name of each concept `id` that the vocabulary has."""
    return ConceptNames(concept_names(member.project, query.id))


@route("GET", CURATORS, {200: MentionDefaults}, query=WordsQuery)
def defaults(request: Request, member: Member, sentence_id: int, query: WordsQuery) -> MentionDefaults:
    """The type and concept that the words `q` had in your own earlier work, or else have in the vocabulary."""
    return mention_defaults(member, sentence_or_404(member, sentence_id), query.words)


@route("POST", CURATORS, {200: PaperLinked}, body=PaperChoice)
def paper_concept(request: Request, member: Member, sentence_id: int, body: PaperChoice) -> PaperLinked:
    """Give mentions of these words this concept in your other sentences of this paper, and in those you get later."""
    return link_in_paper(member, sentence_or_404(member, sentence_id), body.words, body.concept)
