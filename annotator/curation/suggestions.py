"""The model's suggested labels for a sentence, as a curator is shown them."""

import msgspec

from annotator.corpus.models import Sentence
from annotator.curation.blinding import show_help
from annotator.curation.models import Help, Queue
from annotator.projects.models import Member, Project
from ml.markup import Markup, Relation


def show_suggestions(member: Member, sentence: Sentence) -> tuple[Relation, ...]:
    if not member.project.suggestions:
        return ()
    return tuple(show_help(member, sentence, Help.SUGGESTIONS, lambda: _suggested(member.project, sentence)) or ())


def _suggested(project: Project, sentence: Sentence) -> tuple[Relation, ...]:
    ranks = sentence.ranks.filter(ranking__in=Queue.objects.filter(project=project).values("ranking"))
    stored = ranks.values_list("suggestion_json", flat=True).first() or "[]"
    suggested = Markup(sentence.start.mentions, msgspec.json.decode(stored, type=tuple[Relation, ...]))
    # This also drops suggestions on a mention that a new vocabulary term replaced while the round was running.
    offered = project.schema.without_retired(suggested)
    known = tuple(each for each in offered.relations if each.label in project.schema.label_names)
    return project.schema.resolve(Markup((), known)).relations
