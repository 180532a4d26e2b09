"""What a project should hold, written without the product's code so that the two can be compared.

A label or a mention type is known here by the name that it began with, whatever it is called now.
"""

from dataclasses import dataclass, field, replace

DIRECTED = {"excites", "inhibits"}
LABELS = ("excites", "inhibits", "adjoins", "no-relation")
TYPES = ("structure", "cell")


@dataclass(frozen=True)
class Work:
    # Each mention's number in its sentence, with its type.
    mentions: frozenset = frozenset()
    # (head, tail, label). A pair that is absent is not judged.
    relations: frozenset = frozenset()
    unusable: str = ""
    # (mention numbers in order, value): a certainty for two mentions' relation, or True for one mention's yes or no.
    attributes: frozenset = frozenset()


@dataclass
class Sentence:
    id: int
    document: str
    split: str
    # The import that brought it.
    source: int
    needed: int = 1
    # By the member's name.
    annotations: dict = field(default_factory=dict)
    # The import that brought a member's annotation, until they revise it.
    imported: dict = field(default_factory=dict)
    # The calibration set that it is in, and those who are asked to label it there.
    calibration: str = ""
    assigned: set = field(default_factory=set)
    verdict: Work | None = None
    # The annotations that the verdict was made on.
    basis: dict = field(default_factory=dict)


@dataclass
class Expected:
    # By text.
    sentences: dict = field(default_factory=dict)
    names: dict = field(default_factory=lambda: {term: term for term in (*LABELS, *TYPES)})
    merged: dict = field(default_factory=dict)
    retired: set = field(default_factory=set)
    # Whether every label in use has types that rule out joining two cells.
    narrowed: bool = False
    # What the relations' attribute is called now.
    certainty: str = "certainty"
    # By document, each member's value; and a lead's decision, with the values that it was made on.
    species: dict = field(default_factory=dict)
    decided: dict = field(default_factory=dict)
    roles: dict = field(default_factory=dict)
    removed: set = field(default_factory=set)
    archived: bool = False
    # The ids of the imports that stand.
    imports: list = field(default_factory=list)
    # (member, text) to the comment of each draft that was acknowledged, and that no later save of theirs replaced.
    drafts: dict = field(default_factory=dict)
    # The rows that people saved, by table and id.
    saved: dict = field(default_factory=dict)

    def offered(self, terms):
        return [term for term in terms if term not in self.merged and term not in self.retired]

    def resolve(self, term):
        while term in self.merged:
            term = self.merged[term]
        return term

    def may_label(self, name):
        return not self.archived and name not in self.removed and self.roles[name] != "viewer"

    def read(self, work):
        """As it reads today: merges applied, and an undirected pair in text order."""
        relations = ((head, tail, self.resolve(label)) for head, tail, label in work.relations)
        return Work(
            frozenset((number, self.resolve(kind)) for number, kind in work.mentions),
            frozenset((*(ends if label in DIRECTED else sorted(ends)), label) for *ends, label in relations),
            work.unusable,
            work.attributes,
        )

    def revised(self, old, new):
        """What was left alone keeps the name that it was saved with, so that undoing a merge brings it back."""
        if old is None:
            return new
        types = {(number, self.resolve(kind)): (number, kind) for number, kind in old.mentions}
        labels = {(head, tail, self.resolve(label)): (head, tail, label) for head, tail, label in old.relations}
        return Work(
            frozenset(types.get(each, each) for each in new.mentions),
            frozenset(labels.get(each, each) for each in new.relations),
            new.unusable,
            new.attributes,
        )

    def compared(self, work, works):
        """A no-relation on a pair that is not offered counts only if everyone gave it."""
        if not self.narrowed or self.resolve("structure") == self.resolve("cell"):
            return work
        cells = {number for number, kind in work.mentions if kind == "cell"}
        unoffered = {each for each in work.relations if each[2] == "no-relation" and set(each[:2]) <= cells}
        ignored = {each for each in unoffered if not all(each in other.relations for other in works)}
        return replace(work, relations=work.relations - ignored)

    def species_of(self, document):
        """The values that stand. One is gold, and more are a dispute."""
        values = self.species.get(document, {})
        verdict, before = self.decided.get(document, (None, {}))
        return {verdict, *(value for name, value in values.items() if value != before.get(name))} - {None}

    def outcome(self, sentence):
        """Its state, and its gold if it has any."""
        if sentence.verdict and sentence.basis == sentence.annotations:
            return ("unusable", None) if sentence.verdict.unusable else ("gold", self.read(sentence.verdict))
        if len(sentence.annotations) < sentence.needed:
            return ("waiting" if sentence.annotations or sentence.assigned else "open"), None
        works = [self.read(work) for work in sentence.annotations.values()]
        views = {None if work.unusable else self.compared(work, works) for work in works}
        if sentence.verdict or len(views) > 1:
            return "disputed", None
        [agreed] = views
        return ("gold" if agreed else "unusable"), agreed

    def state(self, sentence):
        return self.outcome(sentence)[0]

    def is_due(self, name, sentence):
        """Whether it waits for an annotation that this member may be asked for."""
        asked = name in sentence.assigned or not sentence.assigned
        return self.state(sentence) == "waiting" and asked and name not in sentence.annotations
