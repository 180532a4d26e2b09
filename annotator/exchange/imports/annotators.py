"""The people whom a file's work belongs to. A new one counts as removed until the import is published."""

from collections.abc import Iterable

from annotator.exchange.formats.records import FileAnnotation, SetAside
from annotator.exchange.imports.options import ImportOptions
from annotator.jobs.context import JobContext
from annotator.projects.members import annotator_named
from annotator.projects.models import Member, Project

UNNAMED = "imported"


def author_name(work: FileAnnotation, options: ImportOptions) -> str:
    in_file = "" if options.override_annotators else work.annotator
    return " ".join(in_file.split() or options.annotator.split()) or UNNAMED


def overriding_names(named: Iterable[str], options: ImportOptions) -> list[str]:
    """Of the names that files give, those that are used in place of the name that came with the import."""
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

    def author_of(self, work: FileAnnotation) -> Member:
        if work.annotator:
            self.named.add(work.annotator)
        name = author_name(work, self._options)
        if name not in self._by_name:
            self._by_name[name] = self._find_or_add(name)
        return self._by_name[name]

    def notes(self) -> list[SetAside]:
        """Says so if the name that was given gave way to the files' own."""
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
    """Deletes those whose import never went in: they have no login, no work and no place in the project."""
    project.members.filter(user=None, removed=True, revisions=None).delete()
