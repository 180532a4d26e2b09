"""A project's terms."""

from collections.abc import Iterable

from django.db import transaction

from annotator.corpus.models import Term
from annotator.projects.models import Project
from ml.text.vocabulary import Entry, Matcher, term_key


def matcher_of(project: Project) -> Matcher:
    return Matcher([Entry(*row) for row in project.terms.order_by("pk").values_list("text", "concept", "type")])


@transaction.atomic
def add_terms(project: Project, entries: Iterable[Entry], *, focus: bool = False) -> int:
    """How many were new. A term that is there already keeps its concept."""
    given: dict[str, Entry] = {}
    for entry in entries:
        given.setdefault(term_key(entry.text), entry)
    known = dict(project.terms.values_list("key", "pk"))
    new = [
        Term(
            project=project, key=key, text=entry.text, concept=entry.concept or entry.text, type=entry.type, focus=focus
        )
        for key, entry in given.items()
        if key not in known
    ]
    Term.objects.bulk_create(new, batch_size=1000, ignore_conflicts=True)
    if focus:
        Term.objects.bulk_update([Term(pk=known[key], focus=True) for key in given.keys() & known], ["focus"], 500)
    return len(new)
