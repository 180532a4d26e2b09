"""Translates between a run's links and a cause-effect project's relations, so that curators can correct the links."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from ml.causal.corpora.labelled_sentence import ASSOCIATED, CAUSES
from ml.causal.extraction.factor_classes import classified_factor
from ml.causal.findings import Certainty, Concept, Findings, Link, Phrase, Route, SentenceFindings, Sign
from ml.causal.names.phrases import overlap
from ml.causal.wording.signs import sign_of
from ml.markup import Attributes, Markup, Mention, Relation
from ml.schema import NO_RELATION, Schema

CERTAINTY, SIGN = "certainty", "sign"
# A project without the attribute "sign" may have this label, for a cause that lowers its effect.
PREVENTS = "prevents"


def cause_labels(schema: Schema) -> dict[str, str]:
    """Maps the project's current label names to the cause-effect template's. Empty for any other kind of schema."""
    # The causal model links phrases within one sentence, and an abstract's relations join entities.
    if schema.whole_documents or schema.label_names.get(CAUSES) not in schema.directed:
        return {}
    # If two labels have been merged, the later one in this list names the result.
    labels = {
        schema.label_names[name]: name for name in (ASSOCIATED, NO_RELATION, CAUSES) if name in schema.label_names
    }
    # The pair model only finds that one thing acts on another, and rules give the sign.
    return labels | ({prevents: CAUSES} if (prevents := _prevents(schema)) else {})


def _prevents(schema: Schema) -> str | None:
    name = schema.label_names.get(PREVENTS)
    return name if name in schema.directed and name != schema.label_names.get(CAUSES) else None


def can_record_lowering(schema: Schema) -> bool:
    has_label = _prevents(schema) and PREVENTS not in schema.retired_labels
    return bool(has_label or _attribute(schema, SIGN, Sign.DECREASES))


def _attribute(schema: Schema, name: str, value: str) -> Attributes:
    """The template's attribute and value under the project's names. Empty if the project does not offer them."""
    attribute = schema.attribute_names["relation"].get(name)
    if attribute is None or value not in attribute.value_names or schema.is_retired_value("relation", name, value):
        return {}
    return {attribute.name: attribute.value_names[value]}


def _has_value(relation: Relation, schema: Schema, name: str, value: str) -> bool:
    """Whether the relation has the template's attribute and value, whatever the project calls them now."""
    attribute = schema.attribute_names["relation"].get(name)
    given = attribute and relation.attributes.get(attribute.name)
    return bool(attribute and given and given == attribute.value_names.get(value))


def suggested_relations(reading: SentenceFindings, mentions: Sequence[Mention], schema: Schema) -> tuple[Relation, ...]:
    """The links as relations between `mentions`, which are the sentence's phrases in order."""
    ids = {phrase.span: mention.id for phrase, mention in zip(reading.phrases, mentions, strict=True)}
    by_pair = {}
    # A pair has one label, so its surest link comes last.
    for link in sorted(reading.links, key=lambda each: each.confidence):
        head, tail = ids[link.cause.span], ids[link.effect.span]
        label, attributes = _label_of(link, schema), _attribute(schema, SIGN, link.sign.value)
        if link.certainty in (Certainty.HEDGED, Certainty.NEGATED):
            attributes |= _attribute(schema, CERTAINTY, link.certainty.value)
        relation = Relation(head, tail, label, confidence=link.confidence, attributes=attributes)
        if label == NO_RELATION or (link.certainty == Certainty.NEGATED and not schema.is_negated(relation)):
            relation = Relation(head, tail, NO_RELATION)
        by_pair[frozenset((head, tail))] = relation
    return tuple(by_pair.values())


def _label_of(link: Link, schema: Schema) -> str:
    if link.certainty == Certainty.ASSOCIATIVE:
        return schema.label_names.get(ASSOCIATED, NO_RELATION)
    prevents = _prevents(schema)
    if link.sign == Sign.DECREASES and prevents and prevents not in schema.retired_labels:
        return prevents
    return schema.label_names[CAUSES]


def corrected_findings(findings: Findings, gold: Mapping[str, Markup], schema: Schema) -> Findings:
    """`gold` is by the sentence's text. A pair that curators did not judge keeps the model's link."""
    corrector = _Corrector(findings, schema)
    readings = [corrector.corrected(each, gold[each.text]) if each.text in gold else each for each in findings.readings]
    return replace(findings, readings=readings, concepts=corrector.concepts)


class _Corrector:
    def __init__(self, findings: Findings, schema: Schema) -> None:
        self.concepts = list(findings.concepts)
        self._nodes = {name.casefold(): each.id for each in findings.concepts for name in (*each.aliases, each.name)}
        self._disease, self._schema, self._labels = findings.disease, schema, cause_labels(schema)

    def corrected(self, reading: SentenceFindings, gold: Markup) -> SentenceFindings:
        phrases = {mention.id: self._phrase(reading, mention) for mention in gold.mentions}
        judged, links = set(), []
        for relation in (each for each in gold.relations if each.label in self._labels):
            ends = phrases[relation.head], phrases[relation.tail]
            judged.add(frozenset(ends))
            if link := self._link(reading, relation, *ends):
                links.append(link)
        links += (each for each in reading.links if frozenset((each.cause, each.effect)) not in judged)
        corrected = replace(reading, links=tuple(dict.fromkeys(links)))
        return self._with_factors(corrected, set(links) ^ set(reading.links))

    def _phrase(self, reading: SentenceFindings, mention: Mention) -> Phrase:
        """The phrase that the mention overlaps most, since curators may have moved its ends. Otherwise a new one."""
        start, end = mention.start, mention.spans[-1][1]
        if near := [each for each in reading.phrases if overlap(each.span, (start, end))]:
            return max(near, key=lambda each: min(each.end, end) - max(each.start, start))
        name = mention.surface(reading.text)
        if (key := name.casefold()) not in self._nodes:
            self._nodes[key] = f"curated {key}"
            self.concepts.append(Concept(self._nodes[key], name))
        return Phrase(start, end, self._nodes[key])

    def _link(self, reading: SentenceFindings, relation: Relation, cause: Phrase, effect: Phrase) -> Link | None:
        label, found = self._labels[relation.label], {(each.cause, each.effect): each for each in reading.links}
        if label != CAUSES and (cause, effect) not in found:
            cause, effect = effect, cause
        model = found.get((cause, effect))
        if label == NO_RELATION:
            # Curators who cannot negate a relation give a denial this label.
            can_negate = any(each.negating_values for each in self._schema.attributes_on("relation"))
            return model if model and model.certainty == Certainty.NEGATED and not can_negate else None
        if label == ASSOCIATED and model is None:
            # An edge needs a direction, which an association lacks.
            return None
        if (sign := self._sign(relation)) is None:
            others = [each.span for each in reading.phrases if each not in (cause, effect)]
            sign = model.sign if model else sign_of(reading.text, cause.span, effect.span, others)
        return Link(cause, effect, 1.0, self._certainty(relation, model), sign, curated=True)

    def _certainty(self, relation: Relation, model: Link | None) -> Certainty:
        schema = self._schema
        if schema.is_negated(relation):
            return Certainty.NEGATED
        if self._labels[relation.label] == ASSOCIATED:
            return Certainty.ASSOCIATIVE
        if CERTAINTY in schema.attribute_names["relation"]:
            is_hedged = _has_value(relation, schema, CERTAINTY, Certainty.HEDGED)
        else:
            is_hedged = model is not None and model.certainty == Certainty.HEDGED
        return Certainty.HEDGED if is_hedged else Certainty.ASSERTED

    def _sign(self, relation: Relation) -> Sign | None:
        """None if curators gave none."""
        if relation.label == _prevents(self._schema):
            return Sign.DECREASES
        if stated := next((sign for sign in Sign if _has_value(relation, self._schema, SIGN, sign)), None):
            return stated
        chose_not_to_prevent = _prevents(self._schema) and SIGN not in self._schema.attribute_names["relation"]
        return Sign.INCREASES if chose_not_to_prevent and self._labels[relation.label] == CAUSES else None

    def _with_factors(self, reading: SentenceFindings, changed: set[Link]) -> SentenceFindings:
        """A factor's class and sign follow its link with the disease. A factor with no other support goes with it."""

        def joins_disease(phrase: Phrase, link: Link) -> bool:
            ends = link.cause, link.effect
            return any(end.node == self._disease for end in ends) and any(
                overlap(end.span, phrase.span) for end in ends
            )

        factors = []
        for factor in reading.factors:
            if not any(joins_disease(factor.phrase, link) for link in changed):
                factors.append(factor)
            elif factor.route != Route.CAUSAL or any(
                joins_disease(factor.phrase, link) and link.certainty != Certainty.NEGATED for link in reading.links
            ):
                factors.append(classified_factor(factor, reading, self._disease, None))
        return replace(reading, factors=tuple(factors))
