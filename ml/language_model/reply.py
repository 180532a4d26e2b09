"""Checks a model's reply against the schema and the text, and makes it a suggestion."""

import re
from typing import Annotated, TypeVar

import msgspec
from msgspec.structs import replace

from ml.errors import InputError
from ml.language_model.errors import BadReply
from ml.language_model.prompt import finds_mentions, given_mentions, offered_labels
from ml.language_model.quotes import Quote, locate
from ml.markup import Example, Markup, Mention, Relation, in_text_order, place_of
from ml.schema import NO_RELATION, Schema
from ml.validation import MAX_MENTIONS, MAX_SENTENCE, known_name, validated_markup

# For a model that lists a pair and does not say how sure it is.
UNSTATED_CONFIDENCE = 0.7
MAX_REASON = 400
# Some chat templates open the block themselves, so only its end is in the reply.
_THOUGHTS_END = re.compile(r"</(?:think|thinking|reasoning)>|\[/THINK\]", re.I)
_THOUGHTS_START = re.compile(r"<(?:think|thinking|reasoning)>|\[THINK\]", re.I)

Shape = TypeVar("Shape")


class _Mention(msgspec.Struct):
    quote: Annotated[str, msgspec.Meta(max_length=MAX_SENTENCE)]
    id: str | None = None
    preceded_by: Annotated[str, msgspec.Meta(max_length=MAX_SENTENCE)] | None = None
    type: str = ""


class _Relation(msgspec.Struct):
    head: str
    tail: str
    label: str
    confidence: Annotated[float, msgspec.Meta(ge=0, le=1)] | None = None


class _Mentions(msgspec.Struct):
    mentions: Annotated[list[_Mention], msgspec.Meta(max_length=MAX_MENTIONS)]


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
    """The mentions that the model was given or found, and its related pairs. One fault rejects the whole reply."""
    try:
        if finds_mentions(schema, unit):
            mentions = _found_mentions(schema, unit, decode_reply(content, _Mentions).mentions)
        else:
            mentions = given_mentions(schema, unit)
        stated = decode_reply(content, _Relations).relations if schema.labels else []
        return Markup(tuple(in_text_order(set(mentions.values()))), _relations(schema, unit, mentions, stated))
    except InputError as error:
        raise BadReply(str(error)[:MAX_REASON]) from None


def _found_mentions(schema: Schema, unit: Example, quoted: list[_Mention]) -> dict[str, Mention]:
    """By the model's ids. Two of its ids may name one mention."""
    types = {term.name: term.name for term in schema.mention_types if term.offered}
    concepts = {place_of(mention): mention.concept for mention in given_mentions(schema, unit).values()}
    located = locate(unit.text, [Quote(each.quote, each.preceded_by or "") for each in quoted])
    places = {}
    for number, (each, spans) in enumerate(zip(quoted, located, strict=True), 1):
        kind = each.type or (schema.default_type if len(types) == 1 else "")
        if (name := each.id or f"m{number}") in places:
            raise BadReply(f"two mentions have the id {name[:80]!r}")
        places[name] = spans, known_name(kind, types, "mention type")
    in_order = enumerate(sorted(set(places.values())), 1)
    mentions = {place: Mention(f"m{number}", *place, concept=concepts.get(place)) for number, place in in_order}
    return {name: mentions[place] for name, place in places.items()}


def _relations(
    schema: Schema, unit: Example, mentions: dict[str, Mention], stated: list[_Relation]
) -> tuple[Relation, ...]:
    labels = {name: name for name in (*(label.name for label in offered_labels(schema)), NO_RELATION)}
    relations = []
    for each in stated:
        for end in (each.head, each.tail):
            if end not in mentions:
                raise BadReply(f"{end[:80]!r} is not the id of a mention")
        head, tail = mentions[each.head], mentions[each.tail]
        if head == tail:
            raise BadReply(f"a relation joins the mention {each.head[:80]!r} to itself")
        confidence = UNSTATED_CONFIDENCE if each.confidence is None else each.confidence
        relations.append(Relation(head.id, tail.id, known_name(each.label, labels, "label"), confidence=confidence))
    # Validation drops confidences, and keeps the first statement of a pair.
    confidences = {(each.head, each.tail): each.confidence for each in reversed(relations)}
    valid = validated_markup(unit.text, Markup(tuple(set(mentions.values())), tuple(relations)), schema).relations
    return tuple(
        replace(each, confidence=confidences[each.head, each.tail]) for each in valid if each.label != NO_RELATION
    )
