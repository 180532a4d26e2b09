"""Checks markup from outside, whether from the editor, the API or a file, and puts it in its stored form."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise, product
from unicodedata import normalize

from msgspec.structs import replace

from ml.entities import concept_ids, named_concepts
from ml.errors import InputError
from ml.markup import Attributes, Markup, Mention, Relation, Span
from ml.schema import NO_RELATION, Attribute, AttributeLevel, Schema

# The longest sentence of the SPARC corpus has 299 characters and 15 mentions.
MAX_SENTENCE = 5_000
MAX_MENTIONS = 100
MAX_ID = 200
# The largest abstracts of BioRED and BC5CDR have 3,907 characters, 83 mentions and 46 entities.
MAX_ABSTRACT = 20_000
MAX_ABSTRACT_MENTIONS = 500
MAX_ENTITIES = 200

ReportProblem = Callable[[str], None]


class UnknownName(InputError):
    """A label, a mention type, an attribute or a value that the schema lacks."""


def raise_input_error(problem: str) -> None:
    raise InputError(problem)


def max_characters(schema: Schema) -> int:
    return MAX_ABSTRACT if schema.whole_documents else MAX_SENTENCE


def max_mentions(schema: Schema) -> int:
    return MAX_ABSTRACT_MENTIONS if schema.whole_documents else MAX_MENTIONS


def within_limits(mentions: Sequence[Mention], schema: Schema) -> bool:
    """Whether a curator who starts from these mentions could save them."""
    if len(mentions) <= MAX_MENTIONS:
        return True
    return len(mentions) <= max_mentions(schema) and len(schema.entities(mentions)) <= MAX_ENTITIES


def check_text(text: str, schema: Schema) -> None:
    if not text.strip():
        raise InputError("the text is empty")
    if len(text) > (limit := max_characters(schema)):
        raise InputError(f"the {schema.noun} has {len(text):,} characters, and the limit is {limit:,}")
    if "\0" in text:
        raise InputError("the text holds a NUL character")


def validated_markup(
    text: str, markup: Markup, schema: Schema, *, on_clash: ReportProblem = raise_input_error
) -> Markup:
    """`on_clash` is called when a pair has a second, different label. If it does not raise, the first label is
    kept, unless that is no-relation."""
    if len(markup.mentions) > (limit := max_mentions(schema)):
        raise InputError(f"the {schema.noun} has {len(markup.mentions):,} mentions, and the limit is {limit}")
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
    entities, given_relations = mentions, markup.relations
    if schema.whole_documents:
        ends = {end for each in markup.relations for end in (each.head, each.tail)}
        mentions = {name: _with_checked_group(_kept_single(each, ends), mentions) for name, each in mentions.items()}
        entities = schema.entities_by_id(mentions.values())
        if len(entities) > MAX_ENTITIES:
            raise InputError(f"the abstract has {len(entities):,} entities, and the limit is {MAX_ENTITIES}")
        given_relations = tuple(between_entities(markup.relations, entities))
    relations: dict[frozenset[str], Relation] = {}
    for stated in given_relations:
        relation = _checked_relation(stated, entities, schema)
        pair = frozenset((relation.head, relation.tail))
        first = relations.setdefault(pair, relation)
        if first.label != relation.label or (first.head != relation.head and first.label in schema.directed):
            if first.label == NO_RELATION:
                relations[pair], relation = relation, first
            head, tail = (entities[end].surface(text) for end in (relation.head, relation.tail))
            on_clash(f"{head!r} and {tail!r} have a second label, {relation.label!r}, but a pair can have only one")
        elif first.attributes != relation.attributes:
            head, tail = (entities[end].surface(text) for end in (relation.head, relation.tail))
            on_clash(f"{head!r} and {tail!r} have the label {relation.label!r} twice, with different attributes")
    return Markup(without_blank_gaps(text, tuple(mentions.values())), tuple(relations.values()))


def _kept_single(mention: Mention, ends: set[str]) -> Mention:
    """A list of concepts that a relation names whole is one concept."""
    if not (mention.single_concept or mention.concept in ends):
        return mention
    return replace(mention, single_concept=len(concept_ids(mention.concept)) > 1)


def _with_checked_group(mention: Mention, mentions: Mapping[str, Mention]) -> Mention:
    if mention.group is None:
        return mention
    if mention.group in ("", mention.id) or named_concepts(mention):
        return replace(mention, group=None)
    head = mentions.get(mention.group)
    if head is None or head.group not in (None, "", head.id) or named_concepts(head):
        raise InputError(
            f"mention {mention.id!r} is grouped with {mention.group[:MAX_ID]!r}, "
            "which must be a mention with no concept and no group of its own"
        )
    return mention


def entities_named(entities: Mapping[str, Mention]) -> dict[str, list[str]]:
    """By each id that a relation's end may have, its entities. A mention's id stands for each entity that it names."""
    named: dict[str, list[str]] = {}
    for entity in entities.values():
        for mention in entity.mentions:
            named.setdefault(mention.id, []).append(entity.id)
    return named | {name: [name] for name in entities}


def between_entities(relations: tuple[Relation, ...], entities: Mapping[str, Mention]) -> Iterator[Relation]:
    named = entities_named(entities)
    for relation in relations:
        for head, tail in product(*(named.get(end, (end,)) for end in (relation.head, relation.tail))):
            # Two mentions of one entity were no pair, so "no-relation" says nothing about them.
            if head != tail or head not in entities or not means_no_relation(relation.label):
                yield replace(relation, head=head, tail=tail)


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
    if len(mention.parts) > MAX_SENTENCE:
        raise InputError(f"the parts of mention {mention.id!r} have more than {MAX_SENTENCE:,} characters")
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
    if mention.group is not None and not schema.whole_documents:
        raise InputError(f"mention {mention.id!r} has a group, but only a project of whole abstracts has groups")
    if mention.concept == "":
        mention = replace(mention, concept=None)
    if mention.attributes:
        mention = replace(mention, attributes=validated_attributes(mention.attributes, "mention", schema))
    if mention.type in schema.type_names:
        return mention
    return replace(mention, type=known_name(mention.type or schema.default_type, schema.type_names, "mention type"))


def _checked_relation(relation: Relation, entities: Mapping[str, Mention], schema: Schema) -> Relation:
    for end in (relation.head, relation.tail):
        if end not in entities:
            if schema.whole_documents:
                raise InputError(
                    f"a relation points at {end[:MAX_ID]!r}, which is neither a mention's concept nor its id"
                )
            if any(end in (each.concept, *named_concepts(each)) for each in entities.values()):
                raise InputError(
                    f"a relation points at the concept {end[:MAX_ID]!r}, but this project relates two mentions "
                    "of one sentence. Relations between concepts need a project of whole abstracts"
                )
            raise InputError(f"a relation points at the mention {end[:MAX_ID]!r}, which is missing")
    if relation.head == relation.tail and not schema.whole_documents:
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
