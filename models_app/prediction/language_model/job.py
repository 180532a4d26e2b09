"""The job that keeps several requests in flight, and stores each answer as it arrives."""

from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from math import inf
from time import monotonic

from annotator.curation.suggestions.combined import sources_changed
from annotator.jobs.context import JobContext, JobStopped
from annotator.projects.models import Project
from ml.errors import InputError
from ml.language_model.endpoint import Endpoint
from ml.markup import Example
from models_app.prediction.language_model.asking import Asker, Result
from models_app.prediction.language_model.giving_way import holds_up_another_job
from models_app.prediction.language_model.models import Outcome, Run
from models_app.prediction.language_model.results import reason_to_stop, save_answer, save_result
from models_app.prediction.language_model.runs import agreed_endpoint, counts, queue_job
from models_app.prediction.language_model.units import Prompts, due_ids, due_units, setup_digest

IN_FLIGHT = 4
POLL_SECONDS = 0.25
# After a cancel, replies that are about to arrive are still kept.
CANCEL_SECONDS = 2
# How long it waits for the replies in flight, when somebody is waiting for its worker.
GIVE_WAY_SECONDS = 15
PUBLISH_SECONDS = 5
# How often it takes up the queue's latest order, and the latest schema, guidelines and gold.
REPLAN_SECONDS = 60


def run_suggest(context: JobContext) -> dict[str, int]:
    run = context.project.language_model_runs.get(pk=context.job.arguments["run"])
    if read_sentences(context, run):
        return counts(run)
    with context.writing():
        return counts(run) | {"continued_by": queue_job(run).pk}


def read_sentences(context: JobContext, run: Run) -> bool:
    """Returns False if it gave way to another job before it had finished."""
    if Run.objects.filter(pk=run.pk, stopped=True).exists():
        raise JobStopped
    finished = _RequestLoop(context, run, agreed_endpoint(run)).read()
    if finished and not run.answered and (lost := run.outcomes.filter(state=Outcome.State.NO_REPLY).first()):
        raise InputError(f"No {context.project.noun} was answered. {lost.error}")
    return finished


class _RequestLoop:
    def __init__(self, context: JobContext, run: Run, endpoint: Endpoint) -> None:
        self.context, self.run, self.asker = context, run, Asker(endpoint)
        self.in_flight: dict[Future[Result], Example] = {}
        self.started = self.polled = self.published = monotonic()
        self.setup, self.total, self.problem, self.giving_way = "", 0, "", False
        self.hang_up_at = inf
        # A killed worker may have stored answers that it never published.
        answered = run.outcomes.filter(state=Outcome.State.ANSWERED).values_list("sentence", flat=True)
        self.unpublished = list(answered) if context.job.attempt > 1 else []

    def read(self) -> bool:
        with ThreadPoolExecutor(IN_FLIGHT, thread_name_prefix="language-model") as threads:
            try:
                while self._read_for_a_while(threads):
                    self._wait_until(0)
                self._wait_until(0)
            except (JobStopped, KeyboardInterrupt):
                self.asker.stop_sending.set()
                if Project.objects.filter(pk=self.run.project_id, archived=None).exists():
                    self._save(wait(self.in_flight, CANCEL_SECONDS).done)
                    self._publish()
                raise
            finally:
                self.asker.stop_sending.set()
                self.asker.hang_up.set()
        self._publish()
        if self.problem:
            raise InputError(f"{self.problem} The answers so far are kept.")
        return not self.giving_way

    def _read_for_a_while(self, threads: ThreadPoolExecutor) -> bool:
        """Returns True if there is more to read, and it is time to look at the project again."""
        project = self.context.project
        project.refresh_from_db()
        prompts, ids = Prompts(project), due_ids(project, self.run)
        self.setup = setup_digest(self.run.model, project.schema)
        self.total = min(self.run.asked + len(ids), self.run.limit or self.run.asked + len(ids))
        replan = monotonic() + REPLAN_SECONDS
        for unit in self._unknown_units(ids):
            if self.problem or self.giving_way or self.run.remaining == len(self.in_flight):
                return False
            self.in_flight[threads.submit(self.asker.ask, prompts, unit)] = unit
            self._wait_until(IN_FLIGHT - 1)
            if monotonic() > replan:
                return True
        return False

    def _unknown_units(self, ids: list[int]) -> Iterator[Example]:
        """A sentence whose text has been answered gets a copy of that answer instead."""
        project, sent = self.context.project, set()
        for unit, known in due_units(project, self.run.model, self._polling(ids)):
            if unit.text in sent and known is None:
                self._wait_until(0)
                if (again := next(due_units(project, self.run.model, [unit.id]), None)) is None:
                    continue
                unit, known = again
            if known is None:
                sent.add(unit.text)
                yield unit
            else:
                with self.context.writing():
                    save_answer(self.context, self.run, self.setup, unit.id, known)
                self.unpublished.append(unit.id)

    def _polling(self, ids: list[int]) -> Iterator[int]:
        """Passing over many sentences that need no request must not delay a cancel, or a reply."""
        for pk in ids:
            self._save({each for each in self.in_flight if each.done()})
            self._poll()
            yield pk

    def _wait_until(self, in_flight: int) -> None:
        while len(self.in_flight) > in_flight:
            self._save(wait(self.in_flight, POLL_SECONDS, FIRST_COMPLETED).done)
            self._poll()

    def _save(self, done: set[Future[Result]]) -> None:
        for future in done:
            del self.in_flight[future]
            result = future.result()
            save_result(self.context, self.run, self.setup, result)
            if result.markup is not None:
                self.unpublished.append(result.unit.id)
            if not self.problem and (problem := reason_to_stop(self.run, result)):
                self.problem = problem
                self.asker.stop_sending.set()

    def _poll(self) -> None:
        stage = "Waiting, as the server limits requests" if self.asker.rate_limited else "Asking the language model"
        self.context.progress(stage, self.run.asked, self.total)
        if (now := monotonic()) < self.polled + POLL_SECONDS:
            return
        self.polled = now
        if now > self.published + PUBLISH_SECONDS:
            self._publish()
        if not self.giving_way and holds_up_another_job(self.context.job, now - self.started):
            self.giving_way, self.hang_up_at = True, now + GIVE_WAY_SECONDS
        # Not for jobs that only take turns with this one: a slow server would then never get to answer.
        if now > self.hang_up_at and holds_up_another_job(self.context.job, seconds_run=0):
            self.asker.stop_sending.set()
            self.asker.hang_up.set()

    def _publish(self) -> None:
        if self.unpublished:
            sources_changed(self.context.project, self.unpublished)
        self.unpublished, self.published = [], monotonic()
