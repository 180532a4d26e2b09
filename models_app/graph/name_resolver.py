"""Which node a name belongs to in one project, whose vocabulary outranks spelling."""

from functools import lru_cache

from django.db.models import F, QuerySet

from annotator.core.prepared_queries import first, prepared
from annotator.corpus.models import Term
from annotator.corpus.spellings import MAX_KEY, spelling_key
from annotator.projects.models import Project
from ml.entities import IDENTIFIER
from ml.text.vocabulary import term_key
from models_app.graph.node_names import NodeName, node_name, standard_spellings

_NAMES_CACHED = 1 << 16


def _synonym_terms(project: int) -> QuerySet[Term]:
    """A term that is its own concept says nothing about synonyms."""
    return Term.objects.filter(project=project).exclude(concept=F("text"))


@prepared
def _with_key(project: int, key: str) -> QuerySet[Term, tuple[str, bool]]:
    return _synonym_terms(project).filter(key=key).values_list("concept", "ambiguous")


@prepared
def _with_spelling(project: int, spelling: str) -> QuerySet[Term, tuple[int, str, bool]]:
    return Term.objects.filter(project=project, spelling=spelling).values_list("pk", "concept", "ambiguous")


@prepared
def _with_concept(project: int, concept: str) -> QuerySet[Term, tuple[int, str, bool]]:
    return _synonym_terms(project).filter(concept=concept).values_list("pk", "text", "ambiguous")


class NameResolver:
    """It looks up each name once, so its size follows the graph and not the vocabulary. An edit needs a new one."""

    def __init__(self, project: Project) -> None:
        self._project = project.pk
        self.resolve = lru_cache(_NAMES_CACHED)(self._resolve)
        self.key_of = lru_cache(_NAMES_CACHED)(self._key_of)
        self.ambiguous_concept = lru_cache(_NAMES_CACHED)(self._ambiguous_concept)

    def _ambiguous_concept(self, words: str) -> str | None:
        """The concept for which the vocabulary lists these words as an ambiguous synonym, if it does."""
        listed = [concept for _, concept, ambiguous in self._spelt(spelling_key(words)) if ambiguous]
        return listed[-1] if listed and not self._exact_concept(words) else None

    def _resolve(self, words: str) -> NodeName:
        """`words` is a mention's concept or, if it has none, its text."""
        meaning = self._meaning(words)
        name = node_name(meaning)
        terms = [text for _, text, ambiguous in sorted(_with_concept(self._project, meaning)) if not ambiguous]
        return name._replace(preferred=terms[0] if name.identifier else meaning) if terms else name

    def _key_of(self, words: str) -> str:
        """As `resolve(words).key`, but with no query for an identifier."""
        return node_name(self._meaning(words)).key

    def _meaning(self, words: str) -> str:
        # PostgreSQL refuses a NUL, which a search may hold.
        words = words.replace("\0", " ")
        # Twice, since "vagus" may point at "vagus nerve", and that at an identifier.
        for _ in range(2):
            if IDENTIFIER.fullmatch(words) or not (concept := self._exact_concept(words) or self._spelt_concept(words)):
                break
            words = concept
        return words

    def _exact_concept(self, words: str) -> str | None:
        concept, ambiguous = first(_with_key(self._project, term_key(words))) or (None, False)
        return None if ambiguous else concept

    def _spelt_concept(self, words: str) -> str | None:
        """A spelling that fits two concepts is linked to neither."""
        terms = (each for key in standard_spellings(words) for each in self._spelt(key))
        concepts = {concept for _, concept, ambiguous in terms if not ambiguous}
        return concepts.pop() if len(concepts) == 1 else None

    def _spelt(self, key: str) -> list[tuple[int, str, bool]]:
        return sorted(_with_spelling(self._project, key[:MAX_KEY])) if key else []
