"""Finds diseases and chemicals: with scispaCy's BC5CDR pipeline if it is installed, or else with our own tagger."""

from collections.abc import Sequence
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

from ml.markup import Example, Markup, Mention, Span

if TYPE_CHECKING:
    from spacy.language import Language

    from ml.text.tagger.model import Tagger

PIPELINE = "en_ner_bc5cdr_md"
CHEMICAL_ENTITY, DISEASE_ENTITY = "chemical", "disease"
# The pipeline's recogniser has its own embeddings, so even the shared tok2vec can be left out.
_UNUSED = ("tok2vec", "tagger", "attribute_ruler", "lemmatizer", "parser")
# Release 0.5.4 has the string "True" here, which spaCy 3.8 refuses.
_STATIC_VECTORS = "components.ner.model.tok2vec.embed.include_static_vectors"


def find_entities(texts: Sequence[str], tagger: "Tagger | None") -> list[dict[Span, str]]:
    """Each text's entities, with their types."""
    if (found := spacy_entities(texts)) is None:
        return tag_entities(texts, tagger)
    return [{mention.spans[0]: mention.type for mention in mentions} for mentions in found]


def tag_entities(texts: Sequence[str], tagger: "Tagger | None") -> list[dict[Span, str]]:
    if tagger is None:
        return [{} for _ in texts]
    return [dict(found) for found in tagger.score([Example(text, Markup()) for text in texts]).found]


def spacy_installed() -> bool:
    return find_spec(PIPELINE) is not None


def spacy_entities(texts: Sequence[str]) -> list[tuple[Mention, ...]] | None:
    """Each text's entities, or None if the pipeline is not installed."""
    if not spacy_installed():
        return None
    return [
        tuple(
            Mention(f"m{number}", ((entity.start_char, entity.end_char),), entity.label_.lower())
            for number, entity in enumerate(document.ents, start=1)
        )
        for document in _load().pipe(texts, batch_size=256)
    ]


@cache
def _load() -> "Language":
    from spacy.util import get_model_meta, get_package_path

    has_recogniser = "ner" in get_model_meta(get_package_path(PIPELINE))["pipeline"]
    return import_module(PIPELINE).load(exclude=_UNUSED, config={_STATIC_VECTORS: True} if has_recogniser else {})
