"""Which sentences are still to be asked about, and the request for each."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from itertools import product
from typing import NamedTuple

from django.db.models import Exists, OuterRef, QuerySet

from annotator.core.chunks import chunks
from annotator.corpus.models import Sentence, Split, State
from annotator.corpus.splits import text_digest
from annotator.curation.gold import read_annotated
from annotator.curation.queue.order import HELD_OUT
from annotator.curation.starting_mentions import load_starting_mentions
from annotator.curation.suggestions.store import LANGUAGE_MODEL, read_suggestions, suggestions_of
from annotator.projects.models import Project
from ml.language_model.chat import Request
from ml.language_model.examples import ExampleIndex
from ml.language_model.prompt import build_request, finds_mentions, given_mentions, offered_attributes, offered_labels
from ml.markup import Example, Markup
from ml.schema import Schema, SchemaTerm
from ml.suggestions import match_entities
from ml.unit_sizes import for_unit
from models_app.prediction.language_model.models import Outcome, Run
from models_app.prediction.language_model.order import reading_order

# The gold that a prompt's examples are chosen from. More would slow the page, and add little.
MAX_GOLD_EXAMPLES = 1000
# Few, so that a sentence's mentions are read shortly before it is sent.
UNITS_AT_ONCE = 50


class DueUnit(NamedTuple):
    unit: Example
    # What the language model said of another sentence with the same text, which saves asking.
    known: Markup | None


def setup_digest(model: str, schema: Schema) -> str:
    """Changes when earlier answers go out of date. Names are left out, because a rename applies on reading."""
    types = sorted(term.definition for term in schema.mention_types if term.offered)
    labels = sorted((label.definition, label.directed) for label in schema.labels if label.offered)
    asked = (*offered_attributes(schema, "relation"), *offered_attributes(schema, "mention"))
    attributes = sorted((each.on, each.definition, len(each.offered_values)) for each in asked)
    kinds = [term for term in schema.mention_types if term.offered]
    forbidden = sorted(
        [_first_name(each) for each in (label, head, tail)]
        for label, head, tail in product(offered_labels(schema), kinds, kinds)
        if not schema.fits(label.name, head.name, tail.name)
    )
    return blake2b(repr((model, types, labels, attributes, forbidden)).encode(), digest_size=8).hexdigest()


def _first_name(term: SchemaTerm) -> str:
    return (*term.former_names, term.name)[0]


def answered(project: Project, model: str) -> QuerySet[Outcome]:
    """The sentences with an answer that is up to date, and that no lead has deleted."""
    kept = Exists(suggestions_of(project, LANGUAGE_MODEL).filter(sentence=OuterRef("sentence")))
    return _outcomes(project, model).filter(kept, state=Outcome.State.ANSWERED)


def _outcomes(project: Project, model: str) -> QuerySet[Outcome]:
    return Outcome.objects.filter(run__project=project, setup=setup_digest(model, project.schema))


def due_ids(project: Project, run: Run) -> list[int]:
    """Unread sentences, then rejected ones, then answered ones, of which `due_units` keeps those with new mentions."""
    done = set(answered(project, run.model).values_list("sentence", flat=True))
    # These may well fail again, and must not use up a small limit every time.
    unusable = _outcomes(project, run.model).filter(state__in=(Outcome.State.BAD_REPLY, Outcome.State.REFUSED))
    rejected = set(unusable.values_list("sentence", flat=True))
    failed = set(run.outcomes.exclude(state=Outcome.State.ANSWERED).values_list("sentence", flat=True))
    if run.trial:
        return [pk for pk in run.trial if pk not in failed]
    unread = reading_order(project, done | rejected | failed, ahead_only=run.keep_ahead)
    others = reading_order(project, failed.union(unread), ahead_only=run.keep_ahead) if done or rejected else []
    return unread + sorted(others, key=done.__contains__)


def due_units(project: Project, model: str, ids: Iterable[int]) -> Iterator[DueUnit]:
    """Leaves out the sentences whose answer still covers their mentions."""
    for chunk in chunks(ids, UNITS_AT_ONCE):
        units = _read_units(project, chunk)
        answers = _answers_by_text(project, model, units)
        for unit in units:
            fitting = {pk: each for pk, each in answers[unit.text].items() if _covers(project.schema, each, unit)}
            if unit.id not in fitting:
                yield DueUnit(unit, next(iter(fitting.values()), None))


def _read_units(project: Project, ids: list[int]) -> list[Example]:
    """With their gold mentions, or else those that curators will start from. Never with labels."""
    schema, units = project.schema, {}
    rows = Sentence.objects.filter(pk__in=ids).values_list("pk", "text", "start_json", "state")
    for pk, text, stored, state in rows:
        if state == State.OPEN:
            start = load_starting_mentions(stored)
            units[pk] = Example(
                text, schema.resolve(Markup(start.given if start.wants_mentions(schema) else start.mentions)), pk
            )
    for sentence in read_annotated([pk for pk in ids if pk not in units]):
        state, gold, _ = sentence.outcome(schema)
        # Gold with no pair can neither weigh nor score a source.
        if state == State.GOLD and (schema.pairs(gold.mentions) or not schema.labels):
            units[sentence.id] = Example(sentence.text, Markup(gold.mentions if schema.labels else ()), sentence.id)
    return [units[pk] for pk in ids if pk in units]


def _answers_by_text(project: Project, model: str, units: list[Example]) -> defaultdict[str, dict[int, Markup]]:
    # With a project in the query, SQLite would scan all of that project's sentences.
    same = Sentence.objects.filter(digest__in={text_digest(unit.text) for unit in units})
    setup = setup_digest(model, project.schema)
    rows = same.values_list("pk", "text", "language_model_outcome__setup", "language_model_outcome__state")
    texts = {pk: text for pk, text, *outcome in rows if outcome == [setup, Outcome.State.ANSWERED]}
    answers: defaultdict[str, dict[int, Markup]] = defaultdict(dict)
    for pk, markup in read_suggestions(project, LANGUAGE_MODEL, texts).items():
        answers[texts[pk]][pk] = markup
    return answers


def _covers(schema: Schema, answer: Markup, unit: Example) -> bool:
    given = given_mentions(schema, unit)
    matched = match_entities(answer.mentions, given, schema)
    return finds_mentions(schema, unit) or len(matched) == len(schema.entities(given))


class Prompts:
    """Builds requests from the project's schema, guidelines and gold as they are now."""

    def __init__(self, project: Project) -> None:
        self.schema = project.schema
        self.guidelines = project.guidelines.latest().text
        self.examples = ExampleIndex(self.schema, _gold_examples(project))

    def request(self, unit: Example, *, with_examples: bool = True) -> Request:
        examples = self.examples.similar_to(unit) if with_examples else ()
        return build_request(self.schema, self.guidelines, unit, examples)


def _gold_examples(project: Project) -> Iterator[Example]:
    gold = Sentence.objects.of(project).filter(state=State.GOLD, split=Split.TRAINING).order_by("rank")
    for ids in chunks(gold.values_list("pk", flat=True)[: for_unit(MAX_GOLD_EXAMPLES, project.schema)]):
        sentences = read_annotated(ids)
        # An import that names its split can put one text both in training and among the held-out sentences.
        same = Sentence.objects.filter(digest__in={text_digest(each.text) for each in sentences})
        rows = same.values_list("digest", "project", "split")
        held_out = {digest for digest, owner, split in rows if owner == project.pk and split in HELD_OUT}
        for each in sentences:
            state, markup, _ = each.outcome(project.schema)
            if state == State.GOLD and text_digest(each.text) not in held_out:
                yield Example(each.text, markup, each.id, each.document)
