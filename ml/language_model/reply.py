"""Checks a model's reply against the schema and the text, and makes it a suggestion."""

import re
from collections.abc import Container
from typing import Annotated, TypeVar

import msgspec
from msgspec.structs import replace

from ml.errors import InputError
from ml.language_model.entities import NamedEntity, mark_entities
from ml.language_model.errors import BadReply
from ml.language_model.prompt import finds_mentions, given_entities, given_mentions, offered_attributes, offered_labels
from ml.language_model.quotes import Quote, locate
from ml.markup import Attributes, Example, Markup, Mention, Relation, in_text_order, place_of
from ml.schema import NO_RELATION, AttributeLevel, Schema
from ml.suggestions import conforming, with_mention_attributes, with_unjudged
from ml.validation import MAX_ENTITIES, MAX_MENTIONS, MAX_SENTENCE, known_name, validated_attributes, validated_markup

# For a model that lists a pair and does not say how sure it is.
UNSTATED_CONFIDENCE = 0.7
MAX_REASON = 400
MAX_NAMES = 30
# Some chat templates open the block themselves, so only its end is in the reply.
_THOUGHTS_END = re.compile(r"</(?:think|thinking|reasoning)>|\[/THINK\]", re.I)
_THOUGHTS_START = re.compile(r"<(?:think|thinking|reasoning)>|\[THINK\]", re.I)

Shape = TypeVar("Shape")
_Words = Annotated[str, msgspec.Meta(max_length=MAX_SENTENCE)]
_StatedAttributes = dict[str, str | bool | None] | None
# The mentions, and for each id that the model uses, the id of the entity.
_Marked = tuple[tuple[Mention, ...], dict[str, str]]


class _Mention(msgspec.Struct):
    quote: _Words
    id: str | None = None
    preceded_by: _Words | None = None
    type: str = ""
    attributes: _StatedAttributes = None


class _GivenMention(msgspec.Struct):
    id: str
    attributes: _StatedAttributes = None


class _GivenMentions(msgspec.Struct):
    mentions: list[_GivenMention] = []
    entities: list[_GivenMention] = []


class _Relation(msgspec.Struct):
    head: str
    tail: str
    label: str
    confidence: Annotated[float, msgspec.Meta(ge=0, le=1)] | None = None
    attributes: _StatedAttributes = None


class _Mentions(msgspec.Struct):
    mentions: Annotated[list[_Mention], msgspec.Meta(max_length=MAX_MENTIONS)]


class _Entity(msgspec.Struct):
    names: Annotated[list[_Words], msgspec.Meta(min_length=1, max_length=MAX_NAMES)]
    id: str | None = None
    type: str = ""
    attributes: _StatedAttributes = None


class _Entities(msgspec.Struct):
    entities: Annotated[list[_Entity], msgspec.Meta(max_length=MAX_ENTITIES)]


class _Relations(msgspec.Struct):
    relations: list[_Relation]


def decode_reply(content: str, shape: type[Shape]) -> Shape:
    """The one JSON object in a reply, after any reasoning, and inside any code fence or polite words."""
    answer = _THOUGHTS_END.split(content)[-1]
    start, end = answer.find("{"), answer.rfind("}")
    if not 0 <= start < end or _THOUGHTS_START.search(answer, 0, start):
        raise BadReply("the reply holds no JSON object")
    try:
        return msgspec.json.decode(answer[start : end + 1], type=shape, strict=False)
    except msgspec.ValidationError as error:
        raise BadReply(f"the reply does not have the form that was asked for ({error})") from None
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        raise BadReply("the reply is not one valid JSON object") from None


def parse_reply(schema: Schema, unit: Example, content: str) -> Markup:
    """The mentions that the model was given or found, and its related pairs. One fault rejects the whole reply.

    A label that the types forbid is no such fault: only its own pair is lost, and counts as not judged.
    """
    try:
        if not finds_mentions(schema, unit):
            mentions, ends = _with_stated_attributes(schema, unit, content)
        elif schema.whole_documents:
            mentions, ends = _found_entities(schema, unit, decode_reply(content, _Entities).entities)
        else:
            mentions, ends = _found_mentions(schema, unit, decode_reply(content, _Mentions).mentions)
        stated = decode_reply(content, _Relations).relations if schema.labels else []
        markup = Markup(tuple(in_text_order(mentions)), _relations(schema, unit, mentions, ends, stated))
    except InputError as error:
        raise BadReply(str(error)[:MAX_REASON]) from None
    return with_unjudged(conforming(markup, schema), schema.pairs(markup.mentions), schema) if schema.labels else markup


def _attributes(schema: Schema, level: AttributeLevel, stated: _StatedAttributes) -> Attributes:
    """A model that was asked for none may volunteer some. They are checked too, since one could be a negation."""
    given = {name: value for name, value in (stated or {}).items() if value is not None}
    checked = validated_attributes(given, level, schema)
    for name, value in checked.items():
        if schema.is_retired_value(level, name, value):
            raise BadReply(f"the value {value!r} of the attribute {name!r} is not in use")
    return checked


def _with_stated_attributes(schema: Schema, unit: Example, content: str) -> _Marked:
    given, added = given_entities(schema, unit), dict[str, Attributes]()
    stated = decode_reply(content, _GivenMentions) if offered_attributes(schema, "mention") else _GivenMentions()
    for each in stated.entities if schema.whole_documents else stated.mentions:
        _check_id(schema, each.id, given)
        attributes = _attributes(schema, "mention", each.attributes)
        added |= {mention.id: attributes for mention in given[each.id].mentions}
    mentions = with_mention_attributes(given_mentions(schema, unit), added)
    return mentions, {name: entity.id for name, entity in given.items()}


def _check_id(schema: Schema, name: str, known: Container[str]) -> None:
    if name not in known:
        raise BadReply(f"{name[:80]!r} is not the id of {'an entity' if schema.whole_documents else 'a mention'}")


def _known_type(schema: Schema, stated: str) -> str:
    types = {term.name: term.name for term in schema.mention_types if term.offered}
    return known_name(stated or (schema.default_type if len(types) == 1 else ""), types, "mention type")


def _found_entities(schema: Schema, unit: Example, listed: list[_Entity]) -> _Marked:
    named = {}
    for number, each in enumerate(listed, 1):
        if (name := each.id or f"e{number}") in named:
            raise BadReply(f"two entities have the id {name[:80]!r}")
        named[name] = NamedEntity(
            each.names, _known_type(schema, each.type), _attributes(schema, "mention", each.attributes)
        )
    found = mark_entities(unit.text, named, given_mentions(schema, unit))
    mentions = tuple(mention for members in found.values() for mention in members)
    entity_of = {mention.id: entity.id for entity in schema.entities(mentions) for mention in entity.mentions}
    return mentions, {name: entity_of[members[0].id] for name, members in found.items()}


def _found_mentions(schema: Schema, unit: Example, quoted: list[_Mention]) -> _Marked:
    """Two of the model's ids may name one mention."""
    concepts = {place_of(mention): mention.concept for mention in given_mentions(schema, unit)}
    located = locate(unit.text, [Quote(each.quote, each.preceded_by or "") for each in quoted])
    places, attributes = {}, {}
    for number, (each, spans) in enumerate(zip(quoted, located, strict=True), 1):
        if (name := each.id or f"m{number}") in places:
            raise BadReply(f"two mentions have the id {name[:80]!r}")
        places[name] = spans, _known_type(schema, each.type)
        attributes[places[name]] = _attributes(schema, "mention", each.attributes)
    in_order = enumerate(sorted(set(places.values())), 1)
    mentions = {
        place: Mention(f"m{number}", *place, concept=concepts.get(place), attributes=attributes[place])
        for number, place in in_order
    }
    return tuple(mentions.values()), {name: mentions[place].id for name, place in places.items()}


def _relations(
    schema: Schema, unit: Example, mentions: tuple[Mention, ...], ends: dict[str, str], stated: list[_Relation]
) -> tuple[Relation, ...]:
    labels = {name: name for name in (*(label.name for label in offered_labels(schema)), NO_RELATION)}
    relations = []
    for each in stated:
        for end in (each.head, each.tail):
            _check_id(schema, end, ends)
        head, tail = ends[each.head], ends[each.tail]
        # An abstract may well say so of an entity. That is no pair, so `conforming` drops it.
        if head == tail and not schema.whole_documents:
            raise BadReply(f"a relation joins the mention {each.head[:80]!r} to itself")
        confidence = UNSTATED_CONFIDENCE if each.confidence is None else each.confidence
        label = known_name(each.label, labels, "label")
        attributes = {} if label == NO_RELATION else _attributes(schema, "relation", each.attributes)
        relations.append(Relation(head, tail, label, confidence=confidence, attributes=attributes))
    # Validation drops confidences, and keeps the first statement of a pair.
    confidences = {(each.head, each.tail): each.confidence for each in reversed(relations)}
    valid = validated_markup(unit.text, Markup(mentions, tuple(relations)), schema).relations
    return tuple(
        replace(each, confidence=confidences[each.head, each.tail]) for each in valid if each.label != NO_RELATION
    )
