"""`axonote`, with shorter timers, and with points at which a drill can hold a job or fill the disk.

A drill arranges either with a file in the folder that these processes stand in.
"""

import os
import resource
import signal
from datetime import timedelta
from pathlib import Path

import django

from benchmarks.support.site import wait_for

FAULTS = Path("faults")
ROOM_BYTES = 20_000


def hold(point):
    arranged = FAULTS / f"hold-{point}"
    if arranged.exists():
        (FAULTS / f"held-{point}").touch()
        wait_for(lambda: not arranged.exists())


def then(function, act):
    def wrapped(*arguments):
        result = function(*arguments)
        act(*arguments)
        return result

    return wrapped


def on_a_full_disk(function, point):
    """The system lets a file grow a little, and then refuses the write, as it would for want of room."""

    def wrapped(*arguments, **options):
        usual = resource.getrlimit(resource.RLIMIT_FSIZE)
        if (FAULTS / f"full-{point}").exists():
            resource.setrlimit(resource.RLIMIT_FSIZE, (ROOM_BYTES, usual[1]))
        try:
            return function(*arguments, **options)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)

    return wrapped


def rig_imports():
    from annotator.exchange.imports import staging, uploads

    def run_import(run, real=uploads.run_import):
        if "raising" in run.job.title:
            raise RuntimeError("It always fails.")
        if "deadly" in run.job.title:
            os.kill(os.getpid(), signal.SIGKILL)
        return real(run)

    uploads.run_import = then(run_import, lambda run: hold("ending"))
    staging.SentenceStager.write = then(staging.SentenceStager.write, lambda *_: hold("writing"))


def rig_models():
    from django.core.files.storage import FileSystemStorage

    from models_app.learning import storage

    storage.store_zip = on_a_full_disk(storage.store_zip, "packing")
    FileSystemStorage.save = on_a_full_disk(FileSystemStorage.save, "storing")


def rig_broker():
    from kombu.transport.redis import QoS

    def ack(self, tag, real=QoS.ack):
        try:
            real(self, tag)
        except Exception:
            hold("unacknowledged")
            raise

    QoS.ack = ack


def main():
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.config.settings"
    django.setup()
    from annotator.config import cli, worker
    from annotator.jobs import recovery, runner

    # A slow machine cannot make this too short: a job stays with a process that is still there.
    recovery.SILENCE = timedelta(seconds=1.5)
    recovery.RESEND_AFTER = timedelta(seconds=0.3)
    worker.HOUSEKEEPING_SECONDS = 0.3
    runner.run_queued = then(runner.run_queued, lambda job: print(f"Delivered {job}.", flush=True))
    rig_imports()
    rig_models()
    rig_broker()
    cli.main()


if __name__ == "__main__":
    main()
