"""Finding or adding the members whom imported annotations belong to.

A new member is hidden until the import is published.
"""

from collections.abc import Iterable

from annotator.exchange.formats.records import FileAnnotation, SetAside
from annotator.exchange.imports.options import ImportOptions
from annotator.jobs.context import JobContext
from annotator.projects.members import annotator_named
from annotator.projects.models import Member, Project

UNNAMED = "imported"


def author_name(annotation: FileAnnotation, options: ImportOptions) -> str:
    in_file = "" if options.override_annotators else annotation.annotator
    return " ".join(in_file.split() or options.annotator.split()) or UNNAMED


def overriding_names(named: Iterable[str], options: ImportOptions) -> list[str]:
    """The annotators that the files name, and that take the place of the name in --annotator."""
    given = options.annotator.casefold().split()
    if options.override_annotators or not given:
        return []
    return sorted(name for name in named if name.casefold().split() != given)


class Annotators:
    def __init__(self, run: JobContext, options: ImportOptions) -> None:
        self.default = " ".join(options.annotator.split())
        self._options = options
        # The names that the files give.
        self.named: set[str] = set()
        self._run = run
        self._by_name: dict[str, Member] = {}
        self.new_ids: list[int] = []

    def author_of(self, annotation: FileAnnotation) -> Member:
        if annotation.annotator:
            self.named.add(annotation.annotator)
        name = author_name(annotation, self._options)
        if name not in self._by_name:
            self._by_name[name] = self._find_or_add(name)
        return self._by_name[name]

    def notes(self) -> list[SetAside]:
        """Tells the user if the files' own annotators took the place of the name in --annotator."""
        others = overriding_names(self.named, self._options)
        if not others:
            return []
        why = (
            f"the name {self.default!r} is not used where the files name someone else: that work is kept under "
            f"{', '.join(others)[:300]}. To change that, import them with the option --override-annotators"
        )
        return [SetAside("Annotators", why)]

    def publish(self) -> None:
        Member.objects.filter(pk__in=self.new_ids).update(removed=False)

    def _find_or_add(self, name: str) -> Member:
        members = self._run.project.members
        with self._run.writing():
            earlier = set(members.values_list("pk", flat=True))
            member = annotator_named(self._run.project, name)
            if member.pk not in earlier:
                members.filter(pk=member.pk).update(removed=True)
                self.new_ids.append(member.pk)
        return member


class PreviewAnnotators(Annotators):
    """For a preview, which adds nobody."""

    def _find_or_add(self, name: str) -> Member:
        known = self._run.project.members.filter(name__iexact=name).first()
        return known or Member(pk=-1 - len(self._by_name), name=name)


def delete_unused_annotators(project: Project) -> None:
    """Deletes the members of imports that failed or were undone: they have no login and no work."""
    project.members.filter(user=None, removed=True, revisions=None, document_revisions=None).delete()
