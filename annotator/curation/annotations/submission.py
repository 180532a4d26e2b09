"""One person's work on a sentence, as the editor or a script sends it."""

from collections.abc import Sequence
from typing import Annotated, Literal

import msgspec

from annotator.corpus.models import Sentence
from annotator.curation.annotations.renamed_labels import new_uses_of_retired
from annotator.projects.models import Member
from ml.errors import InputError
from ml.markup import Markup, Mention, Relation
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
    # As they were served. A script need not send them, but if it does they must be this sentence's.
    id: int | None = None
    text: str | None = None

    @property
    def markup(self) -> Markup:
        return Markup(self.mentions, () if self.relations is msgspec.UNSET else self.relations)

    def checked_markup(self, sentence: Sentence, member: Member) -> Markup:
        if self.id not in (None, sentence.pk):
            raise _not_saved(sentence, f"the work that was sent is for sentence {self.id}")
        if self.text not in (None, sentence.text):
            raise _not_saved(sentence, "the text that was sent is not its text, which cannot be changed")
        if member.project.schema.labels and (name := self._misplaced_labels()):
            raise _not_saved(sentence, f"`{name}` is ignored. Send your labels as `relations`, or `[]` for none")
        try:
            return validated_markup(sentence.text, self.markup, member.project.schema)
        except InputError as error:
            raise _not_saved(sentence, str(error)) from None

    def _misplaced_labels(self) -> str | None:
        """With no `relations`, an ignored field that holds labels was probably meant as the annotation."""
        if self.relations is not msgspec.UNSET or self.unusable:
            return None
        return next((name for name in _IGNORED_LABEL_FIELDS if getattr(self, name, None)), None)

    def final_markup(self, sentence: Sentence, member: Member, earlier: Sequence[Markup]) -> Markup:
        """Unlike a draft, finished work may have a retired label or type only where the `earlier` work has it."""
        markup, schema = self.checked_markup(sentence, member), member.project.schema
        if problem := next(new_uses_of_retired(sentence.text, markup, earlier, schema), None):
            if self.unusable:
                # Nobody should have to correct a sentence in order to call it unusable.
                return schema.without_retired(markup)
            raise _not_saved(sentence, problem)
        return markup


def _not_saved(sentence: Sentence, problem: str) -> InputError:
    return InputError(f"Sentence {sentence.pk} was not saved: {problem}.")
