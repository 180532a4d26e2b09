"""How many relations with a target label are still unfound in a project's pool."""

from statistics import fmean
from typing import Annotated

import msgspec
from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from rest_framework.request import Request

from annotator.core.chunks import ids_of
from annotator.core.rest import route
from annotator.corpus.models import Sentence, State
from annotator.curation.gold import AnnotatedSentence, annotated_sentences, iter_annotated
from annotator.curation.models import Revision
from annotator.curation.queue.random_sample import drawn_at_random
from annotator.projects.access import OVERSEERS, for_roles
from annotator.projects.models import Member, Project
from ml.markup import load_markup
from ml.relations.pairs import without_disallowed
from ml.sampling.unfound import MIN_ABSTRACTS, MIN_SENTENCES, SampledSentence, estimate_unfound
from ml.schema import Schema


class Unfound(msgspec.Struct):
    """Relations with a target label. Sentences that were imported with their labels are left out of every figure."""

    found: int
    unlabelled: Annotated[int, msgspec.Meta(description="Sentences that nobody has labelled yet.")]
    sampled: Annotated[int, msgspec.Meta(description="Labelled sentences that were drawn at random.")]
    estimate: Annotated[int | None, msgspec.Meta(description="Null while the sample is too small.")]
    interval: Annotated[list[int] | None, msgspec.Meta(description="The two ends of the estimate's 95% interval.")]


def unfound_relations(project: Project) -> Unfound:
    # Another tool's labelled corpus is no sample of this pool.
    from_file = Exists(Revision.objects.published().filter(sentence=OuterRef("pk"), source__isnull=False))
    pool = Sentence.objects.of(project).filter(~from_file)
    drawn = set(ids_of(drawn_at_random(project)))
    sample, elsewhere = [], []
    for sentence in iter_annotated(annotated_sentences(project).filter(~from_file)):
        relations = _count_targets(sentence, project.schema)
        if sentence.id in drawn:
            sample.append(SampledSentence(sentence.document, relations))
        else:
            elsewhere.append(relations)
    others = pool.count() - len(sample)
    unlabelled = others - len(elsewhere)
    least = MIN_ABSTRACTS if project.schema.whole_documents else MIN_SENTENCES
    estimate = estimate_unfound(sample, others=others, found=sum(elsewhere), least=least) if unlabelled else None
    return Unfound(
        found=round(sum(elsewhere) + sum(each.relations for each in sample)),
        unlabelled=unlabelled,
        sampled=len(sample),
        estimate=estimate.value if estimate else None,
        interval=[estimate.low, estimate.high] if estimate else None,
    )


def _count_targets(sentence: AnnotatedSentence, schema: Schema) -> float:
    """With no gold, the mean of its curators. Sentences with relations are disputed most, so they must still count."""
    outcome = sentence.outcome(schema)
    if outcome.state in (State.GOLD, State.UNUSABLE) or not sentence.annotations:
        markups = [outcome.markup]
    else:
        markups = [schema.resolve(load_markup(each.markup_json)) for each in sentence.annotations]
    allowed = (without_disallowed(markup, schema).relations for markup in markups)
    return fmean(sum(each.label in schema.targets for each in relations) for relations in allowed)


@route("GET", OVERSEERS, {200: Unfound})
def read_unfound(request: Request, member: Member) -> Unfound:
    """How many relations the unlabelled sentences still hold, estimated from the random sample."""
    return unfound_relations(member.project)


@for_roles(OVERSEERS)
def unfound_card(request: HttpRequest, member: Member) -> HttpResponse:
    """The Model page fetches this after it has loaded, as it reads every annotation."""
    return render(
        request, "learning/unfound.html", {"unfound": unfound_relations(member.project), "project": member.project}
    )
