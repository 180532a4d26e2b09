"""The names, synonyms, definitions and parents of an OBO ontology.

Few tags matter here. A full parser, fastobo, refuses releases of UBERON and the Disease Ontology for faults in
their other lines.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from annotator.exchange.formats.literature.papers import numbered_lines
from annotator.exchange.formats.records import InputFile, SetAsideCounter
from ml.errors import InputError
from ml.normalize.concepts import IS_A, PART_OF, XREF, ConceptName, ConceptRecord
from ml.normalize.synonyms import AmbiguityChecker
from ml.text.vocabulary import VocabularyEntry, term_key

_SYNONYM = re.compile(r'"((?:[^"\\]|\\.)*)"([^\[{!]*)')
_TRAILER = re.compile(r"\s(?:!.*|\{[^{}]*=[^{}]*\}\s*(?:!.*)?)$")
# A leading "the", or the class that SNOMED appends to its terms. Papers have neither.
_NOT_IN_TEXT = re.compile(r"^the | \((?:disorder|finding|morphologic abnormality|body structure)\)$")
_ESCAPE = re.compile(r"\\(.)")
# OBO 1.0 gives the scope in the tag.
_SYNONYM_TAGS = ("synonym", "exact_synonym", "related_synonym", "broad_synonym", "narrow_synonym")
_LINK_TAGS = {"is_a": IS_A, "relationship": PART_OF, "xref": XREF, "alt_id": XREF}
_PART_OF_IDS = ("part_of", "BFO:0000050", "OBO_REL:part_of")

Describe = Callable[[ConceptRecord], None]


@dataclass
class _Stanza:
    where: str
    id: str = ""
    name: str = ""
    obsolete: bool = False
    # Each with its scope and type.
    synonyms: list[tuple[str, set[str]]] = field(default_factory=list)
    definition: str = ""
    links: list[tuple[str, str]] = field(default_factory=list)

    @property
    def concept(self) -> ConceptRecord:
        """Even a synonym that is unfit to mark text helps a person to find the concept."""
        loose = [ConceptName(text, exact=False) for text, kind in self.synonyms if "EXACT" not in kind]
        exact = [ConceptName(text) for text, kind in self.synonyms if "EXACT" in kind]
        return ConceptRecord(self.id, self.name, self.definition, [*loose, *exact, ConceptName(self.name)], self.links)


def recognises(head: str) -> bool:
    return bool(re.search(r"\Aformat-version:|(?:\A|[\r\n])\[Term\]\s*[\r\n]", head))


def terms(
    source: InputFile, counter: SetAsideCounter, describe: Describe = lambda concept: None
) -> Iterator[tuple[str, VocabularyEntry]]:
    """Each term with its place. Of two equal terms the first is kept, so names come first and related synonyms last."""
    names, exact, related = [], [], []
    for stanza in _stanzas(source):
        if not stanza.id:
            raise InputError(f"{stanza.where}: this term has no id")
        if stanza.obsolete:
            counter.add(stanza.where, "obsolete terms")
            continue
        describe(stanza.concept)
        names.append((stanza.where, VocabularyEntry(stanza.name, stanza.id)))
        for text, kind in stanza.synonyms:
            if kind & {"BROAD", "NARROW", "DEPRECATED", "DUBIOUS", "INCONSISTENT"}:
                counter.add(stanza.where, "synonyms that are broader, narrower or marked as doubtful")
            elif _matches_ordinary_word(text, kind):
                counter.add(stanza.where, "short synonyms that would match ordinary words")
            elif "EXACT" in kind:
                exact.append((stanza.where, VocabularyEntry(text, stanza.id)))
            else:
                related.append((stanza.where, VocabularyEntry(text, stanza.id)))
    judge = AmbiguityChecker(*([entry for _, entry in each] for each in (names, exact, related)))
    yield from names
    yield from ((where, replace(entry, ambiguous=judge.is_ambiguous_exact(entry))) for where, entry in exact)
    yield from ((where, replace(entry, ambiguous=judge.is_ambiguous_related(entry))) for where, entry in related)


def _matches_ordinary_word(text: str, kind: set[str]) -> bool:
    """UBERON has synonyms such as "E" and "off". An acronym such as "CAN" is safe, since it matches by case."""
    loose = "ABBREVIATION" in kind or "EXACT" not in kind
    return len(text) < 2 or (loose and len(text) < 4 and term_key(text).islower())


def _stanzas(source: InputFile) -> Iterator[_Stanza]:
    stanza = None
    for number, _, line in numbered_lines(source):
        tag, _, value = (piece.strip() for piece in line.partition(":"))
        if tag.startswith("["):
            if stanza:
                yield stanza
            stanza = _Stanza(f"line {number}") if tag == "[Term]" else None
        elif stanza is None:
            continue
        elif tag in ("id", "name"):
            setattr(stanza, tag, _unescaped(_TRAILER.sub("", value)))
        elif tag == "is_obsolete":
            stanza.obsolete = value.lower().startswith("true")
        elif tag == "def":
            stanza.definition = _unescaped(quoted[1] if (quoted := _SYNONYM.match(value)) else value)
        elif tag in _LINK_TAGS:
            stanza.links += _links(tag, value)
        elif tag in _SYNONYM_TAGS:
            if not (found := _SYNONYM.match(value)):
                raise InputError(f"line {number}: a synonym must stand in quotation marks")
            text = _NOT_IN_TEXT.sub("", _unescaped(found[1]))
            stanza.synonyms.append((text, {*found[2].upper().split(), tag.split("_")[0].upper()}))
    if stanza:
        yield stanza


def _links(tag: str, value: str) -> list[tuple[str, str]]:
    # A link with a general class inclusion (GCI) holds only under a condition, such as in one species.
    words = [] if "gci_relation" in value else _TRAILER.sub("", value).split()
    if _LINK_TAGS[tag] == PART_OF:
        words = words[1:] if words and words[0] in _PART_OF_IDS else []
    return [(_LINK_TAGS[tag], _unescaped(target)) for target in words[:1]]


def _unescaped(text: str) -> str:
    return " ".join(_ESCAPE.sub(lambda found: " " if found[1] in "ntW" else found[1], text).split())
