"""Looking up concepts for the editor."""

from functools import lru_cache

from django.db.models.functions import Length

from annotator.corpus.vocabulary import matcher_of, vocabulary_fingerprint
from annotator.projects.models import Project
from ml.text.vocabulary import Matcher, term_key

RESULTS = 20


@lru_cache(maxsize=2)
def _matcher(project: Project, salt: str, stamp: object) -> Matcher:
    return matcher_of(project)


def cached_matcher(project: Project) -> Matcher:
    """The matcher is rebuilt only when the project's terms have changed."""
    return _matcher(project, project.salt, vocabulary_fingerprint(project))


def concept_of(project: Project, words: str) -> str | None:
    entry = cached_matcher(project).entry_of(words)
    return entry.concept if entry and not entry.ambiguous else None


def search_terms(project: Project, query: str) -> list[dict[str, str]]:
    """The shortest terms that hold every word of the query or, if there are none, the terms that the query holds."""
    terms = project.terms.all()
    for word in term_key(query).split()[:8]:
        terms = terms.filter(key__icontains=word)
    terms = terms | project.terms.filter(concept__iexact=query)
    rows = list(terms.order_by(Length("text"), "text").values_list("text", "concept")[:RESULTS])
    rows = rows or [
        (entry.text, entry.concept or "") for *_, entry in cached_matcher(project).matches(query) if entry.concept
    ]
    return [{"term": term, "concept": concept} for term, concept in rows]
