import signal
import socket
import threading
from argparse import SUPPRESS, ArgumentParser
from typing import Any

from django.conf import settings
from django.db import connection

from annotator.config import web_server
from annotator.config.celery import prepare_broker
from annotator.config.launcher import exit_with_parent, supervised, until_interrupted
from annotator.config.startup_checks import ServiceCommand, warn_of_another_storage, web_server_running


class Command(ServiceCommand):
    help = "Run AXONOTE_WEB_PROCESSES web processes, for a team deployment. It neither migrates nor starts workers."

    def add_arguments(self, parser: ArgumentParser) -> None:
        web_server.add_address_options(parser)
        # `web` opens the socket, and starts each web process as a copy of itself with these two options.
        parser.add_argument("--socket-fd", type=int, help=SUPPRESS)
        parser.add_argument("--parent", type=int, help=SUPPRESS)

    def execute(self, *args: Any, **options: Any) -> str | None:
        if options["socket_fd"] is None:
            return super().execute(*args, **options)
        # No startup checks: the parent has made them, and a web process must be able to restart during an outage.
        # SIGKILL, so that an orphan frees the port at once.
        exit_with_parent(options["parent"], signal.SIGKILL)
        with until_interrupted():
            web_server.run_web_server(socket.socket(fileno=options["socket_fd"]), options["host"])
        return None

    @web_server_running()
    def handle(self, *, host: str, port: int, **options: Any) -> None:
        listener = web_server.listen(host, port)
        prepare_broker()
        warn_of_another_storage()
        message = web_server.startup_message(host, listener.getsockname()[1])
        connection.close()
        command = ["web", f"--host={host}", f"--socket-fd={listener.fileno()}"]
        processes = {f"web process {number + 1}": command for number in range(settings.WEB_PROCESSES)}
        with until_interrupted(), supervised(processes, pass_fds=[listener.fileno()]):
            self.stdout.write(message)
            self.stdout.flush()
            threading.Event().wait()
