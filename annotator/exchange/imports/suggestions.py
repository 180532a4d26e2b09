"""With --suggestions: making one suggestion of all that an import says about a sentence, and staging it."""

from collections.abc import Callable, Iterable

from msgspec.structs import replace

from annotator.corpus.models import Import
from annotator.curation.suggestions.store import save_suggestions
from annotator.exchange.formats.records import Record, ReportSetAside, SetAside
from annotator.exchange.imports.rows import KnownSentence
from annotator.projects.models import Project
from ml.markup import Markup, Mention, Place, Relation, load_markup, place_of
from ml.schema import NO_RELATION, Schema
from ml.suggestions import NOT_JUDGED


def merged(text: str, markups: Iterable[Markup], schema: Schema, on_clash: Callable[[str], None]) -> Markup:
    """The mentions and relations of all the markups. Some tools write a line for each pair, or for each label."""
    mentions: dict[Place, Mention] = {}
    relations = []
    for markup in markups:
        ids = {}
        for each in markup.mentions:
            new = replace(each, id=f"m{len(mentions) + 1}", edited=False)
            ids[each.id] = mentions.setdefault(place_of(each), new).id
        for each in markup.mentions:
            if each.group:
                mentions[place_of(each)] = replace(mentions[place_of(each)], group=ids[each.group])
        if schema.whole_documents:
            ids |= {each.id: each.id for each in schema.entities(markup.mentions) if each.concept}
        relations += [replace(each, head=ids[each.head], tail=ids[each.tail], rest=False) for each in markup.relations]
    by_id = schema.entities_by_id(mentions.values())
    if schema.whole_documents:
        # Two copies of an abstract may give one mention different concepts, and it keeps the first.
        relations = [each for each in relations if each.head in by_id and each.tail in by_id]
    kept: dict[frozenset[str], Relation] = {}
    for relation in sorted(relations, key=_precedence, reverse=True):
        first = kept.setdefault(frozenset((relation.head, relation.tail)), relation)
        differs = first.label != relation.label or (first.head != relation.head and first.label in schema.directed)
        differs |= first.attributes != relation.attributes
        if differs and relation.label != NOT_JUDGED:
            head, tail = (by_id[end].surface(text) for end in (relation.head, relation.tail))
            on_clash(f"a pair keeps only its likeliest label: not {relation.label!r} from {head!r} to {tail!r}")
    return Markup(tuple(mentions.values()), tuple(kept.values()))


def _precedence(relation: Relation) -> tuple[float, bool, bool]:
    return relation.confidence or 0, relation.label != NO_RELATION, relation.label != NOT_JUDGED


def _related(markup: Markup) -> int:
    return sum(each.label not in (NO_RELATION, NOT_JUDGED) for each in markup.relations)


class SuggestionStager:
    def __init__(self, project: Project, imported: Import, name: str, set_aside: ReportSetAside) -> None:
        # How many pairs the suggestions relate.
        self.relations = 0
        self._project = project
        self._imported = imported
        self._name = name
        self._set_aside = set_aside
        self._saved: set[int] = set()
        # By `id(sentence)`, since a new sentence has no row yet.
        self._chunk: dict[int, tuple[KnownSentence, Markup]] = {}

    def add(self, sentence: KnownSentence, record: Record, markup: Markup, schema: Schema) -> bool:
        """Whether this is the import's first suggestion for the sentence."""

        def clash(why: str) -> None:
            self._set_aside(SetAside(record.where, why, labels=1))

        earlier = self._earlier(sentence)
        if earlier:
            markup = merged(record.text, (earlier, markup), schema, clash)
            self.relations -= _related(earlier)
        self.relations += _related(markup)
        self._chunk[id(sentence)] = sentence, markup
        return earlier is None

    def _earlier(self, sentence: KnownSentence) -> Markup | None:
        if id(sentence) in self._chunk:
            return self._chunk[id(sentence)][1]
        if sentence.id in self._saved:
            return load_markup(self._imported.suggestions.get(sentence=sentence.id).markup_json)
        return None

    def save(self) -> None:
        """Call it once the chunk's new sentences have their ids."""
        if markups := {sentence.id: markup for sentence, markup in self._chunk.values()}:
            save_suggestions(self._project, self._name, markups, imported=self._imported)
        self._saved.update(markups)
        self._chunk = {}
