"""Which words of a corpus name the same thing: abbreviations, spellings, synonyms, and the disease's many names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from ml.causal.findings import Concept
from ml.causal.names.disease_names import FORM, DiseaseNames, is_affixed, is_named_after, stands_alone
from ml.causal.names.matching import NameFinder, strip_punctuation, without_generic_modifiers
from ml.causal.names.short_forms import ShortForms, possible_short_forms
from ml.entities import IDENTIFIER
from ml.errors import InputError
from ml.markup import Example, Mention
from ml.normalize.names import concept_key, name_key, usual_order
from ml.text.abbreviations import short_key
from ml.text.vocabulary import VocabularyEntry

DISEASE = "the disease"
ABBREVIATION = "abbreviation"
TERM = "term"

_FORM_FIRST = re.compile(f"^{FORM}")
_FORM_BEFORE = re.compile(rf"\b{FORM}$")
_BRACKET = re.compile(r" ?[(\[]([\w-]{2,9})(?:[)\]]|$)")
_JOINING = re.compile(r"\b(?:associated|related|induced|with|without|and|in|to)\b|/", re.IGNORECASE)


class _Candidate(NamedTuple):
    start: int
    end: int
    type: str


class Glossary:
    """Learns a corpus's names from all its sentences. It can then mark them, and link any words to a concept."""

    def __init__(
        self,
        sentences: Sequence[Example],
        vocabulary: Iterable[VocabularyEntry] = (),
        disease: str = "",
        aliases: Sequence[str] = (),
    ) -> None:
        entries = list(vocabulary)
        self._disease = " ".join(disease.split())
        self._short_forms = ShortForms(sentences)
        self._concepts = _concepts_by_key(entries)
        self._terms = {name_key(entry.text) for entry in entries}
        self._long_forms: set[str] = set()
        self.disease_id = name_key(self._disease)

        given = self._given_names(aliases)
        texts = [sentence.text for sentence in sentences]
        names = self._learn_disease(given, texts, entries)
        self._share_definitions()
        self._drop_compound_definitions(NameFinder(names))
        self._share_definitions()
        long_forms = {
            words
            for (document, _), words in self._short_forms.defined.items()
            if not self._is_disease(self._resolve(document, words)[0])
        }
        self._long_forms = set(map(name_key, long_forms))
        self._finder = NameFinder([*names, *long_forms, *(entry.text for entry in entries)])
        self._node = lru_cache(maxsize=1 << 16)(self._resolve)

    def mentions(self, sentence: Example) -> tuple[Mention, ...]:
        """The disease, abbreviations and vocabulary terms in a sentence, in text order and with no overlaps."""
        text = sentence.text
        found = [each for each in self._candidates(sentence) if not is_affixed(text, each.start, each.end)]
        others = [each for each in found if each.type != DISEASE]
        diseases = [
            each
            for each in found
            if each.type == DISEASE
            and not is_named_after(text, each.start, each.end)
            and not any(_is_inside(each, other) for other in others)
        ]
        kept: list[_Candidate] = []
        for each in [*sorted(diseases, key=_longest_first), *sorted(others, key=_longest_first)]:
            if all(each.end <= other.start or other.end <= each.start for other in kept):
                kept.append(each)
        return tuple(
            Mention(f"m{number}", ((start, end),), kind) for number, (start, end, kind) in enumerate(sorted(kept), 1)
        )

    def concepts(self, named: Iterable[tuple[str, str]]) -> tuple[dict[tuple[str, str], str], list[Concept]]:
        """The concept id of each (document, words), and the concepts, each named by its commonest spelling."""
        ids = {}
        spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
        written: defaultdict[str, set[str]] = defaultdict(set)
        if self._disease:
            spellings[self.disease_id] = Counter()
        for (document, words), count in Counter(named).items():
            node, spelling = self._node(document, words)
            ids[document, words] = node
            spellings[node][spelling] += count
            written[node].add(strip_punctuation(words))
        return ids, [self._concept(node, counts, written[node]) for node, counts in spellings.items()]

    def _concept(self, node: str, spellings: Counter[str], written: set[str]) -> Concept:
        if self._disease and node == self.disease_id:
            name, concept = self._disease, self._disease_concept
        else:
            # Of equally common spellings, prefer one without a capital.
            name = min(spellings, key=lambda each: (-spellings[each], each[:1].isupper(), len(each), each))
            concept = node[1:] if node.startswith("#") else ""
        return Concept(node, name, tuple(sorted(written - {name})), concept if IDENTIFIER.fullmatch(concept) else "")

    def _given_names(self, aliases: Sequence[str]) -> list[str]:
        names = [" ".join(name.split()) for name in (self._disease, *aliases) if name.strip()]
        if names and not self._disease:
            raise InputError("An alias is another name for the disease, so give the disease too.")
        # For a disease given as "systemic lupus erythematosus (SLE)".
        if (bracket := _BRACKET.search(self._disease, 1)) and bracket[1][0].isalpha():
            names += [self._disease[: bracket.start()], bracket[1]]
        for name in names:
            if not any(map(str.isalpha, name)):
                raise InputError(f"“{name}” has no letters, so it cannot be the name of a disease.")
        # People type "copd" for COPD, and "aids" must not find "aid".
        short = short_key(self._disease)
        defined = {each for _, each in self._short_forms.defined}
        if short not in defined and short.upper() in defined:
            names[0] = short = short.upper()
        names += [name.upper() for name in names if name.islower() and name.isalnum()]
        # For a disease given as "SLE": what most definitions say that it stands for.
        meanings = [words for (_, each), words in self._short_forms.defined.items() if each == short]
        keys = Counter(map(name_key, meanings))
        return names + [words for words in dict.fromkeys(meanings) if 2 * keys[name_key(words)] > len(meanings)]

    def _learn_disease(self, given: list[str], texts: list[str], entries: list[VocabularyEntry]) -> set[str]:
        """Records the disease's names, and returns all that should be searched for."""
        names = DiseaseNames(given, texts)
        surest_first = [*given[:1], *sorted(names.full), *sorted(names.guessed)]
        listed = (self._concepts.get(name_key(name)) for name in surest_first)
        self._disease_concept = next(filter(None, listed), "")
        ours = {self._disease_concept, *(self._concepts.get(name_key(name), "") for name in given)} - {""}
        synonyms = {entry.text for entry in entries if self._concepts.get(name_key(entry.text)) in ours}
        guessed = {name for name in names.guessed if self._concepts.get(name_key(name), "") in {"", *ours}}
        full = names.full | synonyms | guessed
        self._given = set(map(name_key, given))
        self._full = set(map(name_key, full))
        self._bare = set(map(name_key, names.bare)) - self._full
        return full | names.bare

    def _share_definitions(self) -> None:
        # Twice, since the meaning of "primary SS (pSS)" may depend on the shared meaning of SS.
        for _ in range(2):
            self._short_forms.share_definitions(lambda document, words: self._resolve(document, words)[0])

    def _drop_compound_definitions(self, disease: NameFinder) -> None:
        """Ignores definitions such as "SS-associated lung disease (SS-LD)".

        Read as one name, it would hide both the disease and its effect.
        """
        for (document, short), words in list(self._short_forms.defined.items()):
            text = self._short_forms.expanded(document, words)
            places = [place[:2] for place in disease.find(text)]
            if not places or any(is_affixed(text, *place) or is_named_after(text, *place) for place in places):
                continue
            joined = _JOINING.search(text) or text.startswith("-", max(end for _, end in places))
            if joined and not self._is_disease(self._resolve(document, words)[0]):
                del self._short_forms.defined[document, short]

    def _is_disease(self, node: str) -> bool:
        return bool(self._disease) and node == self.disease_id

    def _candidates(self, sentence: Example) -> Iterator[_Candidate]:
        text, document = sentence.text, sentence.document
        for start, end, short in possible_short_forms(text):
            if self._short_forms.long_form(document, short):
                yield self._as_disease_or(sentence, start, end, ABBREVIATION)
        for start, end, key in self._finder.find(text):
            if key not in self._bare or stands_alone(text, start, end):
                yield self._as_disease_or(sentence, start, end, TERM if key in self._terms else ABBREVIATION)

    def _as_disease_or(self, sentence: Example, start: int, end: int, otherwise: str) -> _Candidate:
        form = _FORM_BEFORE.search(sentence.text, max(0, start - 40), start)
        for left in (form.start(), start) if form else (start,):
            if self._is_disease(self._node(sentence.document, sentence.text[left:end])[0]):
                return _Candidate(left, end, DISEASE)
        return _Candidate(start, end, otherwise)

    def _resolve(self, document: str, words: str) -> tuple[str, str]:
        """The concept id of these words in this document, and the spelling that they contribute to its name."""
        words = strip_punctuation(words)
        words = _BRACKET.sub(lambda found: self._unless_definition(document, found), words)
        for name in without_generic_modifiers(words):
            # A name that the user gave overrides the corpus's definitions, but not this document's own.
            if name_key(name) in self._given and (document, short_key(name)) not in self._short_forms.defined:
                return self.disease_id, name
        for name in without_generic_modifiers(self._short_forms.expanded(document, words)):
            if node := self._known_concept(name):
                return node, name
        return self._known_concept(usual_order(name)) or concept_key(name), name

    def _unless_definition(self, document: str, bracket: re.Match[str]) -> str:
        defines = bracket.start() and (document, short_key(bracket[1])) in self._short_forms.defined
        return "" if defines else bracket[0]

    def _known_concept(self, name: str) -> str | None:
        """The concept of a name that is known as it stands, such as a vocabulary's "history of falls"."""
        key = name_key(name)
        if key in self._short_forms.contested and key not in self._given:
            return key
        if any(each in self._full or each in self._bare for each in (key, name_key(_FORM_FIRST.sub("", name)))):
            return self.disease_id
        if key in self._concepts:
            return f"#{self._concepts[key]}"
        return concept_key(name) if key in self._terms or key in self._long_forms else None


def _concepts_by_key(entries: list[VocabularyEntry]) -> dict[str, str]:
    """If two entries have one key, the first is used, as in the vocabulary matcher."""
    concepts: dict[str, str] = {}
    for entry in entries:
        if entry.concept and not entry.ambiguous:
            concepts.setdefault(name_key(entry.text), entry.concept)
    # If a concept is given as a name rather than an identifier, that name is one of its terms too.
    named = {name_key(concept): concept for concept in concepts.values() if not IDENTIFIER.fullmatch(concept)}
    return named | concepts


def _is_inside(inner: _Candidate, outer: _Candidate) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end and inner[:2] != outer[:2]


def _longest_first(found: _Candidate) -> tuple[int, int]:
    return found.start - found.end, found.start
