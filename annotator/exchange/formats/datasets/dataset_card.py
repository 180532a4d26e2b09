"""A data set's README.md: a YAML header for Hugging Face `datasets`, and a card for people."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import yaml

from annotator.exchange.formats.records import ExportMetadata, Record
from ml.schema import AttributeLevel, Label, Schema

SPLITS = {"training": "train", "validation": "validation", "test": "test"}
MAX_LISTED = 20
_ACTIVE = re.compile(r"(\\.)|<(?=[A-Za-z/!?])|!(?=\[)|(?<=\])[(:](?!\s*https?://)")


def _fields(**types: str) -> list[dict[str, object]]:
    return [{"name": name, "dtype": kind} for name, kind in types.items()]


def _features(schema: Schema) -> list[dict[str, object]]:
    """The types are stated because Arrow would guess them from the first rows, where a field may be empty."""

    def attributes(level: AttributeLevel) -> list[dict[str, object]]:
        known = _fields(**{each.name: "string" if each.values else "bool" for each in schema.attributes_on(level)})
        return [{"name": "attributes", "struct": known}] if known else []

    mention = [
        *_fields(id="string"),
        {"name": "spans", "list": {"list": "int32"}},
        *_fields(text="string", type="string", concept="string", edited="bool"),
    ]
    entity = [*_fields(id="string", type="string"), {"name": "mentions", "list": "string"}]
    entities: list[dict[str, object]] = [{"name": "entities", "list": entity}] if schema.whole_documents else []
    if schema.whole_documents:
        mention += _fields(group="string", parts="string")
    relation = _fields(head="string", tail="string", label="string", rest="bool")
    return [
        *_fields(document="string", text="string"),
        {"name": "mentions", "list": mention + attributes("mention")},
        {"name": "relations", "list": relation + attributes("relation")},
        *_fields(title="string", year="int32", section="string", licence="string"),
        *_fields(annotator="string", comment="string", unsure="bool", unusable="string"),
        *entities,
        *attributes("document"),
    ]


ENTITIES_NOTE = "The `head` and `tail` of a relation are ids in `entities`, which lists the mentions of each."
USAGE_NOTE = """Load it with `datasets.load_dataset("path/to/this/folder")`. A row is one sentence with its mentions and
labelled pairs. Offsets are Unicode code points, end exclusive. **A pair that is not in `relations` was not judged: do
not take it for no-relation.** `rest` marks a label that was given to all of a sentence's remaining pairs at once.
No document, and no text, is in two splits."""


class DatasetStatistics:
    def __init__(self) -> None:
        self.counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.labels: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.licences: Counter[str] = Counter()
        self.years: set[int] = set()
        self.first_documents: list[tuple[str, str]] = []

    @property
    def splits(self) -> list[str]:
        return [split for split in SPLITS if split in self.counts]

    def add(self, split: str, document: Sequence[Record]) -> None:
        first, counts = document[0], self.counts[split]
        markups = [annotation.markup for record in document for annotation in record.annotations]
        labels = [relation.label for markup in markups for relation in markup.relations]
        counts["Documents"] += 1
        counts["Sentences"] += len(document)
        counts["Mentions"] += sum(len(markup.mentions) for markup in markups)
        counts["Labelled pairs"] += len(labels)
        self.labels[split].update(labels)
        self.licences[first.licence or "Not recorded"] += 1
        if first.year:
            self.years.add(first.year)
        if len(self.first_documents) < MAX_LISTED:
            self.first_documents.append((first.document, first.title))


def readme(statistics: DatasetStatistics, about: ExportMetadata) -> str:
    files = [{"split": SPLITS[split], "path": f"{SPLITS[split]}.jsonl"} for split in statistics.splits]
    header = {
        "pretty_name": about.name,
        "configs": [{"config_name": "default", "data_files": files}],
        "dataset_info": {"features": _features(about.schema)},
    }
    schema = about.schema
    types = [(term.name, term.definition) for term in schema.mention_types if term.merged_into is None]
    labels = [(label.name, _kind(label), label.definition) for label in schema.current_labels]
    attributes = [(a.name, a.on, ", ".join(a.values) or "yes or no", a.definition) for a in schema.attributes]
    can_negate = any(each.negating_values for each in schema.attributes_on("relation"))
    parts = [
        f"---\n{yaml.safe_dump(header, sort_keys=False)}---",
        f"# {_escaped(about.name)}",
        _without_active_markdown(schema.description),
        USAGE_NOTE.replace("sentence", schema.noun),
        ENTITIES_NOTE if schema.whole_documents else "",
        *_counts(statistics, about),
        "## Schema",
        _table(["Mention type", "Definition"], types),
        _table(["Label", "Kind", "Definition"], labels) if labels else "",
        _table(["Attribute", "On", "Values", "Definition"], attributes) if attributes else "",
        "**A negated relation keeps its label: read its `attributes` before you count it.**" if can_negate else "",
        *_sources(statistics),
        _without_active_markdown(about.card()),
    ]
    return "\n\n".join(filter(None, parts))


def _kind(label: Label) -> str:
    kind = ("head to tail" if label.directed else "undirected") + (", target" if label.target else "")
    return kind + "".join(f"; {head} and {tail}" for head, tail in label.between)


def _counts(statistics: DatasetStatistics, about: ExportMetadata) -> list[str]:
    def row(name: str, counts: dict[str, Counter[str]]) -> list[object]:
        each = [counts[split][name] for split in statistics.splits]
        return [name, *each, sum(each)]

    rows = [row(name, statistics.counts) for name in ("Documents", "Sentences", "Mentions", "Labelled pairs")]
    rows += [row(label.name, statistics.labels) for label in about.schema.current_labels]
    empty = [name for split, name in SPLITS.items() if split not in statistics.splits]
    return [
        "## Counts",
        _table(["", *(SPLITS[split] for split in statistics.splits), "all"], rows),
        f"No sentence fell in: {', '.join(empty)}." if empty else "",
    ]


def _sources(statistics: DatasetStatistics) -> list[str]:
    known = statistics.years
    years = f", the latest from {max(known)} and the earliest from {min(known)}" if known else ""
    return [
        "## Sources",
        f"`sources.csv` lists every document ({statistics.licences.total():,}{years}). Each text stays under its "
        "source's licence: check those before you share this.",
        _table(["Licence", "Documents"], statistics.licences.most_common(MAX_LISTED)),
        _table(["First documents", "Title"], statistics.first_documents),
    ]


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    cells = [[f"{cell:,}" if isinstance(cell, int) else _escaped(str(cell)) for cell in row] for row in (header, *rows)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (cells[0], ["---"] * len(header), *cells[1:]))


def _without_active_markdown(markdown: str) -> str:
    """Escapes raw HTML, images, and links to anything but the web. Existing escapes are kept."""
    return _ACTIVE.sub(lambda match: match[1] or f"\\{match[0]}", markdown)


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&]", r"\\\g<0>", " ".join(text.split()))
