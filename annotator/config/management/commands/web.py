import socket
import threading
import time
from argparse import ArgumentParser
from contextlib import suppress
from copy import deepcopy
from functools import partial
from typing import Any

from django.conf import settings
from django.db import connection
from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels

from annotator.config import web_process, web_server
from annotator.config.celery import prepare_broker
from annotator.config.startup_checks import ServiceCommand, warn_of_another_storage, web_server_running

LOOPBACK = {"0.0.0.0": "127.0.0.1", "::": "::1"}


class Command(ServiceCommand):
    help = "Run AXONOTE_WEB_PROCESSES web processes, for a team deployment. It neither migrates nor starts workers."

    def add_arguments(self, parser: ArgumentParser) -> None:
        web_server.add_address(parser)

    @web_server_running()
    def handle(self, *, host: str, port: int, **options: Any) -> None:
        # granian takes no name and no port 0, and would share a port with another copy of itself.
        with web_server.listen(host, port) as trial:
            address, port = trial.getsockname()[:2]
        prepare_broker()
        warn_of_another_storage()
        greeting = web_server.greeting(host, port)
        connection.close()
        server = Granian(
            "axonote",
            address=address,
            port=port,
            interface=Interfaces.WSGI,
            http=HTTPModes.http1,
            workers=settings.WEB_PROCESSES,
            blocking_threads=web_server.THREADS,
            # Each thread holds a connection to the database.
            blocking_threads_idle_timeout=600,
            respawn_failed_workers=True,
            respawn_interval=0,
            workers_kill_timeout=5,
            log_level=LogLevels.error,
            log_dictconfig=deepcopy(settings.LOGGING),
        )
        threading.Thread(target=self._greet, args=(address, port, greeting), daemon=True).start()
        load = partial(web_process.load, web_server.allowed_host(host), web_server.MAX_BODY_BYTES)
        server.serve(target_loader=load, wrap_loader=False)

    def _greet(self, address: str, port: int, greeting: str) -> None:
        """Once the link works."""
        while True:
            with suppress(OSError), socket.create_connection((LOOPBACK.get(address, address), port), timeout=1):
                break
            time.sleep(0.1)
        self.stdout.write(greeting)
        self.stdout.flush()
