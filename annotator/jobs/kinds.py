"""What a kind of job declares. `JOB_KINDS` in the settings lists them all."""

from typing import NamedTuple


class JobKind(NamedTuple):
    # The dotted path of a function that takes a `JobContext`. Only the worker imports it.
    function: str
    # A project runs one job at a time on each queue.
    queue: str
    # It only fills idle time, so it is cancelled as soon as any project adds other work to its queue.
    idle: bool = False
    # Cancelling it halfway would leave the project inconsistent, so archiving is refused until it has finished.
    blocks_archiving: bool = False
    # Any other kind is refused in an archived project, and cancelled when its project is archived.
    runs_when_archived: bool = False
