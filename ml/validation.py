"""Checks markup from outside, whether from the editor, the API or a file, and puts it in its stored form."""

from collections.abc import Callable, Mapping
from itertools import pairwise
from unicodedata import normalize

from msgspec.structs import replace

from ml.errors import InputError
from ml.markup import Attributes, Markup, Mention, Relation, Span
from ml.schema import NO_RELATION, Attribute, AttributeLevel, Schema

# The longest sentence of the SPARC corpus has 299 characters and 15 mentions.
MAX_SENTENCE = 5_000
MAX_MENTIONS = 100
MAX_ID = 200

ReportProblem = Callable[[str], None]


class UnknownName(InputError):
    """A label, a mention type, an attribute or a value that the schema lacks."""


def raise_input_error(problem: str) -> None:
    raise InputError(problem)


def check_text(text: str) -> None:
    if not text.strip():
        raise InputError("the text is empty")
    if len(text) > MAX_SENTENCE:
        raise InputError(f"the sentence has {len(text):,} characters, and the limit is {MAX_SENTENCE:,}")
    if "\0" in text:
        raise InputError("the text holds a NUL character")


def validated_markup(
    text: str, markup: Markup, schema: Schema, *, on_clash: ReportProblem = raise_input_error
) -> Markup:
    """`on_clash` is called when a pair has a second, different label. If it does not raise, the first label is
    kept, unless that is no-relation."""
    if len(markup.mentions) > MAX_MENTIONS:
        raise InputError(f"the sentence has {len(markup.mentions):,} mentions, and the limit is {MAX_MENTIONS}")
    mentions: dict[str, Mention] = {}
    places = set()
    for given in markup.mentions:
        mention = _checked_mention(text, given, schema)
        if mention.id in mentions:
            raise InputError(f"two mentions have the id {mention.id!r}")
        if (mention.spans, mention.type) in places:
            raise InputError(f"mention {mention.id!r} ({mention.surface(text)!r}) is there twice")
        mentions[mention.id] = mention
        places.add((mention.spans, mention.type))
    relations: dict[frozenset[str], Relation] = {}
    for stated in markup.relations:
        relation = _checked_relation(stated, mentions, schema)
        pair = frozenset((relation.head, relation.tail))
        first = relations.setdefault(pair, relation)
        if first.label != relation.label or (first.head != relation.head and first.label in schema.directed):
            if first.label == NO_RELATION:
                relations[pair], relation = relation, first
            head, tail = (mentions[end].surface(text) for end in (relation.head, relation.tail))
            on_clash(f"{head!r} and {tail!r} have a second label, {relation.label!r}, but a pair can have only one")
        elif first.attributes != relation.attributes:
            head, tail = (mentions[end].surface(text) for end in (relation.head, relation.tail))
            on_clash(f"{head!r} and {tail!r} have the label {relation.label!r} twice, with different attributes")
    return Markup(without_blank_gaps(text, tuple(mentions.values())), tuple(relations.values()))


def without_blank_gaps(text: str, mentions: tuple[Mention, ...]) -> tuple[Mention, ...]:
    """Each mention with its `joined_spans`, unless that would make it a copy of another, which has its own labels."""
    if all(len(mention.spans) == 1 for mention in mentions):
        return mentions
    places = {(mention.spans, mention.type) for mention in mentions}
    joined = []
    for mention in mentions:
        spans = joined_spans(text, mention.spans)
        joined.append(mention if (spans, mention.type) in places else replace(mention, spans=spans))
        places.add((spans, mention.type))
    return tuple(joined)


def joined_spans(text: str, spans: tuple[Span, ...]) -> tuple[Span, ...]:
    """Pieces with only white space between them are one span: brat, for one, cuts a mention at each line break."""
    joined = list(spans[:1])
    for start, end in spans[1:]:
        if text[joined[-1][1] : start].strip():
            joined.append((start, end))
        else:
            joined[-1] = joined[-1][0], end
    return tuple(joined)


def _checked_mention(text: str, mention: Mention, schema: Schema) -> Mention:
    if not 0 < len(mention.id) <= MAX_ID or len(mention.concept or "") > MAX_ID:
        raise InputError(f"a mention needs an id, and its id and concept have at most {MAX_ID} characters")
    if not mention.spans:
        raise InputError(f"mention {mention.id!r} has no span")
    for start, end in mention.spans:
        if start < 0 or end > len(text):
            raise InputError(
                f"mention {mention.id!r} has the span {start} to {end}, outside the text of {len(text)} characters"
            )
        if start >= end:
            raise InputError(f"mention {mention.id!r} has the span {start} to {end}, which is empty or backwards")
    if len(mention.spans) > 1:
        mention = replace(mention, spans=tuple(sorted(mention.spans)))
        if any(first[1] > second[0] for first, second in pairwise(mention.spans)):
            raise InputError(f"the spans of mention {mention.id!r} overlap each other")
    if mention.concept == "":
        mention = replace(mention, concept=None)
    if mention.attributes:
        mention = replace(mention, attributes=validated_attributes(mention.attributes, "mention", schema))
    if mention.type in schema.type_names:
        return mention
    return replace(mention, type=known_name(mention.type or schema.default_type, schema.type_names, "mention type"))


def _checked_relation(relation: Relation, mentions: Mapping[str, Mention], schema: Schema) -> Relation:
    for end in (relation.head, relation.tail):
        if end not in mentions:
            raise InputError(f"a relation points at the mention {end[:MAX_ID]!r}, which is missing")
    if relation.head == relation.tail:
        raise InputError(f"a relation joins the mention {relation.head!r} to itself")
    if relation.label in schema.label_names and relation.confidence is None and not relation.attributes:
        return relation
    label = known_name(relation.label, schema.label_names, "label")
    attributes = validated_attributes(relation.attributes, "relation", schema)
    if attributes and label == NO_RELATION:
        raise InputError(f"{NO_RELATION} cannot have an attribute, such as {next(iter(attributes))!r}")
    return replace(relation, label=label, confidence=None, attributes=attributes)


def validated_attributes(given: Attributes, level: AttributeLevel, schema: Schema) -> Attributes:
    """Under today's names, in order of name. A no and an empty value are left out, as unset."""
    return {name: value for name, value in sorted(stated_attributes(given, level, schema).items()) if value}


def stated_attributes(given: Attributes, level: AttributeLevel, schema: Schema) -> Attributes:
    """Under today's names, with False for a no and for an empty value."""
    known = schema.attribute_names[level]
    checked: Attributes = {}
    for name, stated in given.items():
        attribute = known[known_name(name, {each: now.name for each, now in known.items()}, f"{level} attribute")]
        value = _checked_value(attribute, stated)
        if checked.setdefault(attribute.name, value) != value:
            raise InputError(f"the attribute {attribute.name!r} is there twice, with different values")
    return checked


def _checked_value(attribute: Attribute, value: str | bool) -> str | bool:
    if value == "" or (value is False and "false" not in map(schema_name_key, attribute.value_names)):
        return False
    if attribute.values:
        # True and False are matched as words, for a list that has those.
        return attribute.current_value(known_name(str(value), attribute.value_names, f"{attribute.name!r} value"))
    answer = str(value).strip().casefold()
    if answer not in ("true", "yes", "false", "no"):
        raise UnknownName(f"the attribute {attribute.name!r} is a yes or no (true or false), not {str(value)[:80]!r}")
    return answer in ("true", "yes")


def schema_name_key(name: str) -> str:
    """What "No_Relation" and "no-relation" have in common."""
    return " ".join(normalize("NFKC", name).casefold().replace("_", " ").replace("-", " ").split())


def means_no_relation(label: str) -> bool:
    """Recognises the names that other tools and corpora give to no-relation."""
    return schema_name_key(label) in (
        "no relation",
        "no rel",
        "norelation",
        "none",
        "na",
        "n/a",
        "unrelated",
        "not related",
    )


def known_name(name: str, names: Mapping[str, str], kind: str) -> str:
    for known in names:
        if known == name or schema_name_key(known) == schema_name_key(name):
            return known
    if NO_RELATION in names and means_no_relation(name):
        return NO_RELATION
    listed = ", ".join(dict.fromkeys(names.values())) or "none"
    raise UnknownName(f"unknown {kind} {name[:80]!r} (this project has: {listed})")
