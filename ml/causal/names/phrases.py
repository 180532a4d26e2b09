"""Turns a tagged phrase into names: the entities that it overlaps, or else its own words."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from ml.causal.names.phrase_filter import complete_name, name_in_phrase, with_modifiers
from ml.causal.wording import cues
from ml.markup import Span

# A causal verb within a span. A tagger can mistake all of "infection triggers inflammation" for one name.
INNER_VERB = re.compile(
    rf"(?<=\w) (?:{'|'.join(verb for verb, ending in cues.CAUSAL_VERBS.items() if ending == 's')})"
    rf" (?=\w)(?!(?:{'|'.join(cues.PREPOSITIONS)})\b)"
)
_SEPARATOR = re.compile(
    # Not the punctuation within "2,4-D", "HLA-B*57:01" or "CD4(+)".
    r"(?:;|(?<!\d)[,:]|[,:](?!\d)|\((?![-+−–]\))|(?<!\([-+−–])\)|[\[\]]"
    r"|(?<=[a-z]{4})/(?=[a-z]{4})|\b(?:and/or|and|n?or|but|as well as|such as|including|mainly"
    rf"|particularly|especially|notably|namely)(?![\w-])|{INNER_VERB.pattern})"
)
# The words after one of these are a setting (where, or in whom), and are cut off. "Changes in X" is kept whole.
_CHANGES = ("alteration", "change", "decrease", "defect", "elevation", "increase", "mutation", "reduction", "variant")
_SETTING = re.compile(
    r"(?<![\w-])(?:among|during|despite|that|which|who|when|while|by|via|through|"
    + "".join(f"(?<!{change} )(?<!{change}s )" for change in _CHANGES)
    + r"in|(?<!infection )(?<!treatment )(?<!therapy )with(?:out)?)(?![\w-])",
    re.IGNORECASE,
)
# Papers define abbreviations for these, which would make them entities.
_STATISTIC_NAME = re.compile(
    r"(?:\d+% )?confidence intervals?|(?:adjusted )?(?:odds|hazard) ratios?"
    r"|(?<=interval [(\[])CI|(?<=ratio [(\[])[OH]R",
    re.IGNORECASE,
)
_ADJECTIVE = re.compile(r"\b[a-z]{2,}(?:al|ary|ic|ous|ive|ar|ate|ed|ory)\s*$")


def overlap(first: Span, second: Span) -> bool:
    return first[0] < second[1] and second[0] < first[1]


def non_overlapping(spans: Iterable[Span]) -> list[Span]:
    """The spans in text order. Of two that overlap, the one that was given first is kept."""
    kept: list[Span] = []
    for span in spans:
        if not any(overlap(span, other) for other in kept):
            kept.append(span)
    return sorted(kept)


def join_adjacent(text: str, spans: Sequence[Span], fixed: Sequence[Span]) -> list[Span]:
    """Joins neighbours such as "lacrimal gland" and "inflammation". Spans in `fixed` are never joined."""
    kept: list[Span] = []
    for span in spans:
        if kept and text[kept[-1][1] : span[0]] == " " and kept[-1] not in fixed and span not in fixed:
            kept[-1] = kept[-1][0], span[1]
        else:
            kept.append(span)
    return kept


def names_in_phrase(text: str, phrase: Span, entities: Sequence[Span]) -> list[Span]:
    """Splits a phrase that is a list into its items, and gives the span of each name in them."""
    spans: list[Span] = []
    for start, end in _list_items(text, phrase, entities):
        end = next((cut.start() for cut in _matches_outside_entities(_SETTING, text, (start + 3, end), entities)), end)
        named = [_entity_name(text, each, (start, end), entities) for each in entities if overlap(each, (start, end))]
        spans += named or filter(None, [name_in_phrase(text, (start, end), _after_previous(start, entities))])
    return non_overlapping(span for span in spans if not _STATISTIC_NAME.fullmatch(text, *span))


def _entity_name(text: str, entity: Span, item: Span, entities: Sequence[Span]) -> Span:
    earliest = _after_previous(entity[0], entities)
    return with_modifiers(text, complete_name(text, entity, earliest), (max(earliest, item[0]), item[1]))


def _after_previous(offset: int, entities: Sequence[Span]) -> int:
    """The end of the previous entity. A name must not grow past it, or one of the two would be dropped."""
    return max((end for _, end in entities if end <= offset), default=0)


def _matches_outside_entities(
    pattern: re.Pattern[str], text: str, span: Span, entities: Sequence[Span]
) -> Iterator[re.Match[str]]:
    return (cut for cut in pattern.finditer(text, *span) if not any(overlap(cut.span(), each) for each in entities))


def _list_items(text: str, phrase: Span, entities: Sequence[Span]) -> Iterator[Span]:
    start = phrase[0]
    cuts = list(_matches_outside_entities(_SEPARATOR, text, phrase, entities))
    for cut, stop in zip(cuts, [*(each.start() for each in cuts[1:]), phrase[1]], strict=False):
        before, named = text[start : cut.start()], any(overlap((cut.end(), stop), each) for each in entities)
        # "Salivary and lacrimal glands" and "dryness of the eyes and mouth" are one item each.
        if cut[0] in ("and", "or", "and/or", ",") and (_ADJECTIVE.search(before) or (" of " in before and not named)):
            continue
        yield start, cut.start()
        start = cut.end()
    yield start, phrase[1]


def role_runs(roles: np.ndarray) -> list[tuple[int, int]]:
    """Each run of words tagged as a cause or as an effect, as a half-open range of word indexes."""
    edges = np.flatnonzero(np.diff(roles, prepend=0, append=0)).tolist()
    return [(first, stop) for first, stop in pairwise(edges) if roles[first]]
