"""Choosing the types that a label joins, and counting the stored labels that a choice would leave outside them."""

from collections.abc import Collection
from typing import NamedTuple

from django.db.models import Exists, OuterRef

from annotator.curation.models import Revision, Verdict
from annotator.projects.models import Project
from ml.markup import load_markup
from ml.schema import Label, Schema

TypePair = tuple[str, str]


class Misfits(NamedTuple):
    labels: int = 0
    sentences: int = 0


def current_pairs(label: Label, schema: Schema) -> list[TypePair]:
    """Its `between`, with each merged type read as the one that it was merged into."""
    return list(dict.fromkeys((schema.type_names[head], schema.type_names[tail]) for head, tail in label.between))


def between_for(label: Label, chosen: Collection[TypePair], schema: Schema) -> tuple[TypePair, ...]:
    """A pair that names a merged type is kept while it reads as a chosen one, so that unmerging restores it."""
    names, before = schema.type_names, current_pairs(label, schema)
    kept = [(head, tail) for head, tail in label.between if (names[head], names[tail]) in chosen]
    return (*kept, *(pair for pair in chosen if pair not in before))


def count_misfits(project: Project, changed: Schema) -> Misfits:
    """The labels in current annotations and verdicts that fit the project's types now, and would not fit `changed`."""
    schema = project.schema
    typed = [(each.name, each.between, each.directed, each.merged_into) for each in changed.labels if each.between]
    before = {(each.name, each.between, each.directed, each.merged_into) for each in schema.labels}
    same_merges = all(changed.label_names[name] == now for name, now in schema.label_names.items())
    if not typed or (same_merges and before.issuperset(typed)):
        return Misfits()
    later = Verdict.objects.filter(sentence=OuterRef("sentence"), pk__gt=OuterRef("pk"))
    labels, sentences = 0, set()
    for rows in (Revision.objects.current(), Verdict.objects.filter(~Exists(later))):
        for sentence, stored in rows.filter(member__project=project).values_list("sentence", "markup_json").iterator():
            markup = load_markup(stored)
            types = {name: each.type for name, each in schema.entities_by_id(markup.mentions).items()}
            for relation in markup.relations:
                labelled = relation.label, types[relation.head], types[relation.tail]
                if schema.fits(*labelled) and not changed.fits(*labelled):
                    labels += 1
                    sentences.add(sentence)
    return Misfits(labels, len(sentences))
