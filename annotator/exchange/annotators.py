"""The people whom a file's work belongs to. A new one counts as removed until the import is published."""

from annotator.exchange.records import Work
from annotator.jobs.run import Run
from annotator.projects.members import annotator_named
from annotator.projects.models import Member, Project

UNNAMED = "imported"


class Annotators:
    def __init__(self, run: Run, default: str) -> None:
        self.default = default
        self._run = run
        self._by_name: dict[str, Member] = {}
        self.new_ids: list[int] = []

    def author_of(self, work: Work) -> Member:
        name = work.annotator or self.default or UNNAMED
        if name not in self._by_name:
            self._by_name[name] = self._find_or_add(name)
        return self._by_name[name]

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


class TrialAnnotators(Annotators):
    """For a preview, which adds nobody."""

    def _find_or_add(self, name: str) -> Member:
        known = self._run.project.members.filter(name__iexact=name).first()
        return known or Member(pk=-1 - len(self._by_name), name=name)


def sweep_annotators(project: Project) -> None:
    """Deletes those whose import never went in: they have no login, no work and no place in the project."""
    project.members.filter(user=None, removed=True, revisions=None).delete()
