"""Checks a run's inputs, reads its files, and extracts the findings. The command and the job share this."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import msgspec

from annotator.corpus.vocabulary import checked_term
from annotator.exchange.formats.records import InputFile, SetAside
from annotator.exchange.imports.for_models import sentences_in
from annotator.exchange.imports.input_files import storable
from annotator.exchange.imports.options import ImportOptions
from annotator.jobs.context import JobContext
from ml.causal.findings import Findings
from ml.causal.model.card import StageProgress
from ml.errors import InputError
from ml.markup import Example, Markup
from ml.text.vocabulary import VocabularyEntry
from models_app.causal.export import summary_of
from models_app.causal.models import TrainedModel

# The findings are held in memory. For scale, the corpus of VanSchaik et al. (2023) has 19,069 sentences.
MAX_SENTENCES = 500_000
MAX_ALIASES = 100
MAX_LISTED = 20


class SetAsideSummary(msgspec.Struct):
    """What was set aside: how many things, and the first few."""

    count: int = 0
    first: list[SetAside] = []

    def add(self, item: SetAside) -> None:
        self.count += item.count
        if len(self.first) < MAX_LISTED:
            self.first.append(item)


class ExtractionInput(NamedTuple):
    """What a run reads."""

    sentences: list[Example]
    # By document name. A title is often not among the sentences, yet may be all that names the disease.
    titles: dict[str, str]


class RunSummary(msgspec.Struct):
    """Of the `sentences`, `on_topic` name the disease (all, if there is none) and `causal` were taken for causal."""

    sentences: int
    on_topic: int
    causal: int
    nodes: int
    edges: int
    factors: int
    entities_by: str
    warning: str
    set_aside: SetAsideSummary


def checked_names(disease: str, aliases: Iterable[str]) -> tuple[str, list[str]]:
    try:
        others = list(dict.fromkeys(checked_term(alias) for alias in aliases if alias.strip()))
        disease = checked_term(disease) if disease.strip() else ""
    except InputError as error:
        raise InputError(f"A name of the disease cannot be used. {error}") from None
    if any(storable(name) != name for name in (disease, *others)):
        raise InputError("A name of the disease is not valid text. Is the terminal set to UTF-8?")
    if others and not disease:
        raise InputError("An alias is another name of the disease, so give the disease too.")
    if len(others) > MAX_ALIASES:
        raise InputError(f"A disease can have {MAX_ALIASES} aliases at most.")
    return disease, others


def read_sentences(
    sources: Sequence[InputFile], options: ImportOptions, set_aside: SetAsideSummary, report: StageProgress
) -> ExtractionInput:
    """Reads each sentence of each document once, and ignores the files' own mentions and labels."""
    options = msgspec.structs.replace(options, keep_all=True, extend_schema=True)
    seen: dict[tuple[str, str], None] = {}
    titles: dict[str, str] = {}

    def report_set_aside(item: SetAside) -> None:
        if item.sentences or not (item.mentions or item.labels):
            set_aside.add(item)

    for record in sentences_in(None, sources, report_set_aside, options):
        report("Finding the sentences", 0, 0)
        if (record.document, record.text) in seen:
            set_aside.add(SetAside(record.where, "this sentence of this document has been read already"))
        seen[record.document, record.text] = None
        if record.title:
            titles.setdefault(record.document, record.title)
        check_size(len(seen))
    if not seen:
        reasons = (f"{item.where}: {item.why}" for item in set_aside.first[-1:])
        raise InputError(" ".join(["No sentence could be read.", *reasons]))
    return ExtractionInput(examples_of(seen), titles)


def examples_of(sentences: Iterable[tuple[str, str]]) -> list[Example]:
    return [Example(text, Markup(), number, document) for number, (document, text) in enumerate(sentences)]


def check_size(sentences: int) -> None:
    if sentences > MAX_SENTENCES:
        raise InputError(f"One extraction reads {MAX_SENTENCES:,} sentences at most. Give them in parts.")


def find_causes(
    trained: TrainedModel,
    sentences: Sequence[Example],
    disease: str,
    aliases: Sequence[str],
    vocabulary: Sequence[VocabularyEntry],
    report: StageProgress,
    context: JobContext | None = None,
    *,
    titles: Mapping[str, str],
) -> Findings:
    """Other workers take shards only if there is a job's `context`."""
    report("Finding names and abbreviations", 0, 0)
    # Imported late, as the web process must not load torch.
    from ml.causal.names.glossary import Glossary
    from models_app.causal.shards import extract_in_shards

    glossary = Glossary(sentences, vocabulary, disease, aliases)
    return extract_in_shards(context, trained.file, sentences, titles, glossary, vocabulary, report)


def summarise(findings: Findings, disease: str, set_aside: SetAsideSummary) -> RunSummary:
    warning = ""
    if disease and not findings.on_topic:
        warning = (
            f"No sentence names “{disease}”, so none was searched for causes. "
            "Check its spelling, or give the name that the papers use as an alias."
        )
    return msgspec.convert(summary_of(findings) | {"warning": warning, "set_aside": set_aside}, RunSummary)
