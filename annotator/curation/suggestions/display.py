"""Suggestions as a member is shown them."""

from annotator.corpus.models import Sentence
from annotator.curation.blinding import show_help
from annotator.curation.models import Help
from annotator.curation.suggestions.store import COMBINED, read_suggestions
from annotator.projects.models import Member, Project
from ml.markup import Markup, Relation
from ml.suggestions import align


def show_suggestions(member: Member, sentence: Sentence) -> tuple[Relation, ...]:
    if not member.project.suggestions:
        return ()
    return tuple(show_help(member, sentence, Help.SUGGESTIONS, lambda: _suggested(member.project, sentence)) or ())


def _suggested(project: Project, sentence: Sentence) -> tuple[Relation, ...]:
    stored = read_suggestions(project, COMBINED, [sentence.pk]).get(sentence.pk, Markup())
    mentions = project.schema.resolve(sentence.start).mentions
    offered = project.schema.without_retired(Markup(mentions, align(stored, mentions)))
    return tuple(each for each in offered.relations if each.label in project.schema.label_names)
