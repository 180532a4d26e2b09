"""Label Studio's JSON: tasks, each with its annotations. Older versions counted UTF-16 units."""

from collections.abc import Callable, Iterable, Iterator
from itertools import count
from typing import Any
from urllib.parse import unquote

import msgspec

from annotator.exchange.formats.annotations.attributes import (
    HOW_TO_TAKE_PREDICTIONS,
    as_text,
    checked_confidence,
    is_negation,
)
from annotator.exchange.formats.annotations.json_objects import (
    PAPER_KEYS,
    JsonItem,
    has_json_lines,
    has_key,
    json_array,
    objects,
    task_record,
)
from annotator.exchange.formats.annotations.round_trip import (
    KEY,
    AnnotationExtras,
    Extras,
    extras_of,
    restored_record,
    without_gaps,
)
from annotator.exchange.formats.annotations.standoff import GAP, RawMention, RawRelation, Standoff
from annotator.exchange.formats.records import (
    ExportMetadata,
    FileAnnotation,
    InputFile,
    Record,
    ReportSetAside,
    SetAside,
    UnkeptCounter,
)
from ml.errors import InputError
from ml.markup import Attributes, Markup
from ml.validation import schema_name_key


class _Span(msgspec.Struct):
    start: int
    end: int
    text: str | None = None
    labels: list[str] = []


class _Result(msgspec.Struct):
    type: str = ""
    id: str | int = ""
    from_name: str = ""
    to_name: str = ""
    value: dict[str, Any] = {}
    meta: dict[str, Any] | None = None
    from_id: str | int = ""
    to_id: str | int = ""
    direction: str = "right"
    labels: list[str] | None = None
    score: Any = None

    @property
    def choices(self) -> list[Any]:
        """What was chosen in a <Choices> tag: for a span, or for the whole text."""
        chosen = self.value.get("choices") if self.type == "choices" and self.from_name else None
        return chosen if isinstance(chosen, list) else []


class _Annotation(msgspec.Struct):
    result: list[_Result] = []
    completed_by: int | str | dict[str, Any] | None = None
    was_cancelled: bool = False
    model_version: str | int | float | None = None
    # Of the whole prediction. It stands in for a relation's own.
    score: Any = None
    created_at: Any = None

    @property
    def version(self) -> str:
        return str(self.model_version or "")

    @property
    def author(self) -> str:
        who = self.completed_by
        if isinstance(who, dict):
            who = who.get("email") or who.get("id")
        return f"label-studio-{who}" if isinstance(who, int) else who or ""


class _Task(msgspec.Struct):
    data: dict[str, Any]
    annotations: list[_Annotation] = []
    # The annotations, before version 1.
    completions: list[_Annotation] = []
    # An export may give these by number alone.
    predictions: list[_Annotation | int] = []
    drafts: list[Any] = []

    @property
    def done(self) -> list[_Annotation]:
        return [each for each in self.annotations + self.completions if not each.was_cancelled]

    @property
    def predicted(self) -> list[_Annotation]:
        """The predictions that the export holds, the newest last."""
        held = [each for each in self.predictions if isinstance(each, _Annotation)]
        return sorted(held, key=lambda each: str(each.created_at)) if all(each.created_at for each in held) else held


def recognises(head: str) -> bool:
    is_flat = has_key(head, "annotation_id") and has_key(head, "annotator|lead_time")
    is_task = has_key(head, "data", r"\{") and (
        head.startswith("[") or not has_json_lines(head) or has_key(head, "annotations|predictions")
    )
    is_task = is_task and not has_key(head, "mentions")
    return is_flat or is_task or (has_key(head, "result", r"\[") and has_key(head, "from_name|completed_by"))


def read(source: InputFile, set_aside: ReportSetAside) -> Iterator[Record]:
    counter = UnkeptCounter()
    choose = _prediction_chooser(source) if source.suggestions else None
    is_team = not choose and _has_several_authors(source)
    for item in objects(source):
        task = _task(item, counter)
        if choose:
            task = choose(item.where, task, counter)
        yield _record(item, task, set_aside, counter, is_team=is_team, predictions=bool(choose))
    counter.report(lambda item: set_aside(item if choose else _with_advice(item)))


def _with_advice(item: SetAside) -> SetAside:
    is_prediction = item.why.startswith(("a prediction ", "a predicted relation "))
    return msgspec.structs.replace(item, why=f"{item.why}. {HOW_TO_TAKE_PREDICTIONS}") if is_prediction else item


def _prediction_chooser(source: InputFile) -> Callable[[str, _Task, UnkeptCounter], _Task]:
    """Gives a function that leaves a task with the source's prediction as its annotation.

    That is the prediction of the model version that has the source's name or, if the file has none such, the newest.
    A script may also write predictions as annotations, so those are taken from a file that has nothing else.
    """
    versions: set[str] = set()
    for item in objects(source):
        predictions = _task(item, UnkeptCounter()).predictions
        if not all(isinstance(each, _Annotation) for each in predictions):
            raise InputError(
                f"{item.where}: the export has only the numbers of its predictions. Export a snapshot that includes "
                "the predictions themselves"
            )
        versions.update(schema_name_key(each.version) for each in predictions if isinstance(each, _Annotation))
    name = schema_name_key(source.suggestions)

    def choose(where: str, task: _Task, counter: UnkeptCounter) -> _Task:
        if not versions:
            return task
        chosen = [each for each in task.predicted if name not in versions or schema_name_key(each.version) == name][-1:]
        for other in (each for each in task.predicted if not chosen or each is not chosen[0]):
            advice = " (to take those, name the source after the version)" if len(versions) > 1 else ""
            counter.add(where, f"another prediction, by the model version {other.version[:60]!r}{advice},")
        counter.add(where, "a person's annotation (to take those, import the file without a source)", len(task.done))
        return _Task(task.data, chosen, drafts=task.drafts)

    return choose


def _has_several_authors(source: InputFile) -> bool:
    """Label Studio may give only a user's number. That is used as a name only if it is needed to keep people apart."""
    authors: set[str] = set()
    for item in objects(source):
        task = _task(item, UnkeptCounter())
        authors.update(each.author for each in task.done)
        # Our own exports name their annotators.
        if len(authors) > 1 or KEY in task.data:
            return True
    return False


def _is_flat(fields: dict[str, Any]) -> bool:
    """Whether the task is in Label Studio's JSON-MIN layout."""
    return "annotation_id" in fields and not isinstance(fields.get("data"), dict)


def _task(item: JsonItem, counter: UnkeptCounter) -> _Task:
    fields = item.read_as(dict[str, Any])
    if not _is_flat(fields):
        task = item.read_as(_Task)
        # Scripts put a model's output among the annotations, so that Label Studio lets people edit it.
        predicted = [each for each in task.annotations if each.model_version and not each.author]
        task.annotations = [each for each in task.annotations if each not in predicted]
        task.predictions += predicted
        return task
    counter.add(item.where, "any relation of a JSON-MIN task (Label Studio leaves them out: export JSON instead)")
    lists = {key: value for key, value in fields.items() if isinstance(value, list)}
    result = [{"type": "labels", "id": n, "value": span} for n, span in enumerate(s for v in lists.values() for s in v)]
    bookkeeping = ("annotator", "annotation_id", "created_at", "updated_at", "lead_time", *lists)
    data = {key: value for key, value in fields.items() if key not in bookkeeping}
    annotations = [{"result": result, "completed_by": fields.get("annotator")}] if fields["annotation_id"] else []
    return item._replace(value={"data": data, "annotations": annotations}).read_as(_Task)


def _record(
    item: JsonItem, task: _Task, set_aside: ReportSetAside, counter: UnkeptCounter, *, is_team: bool, predictions: bool
) -> Record:
    given, done = task.annotations + task.completions, task.done
    starting = [] if done else task.predicted[-1:]
    unkept = {"a skipped annotation": len(given) - len(done), "a draft": len(task.drafts)}
    for what, number in (unkept | {"a prediction": len(task.predictions) - len(starting)}).items():
        for _ in range(number):
            counter.add(item.where, what)
    key = _text_key(item.where, task.data, done or starting)
    text, is_own_export = task.data[key], KEY in task.data
    for other in task.data.keys() - {key, KEY, "id"}:
        if other.lower() not in PAPER_KEYS:
            counter.add(item.where, f"the field {other!r}")
    annotations: list[FileAnnotation] = []
    for annotation in done or starting:
        standoff = _standoff(item, annotation, set_aside, counter, predictions=predictions)
        is_named = is_team or not annotation.author.startswith("label-studio-")
        standoff.annotator = annotation.author if is_named else ""
        if not done:
            _drop_predicted_relations(item.where, standoff, counter)
        if is_own_export and all(each.type in ("labels", "relation") or each.choices for each in annotation.result):
            standoff.lacks_mentions = False
        if _is_flat(item.value):
            standoff.leave_all_unjudged()
        annotations.append(standoff.to_annotation(text, set_aside, is_own_export=is_own_export))
    if is_own_export:
        extras = item._replace(value=task.data[KEY]).read_as(Extras)
        # Since the export, the sentence may have gained or lost annotations in Label Studio.
        extras.annotations = (extras.annotations or (AnnotationExtras(annotations[0].annotator),)) if done else ()
        return restored_record(item.where, item.reached, text, extras, annotations)
    record = task_record(item, text, task.data)
    if done:
        record.annotations = tuple(annotations)
    elif annotations:
        record.mentions, record.predicted = annotations[0].markup.mentions, True
    return record


def _drop_predicted_relations(where: str, standoff: Standoff, counter: UnkeptCounter) -> None:
    for link in standoff.links:
        if link.label != GAP:
            counter.add(where, "a predicted relation")
    standoff.links = [link for link in standoff.links if link.label == GAP]


def _text_key(where: str, data: dict[str, Any], annotations: list[_Annotation]) -> str:
    """The labelling configuration says which field is the text, and an export does not have it."""
    texts = {key: value for key, value in data.items() if isinstance(value, str)}
    if not texts:
        raise InputError(f"{where}: the task has no text. Only tasks on plain text can be imported")
    targets = {result.to_name for each in annotations for result in each.result if result.type == "labels"}
    named = [key for key in (*sorted(targets), "text") if key in texts]
    return named[0] if named else max(texts, key=lambda key: len(texts[key]))


def _standoff(
    item: JsonItem, annotation: _Annotation, set_aside: ReportSetAside, counter: UnkeptCounter, *, predictions: bool
) -> Standoff:
    standoff, where = Standoff(), item.where
    for result in annotation.result:
        if result.type == "labels":
            span = item._replace(value=result.value).read_as(_Span)
            kind, *others = span.labels or [""]
            note = " ".join(map(str, (result.meta or {}).get("text") or ()))
            standoff.marks.append(
                RawMention(where, str(result.id), ((span.start, span.end),), kind, span.text, note=note)
            )
            for other in others:
                set_aside(SetAside(where, f"a further type, {other[:80]!r}, of the mention {(span.text or '')[:60]!r}"))
        elif result.type == "relation":
            ends = str(result.from_id), str(result.to_id)
            head, tail = reversed(ends) if result.direction == "left" else ends
            labels, attributes = _labels_and_attributes(result.labels or [""])
            score = annotation.score if result.score is None else result.score
            confidence = checked_confidence(score, where) if predictions else None
            standoff.links += [
                RawRelation(where, head, tail, label, confidence=confidence, attributes=attributes) for label in labels
            ]
            if result.direction == "bi":
                counter.add(where, "the way back of a two-way relation")
        elif not result.choices:
            counter.add(where, f"a result of the type {result.type!r}")
    _add_choices(standoff, annotation, where, counter)
    # Mentions are missing if there are spans of a kind that we cannot read, or if the person only classified the text.
    marked = {mark.id for mark in standoff.marks}
    unread = [each for each in annotation.result if each.type not in ("labels", "relation")]
    standoff.lacks_mentions = any(
        str(each.id) not in marked and (not marked or "start" in each.value) for each in unread
    )
    return standoff


def _labels_and_attributes(given: list[str]) -> tuple[list[str], Attributes]:
    """Label Studio's relations have no attributes, so they get further labels: "side=left", or just "Negated"."""
    labels = [each for each in given if "=" not in each and not is_negation(each)] or given[:1]
    further = list(given)
    for label in labels:
        further.remove(label)
    parts = (each.partition("=") for each in further)
    return labels, {unquote(name.strip()): value.strip() if equals else True for name, equals, value in parts}


def _add_choices(standoff: Standoff, annotation: _Annotation, where: str, counter: UnkeptCounter) -> None:
    """A choice that has a span's id is that mention's attribute. One with no place in the text is the document's."""
    spans = {mark.id: mark.attributes for mark in standoff.marks}
    for result in annotation.result:
        attributes = spans.get(str(result.id), None if "start" in result.value else standoff.attributes)
        for choice in map(str, result.choices):
            if attributes is None:
                counter.add(where, "a choice for a span that has no type")
            elif attributes.setdefault(result.from_name, choice) != choice:
                counter.add(where, f"a second choice for {result.from_name!r}")


def write(records: Iterable[Record], set_aside: ReportSetAside, about: ExportMetadata) -> Iterator[bytes]:
    yield from json_array(map(_written, records))
    yield b"\n"


def _written(record: Record) -> dict[str, Any]:
    # No "completed_by": Label Studio refuses a user that it does not have.
    data = {"text": record.text, "document": record.document, KEY: extras_of(record, record.annotations)}
    if record.annotations:
        return {
            "data": data,
            "annotations": [
                _results(record.text, annotation.markup, annotation.attributes) for annotation in record.annotations
            ],
        }
    return {"data": data, "predictions": [_results(record.text, Markup(record.mentions or ()), {})]}


def _results(text: str, markup: Markup, of_document: Attributes) -> dict[str, Any]:
    standoff = without_gaps(text, markup, (f"s{number}" for number in count(1)))
    regions = [
        {"id": mark.id, "type": "labels", "from_name": "label", "to_name": "text"}
        | {"value": _Span(*mark.spans[0], mark.quote, [mark.type])}
        for mark in standoff.marks
    ]
    relations = [
        {"type": "relation", "from_id": link.head, "to_id": link.tail, "direction": "right", "labels": _labels_of(link)}
        for link in standoff.links
    ]
    choices = _choices(of_document, {}, {}) if of_document else []
    for mark in (mark for mark in standoff.marks if mark.attributes):
        (start, end), *_ = mark.spans
        choices += _choices(mark.attributes, {"id": mark.id}, {"start": start, "end": end, "text": mark.quote})
    return {"result": [*regions, *choices, *relations]}


def _labels_of(link: RawRelation) -> list[str]:
    if not link.attributes:
        return [link.label]
    further = as_text(link.attributes).items()
    return [link.label, *(f"{name.replace('%', '%25').replace('=', '%3D')}={value}" for name, value in further)]


def _choices(attributes: Attributes, region: dict[str, Any], place: dict[str, Any]) -> list[dict[str, Any]]:
    return [
        region | {"type": "choices", "from_name": name, "to_name": "text", "value": place | {"choices": [value]}}
        for name, value in as_text(attributes).items()
    ]
