"""Diseases and chemicals from scispaCy's BC5CDR pipeline, where the user has installed it."""

from collections.abc import Sequence
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

from ml.markup import Mention

if TYPE_CHECKING:
    from spacy.language import Language

PIPELINE = "en_ner_bc5cdr_md"
# Its recogniser has embeddings of its own, so even the shared ones can go.
_UNUSED = ("tok2vec", "tagger", "attribute_ruler", "lemmatizer", "parser")
# Release 0.5.4 has the string "True" here, which spaCy 3.8 refuses.
_STATIC_VECTORS = "components.ner.model.tok2vec.embed.include_static_vectors"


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
