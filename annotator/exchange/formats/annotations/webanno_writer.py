"""Writing WebAnno TSV 3.3: one span layer and one relation layer, with a feature for each attribute."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, pairwise

from annotator.exchange.formats.annotations.document_files import DocumentFile, document_files
from annotator.exchange.formats.annotations.document_layout import UNWRITABLE
from annotator.exchange.formats.annotations.offsets import to_utf16
from annotator.exchange.formats.annotations.round_trip import unused_name, without_gaps
from annotator.exchange.formats.annotations.standoff import Standoff
from annotator.exchange.formats.annotations.webanno import CONCEPT_FEATURES, SPAN_LAYER, UNLABELLED
from annotator.exchange.formats.records import ExportMetadata, Record, ReportSetAside, SetAside
from ml.markup import UNKNOWN_CONCEPTS, Attributes, Markup, Mention, Span
from ml.schema import Attribute
from ml.text.sentences import sentence_spans
from ml.text.spreadsheets import escape_formula

_RELATION_LAYER = "webanno.custom.Relation"
_TOKEN = re.compile(r"\w+|\S")
_CONTROL = re.compile(f"(?![\r\n]){UNWRITABLE.pattern}")
_RESERVED = re.compile(r"[\\\[\]|_;*]|->")


def write(
    records: Iterable[Record], set_aside: ReportSetAside, about: ExportMetadata
) -> Iterator[tuple[str, Iterable[bytes]]]:
    on_spans, on_relations = (about.schema.attributes_on(level) for level in ("mention", "relation"))
    header = [
        "#FORMAT=WebAnno TSV 3.3",
        "|".join([f"#T_SP={SPAN_LAYER}", "value", "identifier", *_features(on_spans, set_aside)]),
        "|".join([f"#T_RL={_RELATION_LAYER}", "value", *_features(on_relations, set_aside), f"BT_{SPAN_LAYER}"]),
        "",
    ]
    for file in document_files(records, set_aside, "\n"):
        lines, ids, text = list(header), count(1), _CONTROL.sub(" ", file.layout.text)
        # How many more UTF-16 units than code points come before the sentence.
        reached = extra = 0
        for number, (start, end, markup) in enumerate(_sentences(file), 1):
            standoff = without_gaps(text, markup or Markup(), ids)
            tokens = _tokens(text, (start, end), markup.mentions if markup else ())
            cells = _cells(standoff, tokens, number, on_spans, on_relations)
            if lost := sum(not (mark.quote or "").strip() for mark in standoff.marks):
                set_aside(SetAside(file.name, "a mention of nothing but space, with its relations", mentions=lost))
            lines += [""] if markup else ["", f"{UNLABELLED}{number}"]
            written = text[start:end].strip().split("\n")
            lines += (f"#Text={_escaped_text(line)}" for line in written)
            for index, (first, last) in enumerate(tokens):
                word = text[first:last]
                extra += to_utf16(text[reached:first], first - reached) - (first - reached)
                reached, place = first, f"{first + extra}-{first + extra + to_utf16(word, len(word))}"
                lines.append("\t".join([f"{number}-{index + 1}", place, _escaped(word), *cells[index], ""]))
        path = f"annotation/{file.name}.txt/{file.annotator}" if file.annotator else file.name
        yield f"{path}.tsv", ["\n".join([*lines, ""]).encode()]


def _sentences(file: DocumentFile) -> list[tuple[int, int, Markup | None]]:
    """In order. An unlabelled one has no markup."""
    layout = file.layout
    sentences: list[tuple[int, int, Markup | None]] = [
        (unit.start, unit.end, markup) for unit, markup in zip(layout.units, file.markups, strict=True)
    ]
    for gap in layout.unlabelled:
        spans = sentence_spans(layout.text[gap.start : gap.end])
        sentences += ((gap.start + start, gap.start + end, None) for start, end in spans)
    return sorted(sentences, key=lambda each: each[0])


def _features(attributes: Iterable[Attribute], set_aside: ReportSetAside) -> Iterator[str]:
    """A feature's name is a Java identifier."""
    taken = {"value", *CONCEPT_FEATURES}
    for each in attributes:
        plain = re.sub(r"^(?=\d|_|BT_|ROLE_)", "a", re.sub(r"\W", "_", each.name))
        name = unused_name(plain, taken).replace("-", "_")
        if name != re.sub("[ -]", "_", each.name):
            set_aside(SetAside("every file", f"the exact name of the attribute {each.name!r}, which became {name!r}"))
        yield name


def _tokens(text: str, within: Span, mentions: Iterable[Mention]) -> list[Span]:
    """Words and signs, cut wherever a mention starts or ends."""
    cuts = sorted({*within, *(at for mention in mentions for span in mention.spans for at in span)})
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
    return text.replace("\\", "\\\\").replace("\r", "\\r")
