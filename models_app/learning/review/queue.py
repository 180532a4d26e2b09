"""The labels that are waiting for a reviewer."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from django.db.models import QuerySet

from annotator.corpus.models import Sentence, Split, State
from annotator.curation.blinding import adjudicable_by
from annotator.curation.gold import iter_annotated, read_annotated
from annotator.curation.queue_lock import locked_for_save
from annotator.projects.access import LEADS
from annotator.projects.models import Member, Project
from ml.entities import Entity
from ml.markup import Mention, Relation
from ml.relations.pairs import without_disallowed
from models_app.learning.review.models import Doubt, Review

LabelKey = tuple[int, str, str]


class DoubtedItem(NamedTuple):
    sentence_id: int
    text: str
    relation: Relation
    strength: float
    head: Mention
    tail: Mention

    @property
    def ends(self) -> list[str]:
        return [self.head.surface(self.text), self.tail.surface(self.text)]


def pair_key(entities: Mapping[str, Mention], relation: Relation) -> str:
    """By the offsets of each end. An entity with a concept goes by that, since two may share a mention."""
    ends = (entities[name] for name in {relation.head, relation.tail})
    keys = [each.concept if isinstance(each, Entity) and each.concept else each.spans for each in ends]
    return str(sorted(keys, key=lambda key: (isinstance(key, str), key)))


def reviewed_labels(project: Project) -> set[LabelKey]:
    rows = Review.objects.filter(sentence__project=project).values_list("sentence", "pair", "label")
    return {(sentence, pair, project.schema.label_names[label]) for sentence, pair, label in rows}


def reviewable(lead: Member) -> QuerySet[Sentence]:
    """Test sentences are left out: correcting their labels where a model disagrees would inflate later scores."""
    return adjudicable_by(lead).filter(state=State.GOLD).exclude(split=Split.TEST)


def review_queue(lead: Member, *, sentence_id: int | None = None) -> list[DoubtedItem]:
    """The doubted labels that gold still has, and that nobody has reviewed. The most doubted come first."""
    doubts = Doubt.objects.filter(sentence__project=lead.project)
    if sentence_id is not None:
        doubts = doubts.filter(sentence=sentence_id)
    return sorted(_open_doubts(lead, doubts), key=lambda item: (-item.strength, item.sentence_id))


def _open_doubts(lead: Member, doubts: QuerySet[Doubt]) -> Iterator[DoubtedItem]:
    schema, done = lead.project.schema, reviewed_labels(lead.project)
    strengths: defaultdict[int, dict[tuple[str, str], float]] = defaultdict(dict)
    for doubt in doubts:
        label = schema.label_names[doubt.label]
        if (doubt.sentence_id, doubt.pair, label) not in done:
            strengths[doubt.sentence_id][doubt.pair, label] = doubt.strength
    for annotated in iter_annotated(reviewable(lead).filter(pk__in=doubts.values("sentence"))):
        markup = annotated.outcome(schema).markup
        entities = schema.entities_by_id(markup.mentions)
        for relation in without_disallowed(markup, schema).relations:
            if strength := strengths[annotated.id].get((pair_key(entities, relation), relation.label)):
                ends = entities[relation.head], entities[relation.tail]
                yield DoubtedItem(annotated.id, annotated.text, relation, strength, *ends)


def mark_reviewed(lead: Member, sentence: Sentence) -> None:
    """Records the sentence's doubted pairs as reviewed, with the labels that they have now."""
    with locked_for_save(lead, sentence, LEADS):
        [annotated] = read_annotated([sentence.pk])
        markup = annotated.outcome(lead.project.schema).markup
        entities = lead.project.schema.entities_by_id(markup.mentions)
        doubted = set(sentence.doubts.values_list("pair", flat=True))
        for relation in markup.relations:
            if (pair := pair_key(entities, relation)) in doubted:
                Review.objects.get_or_create(sentence=sentence, pair=pair, label=relation.label, member=lead)
