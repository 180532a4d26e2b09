"""WebAnno TSV 3, as INCEpTION exports it: a token a line, with columns for each layer, in UTF-16 offsets."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import PurePosixPath

from annotator.exchange.formats.annotations.offsets import to_utf16
from annotator.exchange.formats.annotations.standoff import (
    JAVA_UNITS,
    RawMention,
    RawRelation,
    Standoff,
    across_sentences,
)
from annotator.exchange.formats.records import (
    InputFile,
    Record,
    ReportSetAside,
    SetAside,
    UnkeptCounter,
    WholeText,
    sentence_annotation,
)
from ml.errors import InputError
from ml.markup import Attributes
from ml.text.passages import Passage
from ml.text.spreadsheets import unescape_formula

_ROW = re.compile(r"(\d+-\d+(?:\.\d+)?)\t(\d{1,9})-(\d{1,9})\t(.*)")
_TOKEN = re.compile(r"\d+-\d+(?:\.\d+)?")
_VALUE = re.compile(r"(?:\\.|[^|\\])+")
_NUMBERED = re.compile(r"(.*?)(?:(?<!\\)\[(\d+)(?:_(\d+))?\])?")
# Parts of speech, lemmas and parses cover every word, and are not mentions.
_GRAMMAR = re.compile(r"\.api\.(?:lexmorph|segmentation|syntax|transform)\.")
_LABELS = ("value", "label", "type", "entity", "relation", "category", "class")
CONCEPT_FEATURES = ("identifier", "identity", "iri", "concept")
SPAN_LAYER = "webanno.custom.Mention"
# How our exports mark a sentence that is nobody's work. INCEpTION keeps a sentence's id.
UNLABELLED = "#Sentence.id=unlabelled-"
# A sentence is placed at its offset, unless that would take more spaces than this.
_MAX_GAP = 100_000
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r", "f": "\f"}


@dataclass
class _Layer:
    kind: str
    name: str
    features: list[str]
    column: int
    # The features that are only ever true or false, and so name nothing.
    flags: set[str] = field(default_factory=set)

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def label_feature(self) -> str | None:
        plain = [each for each in self.features if not each.startswith(("ROLE_", "BT_")) and "." not in each]
        named = [each for wanted in _LABELS for each in plain if each.lower() == wanted]
        return next(
            (each for each in named + plain if each.lower() not in CONCEPT_FEATURES and each not in self.flags), None
        )


@dataclass
class _Row:
    where: str
    id: str
    start: int
    end: int
    token: str
    cells: list[str]
    sentence: int


@dataclass
class _Sentence:
    where: str
    lines: list[str] = field(default_factory=list)
    rows: list[_Row] = field(default_factory=list)
    standoff: Standoff = field(default_factory=Standoff)
    is_unlabelled: bool = False

    @property
    def text(self) -> str:
        return "\n".join(self.lines).strip()


def recognises(head: str) -> bool:
    return head.upper().startswith("#FORMAT=WEBANNO")


def read(source: InputFile, set_aside: ReportSetAside) -> Iterator[Record]:
    layers, sentences = _parse(source)
    if source.whole_documents:
        sentences = _joined(sentences)
    counter = UnkeptCounter()
    _annotate(layers, sentences, set_aside, counter)
    counter.report(set_aside)
    document, annotator = _names(source)
    is_annotated = any(sentence.standoff.marks for sentence in sentences)
    texts = ["", *(sentence.text for sentence in sentences), ""]
    is_partly_labelled = any(sentence.is_unlabelled for sentence in sentences)
    whole, starts = _placed(sentences)
    for index, sentence in enumerate(sentences):
        before, text, after = texts[index : index + 3]
        record = Record(where=sentence.where, reached=index / len(sentences), document=document, text=text)
        record.before, record.after, sentence.standoff.annotator = before, after, annotator
        record.whole, record.offset = whole, starts[index]
        annotation = sentence.standoff.to_annotation(text, set_aside, JAVA_UNITS)
        if sentence.standoff.marks or ((is_annotated or is_partly_labelled) and not sentence.is_unlabelled):
            record.annotations = (
                annotation if source.whole_documents else sentence_annotation(text, annotation, annotation.markup),
            )
        if source.whole_documents:
            # A long document is divided later, unless that would join labelled text to unlabelled text.
            record.is_sentence = is_partly_labelled
        elif "\n" in text and layers and layers[0].name == SPAN_LAYER:
            # Our export of a whole text keeps its line breaks, which a stored sentence does not have.
            record.is_sentence, record.annotations = False, record.annotations and (annotation,)
        yield record


def _placed(sentences: list[_Sentence]) -> tuple[WholeText, list[int]]:
    """The text, and where each sentence starts. The file has only the number of characters between sentences."""
    pieces, starts = [], []
    length = units = 0
    for sentence in sentences:
        gap, text = (sentence.rows[0].start if sentence.rows else 0) - units, sentence.text
        gap = gap if 0 <= gap <= _MAX_GAP else 1
        pieces += [" " * gap, text]
        starts.append(length + gap)
        length, units = length + gap + len(text), units + gap + to_utf16(text, len(text))
    return WholeText("".join(pieces), (Passage("", 0, length),)), starts


def _joined(sentences: list[_Sentence]) -> list[_Sentence]:
    """For a document project: each run of labelled sentences as one text, and likewise each run of unlabelled ones."""
    whole, starts = _placed(sentences)
    joined: list[_Sentence] = []
    for is_unlabelled, group in groupby(zip(sentences, starts, strict=True), lambda each: each[0].is_unlabelled):
        run = list(group)
        text = whole.text[run[0][1] : run[-1][1] + len(run[-1][0].text)]
        rows = [replace(row, sentence=len(joined)) for sentence, _ in run for row in sentence.rows]
        joined.append(_Sentence(run[0][0].where, [text], rows, is_unlabelled=is_unlabelled))
    return joined


def _names(source: InputFile) -> tuple[str, str]:
    """The document and the annotator. A project's export has annotation/DOCUMENT/USER.tsv."""
    path = PurePosixPath(source.name)
    folder = path.parent.parent.name
    if folder in ("annotation", "curation") and path.parent.suffix:
        return path.parent.stem, path.stem if folder == "annotation" else ""
    return path.stem, ""


def _parse(source: InputFile) -> tuple[list[_Layer], list[_Sentence]]:
    layers: list[_Layer] = []
    sentences: list[_Sentence] = []
    width, is_unlabelled = 0, False
    for number, whole in enumerate(source.lines(), 1):
        where, line = f"line {number}", whole.rstrip("\r\n")
        if line.startswith(("#T_SP=", "#T_CH=", "#T_RL=")):
            name, *features = filter(None, line[6:].strip().split("|")) if line[6:].strip("| \t") else [""]
            layers.append(_Layer(line[3:5], name, features or [""], width))
            width += len(features) or 1
        elif line.startswith(UNLABELLED):
            is_unlabelled = True
        elif line.startswith("#Text="):
            if not sentences or sentences[-1].rows:
                sentences.append(_Sentence(where, is_unlabelled=is_unlabelled))
                is_unlabelled = False
            sentences[-1].lines.append(_unescaped(line[6:]))
        elif (match := _ROW.fullmatch(line)) and sentences:
            token, *cells = match[4].split("\t")
            if len(cells) < width:
                raise InputError(f"{where}: the header names {width} columns after the token, and it has {len(cells)}")
            row = _Row(where, match[1], int(match[2]), int(match[3]), _unescaped(token), cells, len(sentences) - 1)
            sentences[-1].rows.append(row)
        elif line.strip() and not line.startswith("#"):
            raise InputError(f"{where}: this is not a token's row of WebAnno TSV 3: {line[:60]!r}")
    return layers, sentences


def _unescaped(text: str) -> str:
    return re.sub(r"\\([\\\[\]|_;*tnrf]|-(?=>))", lambda match: _ESCAPES.get(match[1], match[1]), text)


def _stacked(layer: _Layer, row: _Row) -> list[dict[str, tuple[str, ...]]]:
    """The layer's annotations on this token: for each feature, its value and the numbers in brackets after it."""
    stack: list[dict[str, tuple[str, ...]]] = []
    for feature, cell in zip(layer.features, row.cells[layer.column :], strict=False):
        for index, value in enumerate(_VALUE.findall(cell) if cell != "_" else ()):
            if index == len(stack):
                stack.append({})
            if match := _NUMBERED.fullmatch(value):
                said = "" if match[1] in "*_" else _unescaped(match[1])
                stack[index][feature] = (unescape_formula(said), *match.groups("")[1:])
    return stack


def _label(layer: _Layer, values: dict[str, tuple[str, ...]]) -> str:
    return values.get(layer.label_feature or "", ("",))[0] or layer.short_name


def _attributes(layer: _Layer, values: dict[str, tuple[str, ...]], where: str, counter: UnkeptCounter) -> Attributes:
    """The features that are neither the label nor the concept. A slot's two columns are listed."""
    chosen = layer.label_feature
    attributes: Attributes = {}
    for feature, (value, *_) in values.items():
        if value and feature != chosen and feature.lower() not in CONCEPT_FEATURES and not feature.startswith("BT_"):
            if feature.startswith("ROLE_") or "." in feature:
                counter.add(where, f"the feature {feature!r} of the layer {layer.short_name}")
            else:
                attributes[feature] = value
    return attributes


def _annotate(
    layers: list[_Layer], sentences: list[_Sentence], set_aside: ReportSetAside, counter: UnkeptCounter
) -> None:
    rows = [row for sentence in sentences for row in sentence.rows]
    words = {row.id: row.token for row in rows}
    spans: dict[str, list[_Row]] = {}
    # A relation names its ends by layer, token and, where that is not enough, number.
    ends: dict[tuple[str, str, str], str] = {}
    # The tokens at the two ends of each relation that is set aside.
    unkept: list[tuple[Iterable[str], Iterable[str]]] = []
    for layer in sorted(layers, key=lambda layer: layer.kind == "RL"):
        found = [(row, values) for row in rows for values in _stacked(layer, row)]
        layer.flags = {each for each in layer.features if _is_flag(each, found)}
        unkept += _chains(found) if layer.kind == "CH" else _slots(layer, rows)
        if layer.kind == "CH" or _GRAMMAR.search(layer.name):
            for row, _ in found:
                counter.add(row.where, f"an annotation of the layer {layer.short_name}")
        elif layer.kind == "SP":
            firsts: dict[str, dict[str, tuple[str, ...]]] = {}
            for index, (row, values) in enumerate(found):
                number = next((each[1] for each in values.values() if each[1]), "")
                name = f"{layer.short_name}[{number}]" if number else f"{layer.short_name} {row.id} ({index})"
                spans.setdefault(name, []).append(row)
                firsts.setdefault(name, values)
                ends[layer.name, row.id, number] = name
                ends.setdefault((layer.name, row.id, ""), name)
            for name, values in firsts.items():
                attributes = _attributes(layer, values, spans[name][0].where, counter)
                _add_mark(name, _label(layer, values), attributes, values, spans[name], sentences, set_aside)
        else:
            for row, values in found:
                link = _link(layer, row, values, ends, counter)
                head, tail = spans.get(link.head), spans.get(link.tail)
                if not (head and tail):
                    source = values.get(layer.features[-1], ("",))[0]
                    what = f"{link.label[:80]} from {words.get(source, source)[:60]!r} to {row.token[:60]!r}"
                    set_aside(SetAside(row.where, f"a relation between words that are not mentions: {what}", labels=1))
                    unkept.append(([source], [row.id]))
                elif head[0].sentence != tail[0].sentence:
                    set_aside(SetAside(row.where, across_sentences(link.label, _quote(head), _quote(tail)), labels=1))
                else:
                    sentences[row.sentence].standoff.links.append(link)
    _leave_unjudged(unkept, spans, sentences)


def _is_flag(feature: str, found: list[tuple[_Row, dict[str, tuple[str, ...]]]]) -> bool:
    given = {values[feature][0] for _, values in found if feature in values} - {""}
    return bool(given) and given <= {"true", "false"} and feature.lower() not in _LABELS


def _chains(found: list[tuple[_Row, dict[str, tuple[str, ...]]]]) -> list[tuple[list[str], list[str]]]:
    """Every link of a chain is related to every other."""
    chains: dict[str, list[str]] = {}
    for row, values in found:
        chains.setdefault(next((each[1] for each in values.values() if each[1]), ""), []).append(row.id)
    return [(tokens, tokens) for tokens in chains.values()]


def _slots(layer: _Layer, rows: list[_Row]) -> list[tuple[list[str], list[str]]]:
    """A slot feature ties a span to others, as an event to its arguments. The column after it names their tokens."""
    columns = [layer.column + at + 1 for at, each in enumerate(layer.features[:-1]) if each.startswith("ROLE_")]
    filled = ((row, [token for at in columns for token in _TOKEN.findall(row.cells[at])]) for row in rows if columns)
    return [([row.id, *tokens], tokens) for row, tokens in filled if tokens]


def _leave_unjudged(
    unkept: list[tuple[Iterable[str], Iterable[str]]], spans: dict[str, list[_Row]], sentences: list[_Sentence]
) -> None:
    covering: dict[str, list[str]] = {}
    for name, rows in spans.items():
        for row in rows:
            covering.setdefault(row.id, []).append(name)
    for ends in unkept:
        heads, tails = ({name for token in end for name in covering.get(token, ())} for end in ends)
        for index in {spans[name][0].sentence for name in heads}:
            sentences[index].standoff.unjudged.append((heads, tails))


def _link(
    layer: _Layer,
    row: _Row,
    values: dict[str, tuple[str, ...]],
    ends: dict[tuple[str, str, str], str],
    counter: UnkeptCounter,
) -> RawRelation:
    """WebAnno writes a relation on its tail's row, and names its head's token there."""
    base = layer.features[-1]
    token, *numbers = values.get(base, ("", "", ""))
    head, tail = (
        ends.get((base.removeprefix("BT_"), end, number.lstrip("0")), end)
        for end, number in zip((token, row.id), numbers, strict=True)
    )
    attributes = _attributes(layer, values, row.where, counter)
    return RawRelation(row.where, head, tail, _label(layer, values), attributes=attributes)


def _add_mark(
    name: str,
    kind: str,
    attributes: Attributes,
    values: dict[str, tuple[str, ...]],
    rows: list[_Row],
    sentences: list[_Sentence],
    set_aside: ReportSetAside,
) -> None:
    # Where a span takes part of a token, some versions mark the whole token too.
    divided = {row.id.partition(".")[0] for row in rows if "." in row.id}
    rows = sorted((row for row in rows if row.id not in divided), key=lambda row: row.start)
    first, last = rows[0], rows[-1]
    if first.sentence != last.sentence:
        set_aside(
            SetAside(first.where, f"a mention across the file's own sentences: {_quote(rows)[:60]!r}", mentions=1)
        )
        for row in rows:
            sentences[row.sentence].standoff.lacks_mentions = True
        return
    sentence = sentences[first.sentence]
    origin = sentence.rows[0].start
    concept = next((value[0] for feature, value in values.items() if feature.lower() in CONCEPT_FEATURES), None)
    span = first.start - origin, last.end - origin
    sentence.standoff.marks.append(RawMention(first.where, name, (span,), kind, _quote(rows), concept, "", attributes))


def _quote(rows: list[_Row]) -> str:
    return " ".join(row.token for row in rows)
