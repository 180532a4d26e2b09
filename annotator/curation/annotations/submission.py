"""One person's work on a sentence, as the editor or a script sends it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Literal

import msgspec

from annotator.corpus.models import Sentence
from annotator.curation.annotations.renamed_labels import fitted_to_types, new_uses_of_retired
from annotator.curation.document_attributes import AttributeChange
from annotator.projects.models import Member
from ml.errors import InputError
from ml.markup import Attributes, Markup, Mention, Relation
from ml.schema import Schema
from ml.validation import validated_markup

MAX_COMMENT = 5_000
# Served fields that hold labels. A request may echo them, and they are ignored.
_IGNORED_LABEL_FIELDS = ("annotations", "doubts", "draft", "gold", "sides", "suggestions")

Comment = Annotated[str, msgspec.Meta(max_length=MAX_COMMENT, pattern=r"^[^\x00]*$")]
Unusable = Literal["", "not-a-sentence", "bad-split"]
ClientId = Annotated[str, msgspec.Meta(pattern=r"^[\w-]*$", max_length=64)]


class Submission(msgspec.Struct, forbid_unknown_fields=True):
    mentions: tuple[Mention, ...]
    # The revision that this one was made from: 0 for the first.
    revision: Annotated[int, msgspec.Meta(ge=0)]
    relations: tuple[Relation, ...] | msgspec.UnsetType = msgspec.UNSET
    unusable: Unusable = ""
    unsure: bool = False
    comment: Comment = ""
    seconds: Annotated[float, msgspec.Meta(ge=0, le=86_400)] | None = None
    key: ClientId = ""
    # The browser tab that it comes from. A draft or a submission replaces only that tab's draft.
    tab: ClientId = ""
    # Save a label even if its types rule it out. The editor sends this, because it has already warned the curator, or
    # the work was made before a lead changed the label.
    keep_disallowed: bool = False
    # As they were served. A script need not send them, but if it does they must be this sentence's.
    id: int | None = None
    text: str | None = None
    # The paper's attributes, all of them. Left out, they stay as they are.
    attributes: Attributes | None = None
    # The paper's attributes as they were served. With this, only those that were changed here are saved.
    attributes_seen: Attributes | None = None

    @property
    def markup(self) -> Markup:
        return Markup(self.mentions, () if self.relations is msgspec.UNSET else self.relations)

    def checked_markup(self, sentence: Sentence, member: Member) -> Markup:
        if self.id not in (None, sentence.pk):
            raise _not_saved(sentence, f"the work that was sent is for {sentence.project.noun} {self.id}")
        if self.text not in (None, sentence.text):
            raise _not_saved(sentence, "the text that was sent is not its text, which cannot be changed")
        if member.project.schema.labels and (name := self._misplaced_labels()):
            raise _not_saved(sentence, f"`{name}` is ignored. Send your labels as `relations`, or `[]` for none")
        with refusals_naming(sentence):
            return validated_markup(sentence.text, self.markup, member.project.schema)

    def attribute_change(self, schema: Schema) -> AttributeChange | None:
        return AttributeChange.checked(self.attributes, self.attributes_seen, schema)

    def _misplaced_labels(self) -> str | None:
        """With no `relations`, an ignored field that holds labels was probably meant as the annotation."""
        if self.relations is not msgspec.UNSET or self.unusable:
            return None
        return next((name for name in _IGNORED_LABEL_FIELDS if getattr(self, name, None)), None)

    def final_markup(self, sentence: Sentence, member: Member, earlier: Sequence[Markup]) -> Markup:
        """Unlike a draft, finished work may have something retired only where the `earlier` work has it."""
        markup, schema = self.checked_markup(sentence, member), member.project.schema
        markup, misfits = fitted_to_types(markup, earlier, schema)
        if misfits and not (self.unusable or self.keep_disallowed):
            raise _not_saved(sentence, _misfit_problem(sentence.text, markup, misfits[0], schema))
        if problem := next(new_uses_of_retired(sentence.text, markup, earlier, schema), None):
            if self.unusable:
                # Nobody should have to correct a sentence in order to call it unusable.
                return schema.without_retired(markup)
            raise _not_saved(sentence, problem)
        return markup


def _misfit_problem(text: str, markup: Markup, relation: Relation, schema: Schema) -> str:
    entities = schema.entities(markup.mentions)
    mentions = {each.id: f"{each.surface(text)!r} ({schema.type_names[each.type]})" for each in entities}
    label = next(each for each in schema.labels if each.name == schema.label_names[relation.label])
    names, link = schema.type_names, "to" if label.directed else "and"
    allowed = ", or ".join(f"{names.get(head, head)} {link} {names.get(tail, tail)}" for head, tail in label.between)
    return (
        f"the label {label.name!r} cannot join {mentions[relation.head]} and {mentions[relation.tail]}. "
        f"It is for {allowed}. Change the label or a type, or send `keep_disallowed` as true to save it as it is"
    )


@contextmanager
def refusals_naming(sentence: Sentence) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise _not_saved(sentence, str(error)) from None


def _not_saved(sentence: Sentence, problem: str) -> InputError:
    return InputError(f"{sentence.project.noun.capitalize()} {sentence.pk} was not saved: {problem}.")
