"""What projects add to the causal model's training: their gold, under the templates' own names."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

from msgspec.structs import replace

from annotator.corpus.models import Sentence, Split, State
from annotator.corpus.splits import text_digest
from annotator.curation.gold import annotated_sentences, iter_annotated
from annotator.curation.queue.order import HELD_OUT
from annotator.projects import schemas
from annotator.projects.commands import project_named
from annotator.projects.models import Project
from ml.causal.corpora.labelled_sentence import CAUSES
from ml.causal.extraction.gold_links import cause_labels
from ml.errors import InputError
from ml.markup import Example, Markup
from ml.schema import NO_RELATION, Schema


@dataclass
class TrainingGold:
    pairs: list[Example] = field(default_factory=list)
    factors: list[Example] = field(default_factory=list)
    # Sentences, by the project's slug.
    counts: dict[str, int] = field(default_factory=dict)


def factor_types(schema: Schema) -> dict[str, str]:
    """Maps the project's current mention types to the disease-factors template's. A merged type becomes its target."""
    known = sorted((name for name in _classes() if name in schema.type_names), key=lambda n: schema.type_names[n] == n)
    return {schema.type_names[name]: name for name in known}


@cache
def _classes() -> list[str]:
    return list(schemas.template("disease-factors").type_names)


def has_causal_schema(project: Project) -> bool:
    return not project.schema.whole_documents and bool(cause_labels(project.schema) or factor_types(project.schema))


def training_projects(slugs: Sequence[str]) -> list[Project]:
    """The projects, sorted so that the same choice always resumes the same training."""
    projects = [project_named(slug) for slug in sorted({slug.lower() for slug in slugs})]
    for project in projects:
        if project.schema.whole_documents:
            raise InputError(
                f"The project {project.slug!r} labels whole abstracts, and the causal model learns from sentences."
            )
        if not has_causal_schema(project):
            raise InputError(
                f"The project {project.slug!r} has nothing for the causal model: it has neither the directed label "
                f"{CAUSES!r} of the cause-effect template, nor the mention types of the disease-factors template."
            )
    return projects


def collect_gold(projects: Sequence[Project]) -> TrainingGold:
    # One project's training sentence may be another's test sentence.
    held_out = {
        digest
        for project in projects
        for digest in Sentence.objects.of(project).filter(split__in=HELD_OUT).values_list("digest", flat=True)
    }
    gold = TrainingGold()
    for project in projects:
        examples = [each for each in _training_gold(project) if text_digest(each.text) not in held_out]
        gold.counts[project.slug] = len(examples)
        if labels := cause_labels(project.schema):
            gold.pairs += [_with_labels(each, labels, project.schema) for each in examples]
        if types := factor_types(project.schema):
            gold.factors += [_with_types(each, types) for each in examples]
    return gold


def _training_gold(project: Project) -> Iterator[Example]:
    for case in iter_annotated(annotated_sentences(project).filter(split=Split.TRAINING)):
        outcome = case.outcome(project.schema)
        if outcome.state == State.GOLD:
            yield Example(case.text, outcome.markup, case.id, case.document)


def _with_labels(example: Example, labels: dict[str, str], schema: Schema) -> Example:
    """A pair with a label of the project's own counts as not judged.

    A negated pair is no-relation: a model that learnt it as a link would find support wherever the rules miss a denial.
    """
    relations = tuple(
        replace(each, label=NO_RELATION if schema.is_negated(each) else labels[each.label], attributes={})
        for each in example.markup.relations
        if each.label in labels
    )
    return replace(example, markup=Markup(example.markup.mentions, relations))


def _with_types(example: Example, types: dict[str, str]) -> Example:
    mentions = tuple(replace(each, type=types[each.type]) for each in example.markup.mentions if each.type in types)
    return replace(example, markup=Markup(mentions))
