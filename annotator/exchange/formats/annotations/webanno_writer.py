"""Writing WebAnno TSV 3.3: one span layer and one relation layer, with a feature for each attribute."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, pairwise

from annotator.exchange.formats.annotations.document_files import document_files
from annotator.exchange.formats.annotations.offsets import to_utf16
from annotator.exchange.formats.annotations.round_trip import unused_name, without_gaps
from annotator.exchange.formats.annotations.standoff import Standoff
from annotator.exchange.formats.annotations.webanno import CONCEPT_FEATURES
from annotator.exchange.formats.records import ExportMetadata, Record, ReportSetAside, SetAside
from ml.markup import UNKNOWN_CONCEPTS, Attributes, Mention, Span
from ml.schema import Attribute
from ml.text.spreadsheets import escape_formula

_SPANS, _RELATIONS = "webanno.custom.Mention", "webanno.custom.Relation"
_TOKEN = re.compile(r"\w+|\S")
_RESERVED = re.compile(r"[\\\[\]|_;*]|->")


def write(
    records: Iterable[Record], set_aside: ReportSetAside, about: ExportMetadata
) -> Iterator[tuple[str, Iterable[bytes]]]:
    on_spans, on_relations = (about.schema.attributes_on(level) for level in ("mention", "relation"))
    header = [
        "#FORMAT=WebAnno TSV 3.3",
        "|".join([f"#T_SP={_SPANS}", "value", "identifier", *_features(on_spans, set_aside)]),
        "|".join([f"#T_RL={_RELATIONS}", "value", *_features(on_relations, set_aside), f"BT_{_SPANS}"]),
        "",
    ]
    for file in document_files(records, set_aside):
        lines, ids, origin = list(header), count(1), 0
        for number, (text, annotation) in enumerate(file.sentences, 1):
            standoff, tokens = without_gaps(text, annotation.markup, ids), _tokens(text, annotation.markup.mentions)
            cells = _cells(standoff, tokens, number, on_spans, on_relations)
            if lost := sum(not (mark.quote or "").strip() for mark in standoff.marks):
                set_aside(SetAside(file.name, "a mention of nothing but space, with its relations", mentions=lost))
            lines += ["", f"#Text={_escaped_text(text.strip())}"]
            origin -= len(text) - len(text.lstrip())
            for index, (start, end) in enumerate(tokens):
                place = f"{origin + to_utf16(text, start)}-{origin + to_utf16(text, end)}"
                lines.append("\t".join([f"{number}-{index + 1}", place, _escaped(text[start:end]), *cells[index], ""]))
            origin += to_utf16(text, len(text.rstrip())) + 1
        path = f"annotation/{file.name}.txt/{file.annotator}" if file.annotator else file.name
        yield f"{path}.tsv", ["\n".join([*lines, ""]).encode()]


def _features(attributes: Iterable[Attribute], set_aside: ReportSetAside) -> Iterator[str]:
    """A feature's name is a Java identifier."""
    taken = {"value", *CONCEPT_FEATURES}
    for each in attributes:
        plain = re.sub(r"^(?=\d|_|BT_|ROLE_)", "a", re.sub(r"\W", "_", each.name))
        name = unused_name(plain, taken).replace("-", "_")
        if name != re.sub("[ -]", "_", each.name):
            set_aside(SetAside("every file", f"the exact name of the attribute {each.name!r}, which became {name!r}"))
        yield name


def _tokens(text: str, mentions: Iterable[Mention]) -> list[Span]:
    """Words and signs, cut wherever a mention starts or ends."""
    cuts = sorted({0, len(text), *(at for mention in mentions for span in mention.spans for at in span)})
    return [token.span() for start, end in pairwise(cuts) for token in _TOKEN.finditer(text, start, end)]


def _cells(
    standoff: Standoff,
    tokens: list[Span],
    number: int,
    on_spans: Sequence[Attribute],
    on_relations: Sequence[Attribute],
) -> list[list[str]]:
    """For each token, its columns. A relation goes on its tail's first token, and names its head's."""
    spans: defaultdict[int, list[list[str]]] = defaultdict(list)
    relations: defaultdict[int, list[list[str]]] = defaultdict(list)
    firsts: dict[str, int] = {}
    for mark in standoff.marks:
        [(start, end)] = mark.spans
        values = [_value(mark.type), _value(mark.concept or ""), *_values(on_spans, mark.attributes)]
        for index in (index for index, token in enumerate(tokens) if start <= token[0] < end):
            firsts.setdefault(mark.id, index)
            spans[index].append([f"{value}[{mark.id}]" for value in values])
    for link in (link for link in standoff.links if link.head in firsts and link.tail in firsts):
        head = f"{number}-{firsts[link.head] + 1}[{link.head}_{link.tail}]"
        relations[firsts[link.tail]].append([_value(link.label), *_values(on_relations, link.attributes), head])
    return [
        [*_stacked(spans[index], len(on_spans) + 2), *_stacked(relations[index], len(on_relations) + 2)]
        for index in range(len(tokens))
    ]


def _values(attributes: Iterable[Attribute], given: Attributes) -> list[str]:
    return [
        _value(str(given.get(each.name, ""))) if each.values else str(each.name in given).lower() for each in attributes
    ]


def _stacked(annotations: list[list[str]], width: int) -> list[str]:
    return ["|".join(column) for column in zip(*annotations, strict=True)] or ["_"] * width


def _escaped(value: str) -> str:
    """An asterisk is a feature with no value."""
    return _RESERVED.sub(r"\\\g<0>", " ".join(value.split())) or "*"


def _value(value: str) -> str:
    """People open these files in spreadsheets too. A token is a word or a lone sign, and so never a formula."""
    return _escaped(value if value in UNKNOWN_CONCEPTS else escape_formula(value))


def _escaped_text(text: str) -> str:
    return text.replace("\\", "\\\\")
