import signal
import socket
from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.core.management import call_command
from waitress import create_server

from annotator.config.celery import QUEUES, prepare_broker
from annotator.config.launcher import workers
from annotator.config.wsgi import application
from annotator.exchange.demo import demo_project
from annotator.exchange.limits import MAX_UPLOAD_BYTES
from annotator.projects.accounts import setup_path
from annotator.projects.commands import BaseCommand
from ml.errors import InputError

EVERY_INTERFACE = ("0.0.0.0", "::")


class Command(BaseCommand):
    help = "Migrate, then run the web server and the Celery workers until Ctrl-C."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--demo", action="store_true", help="create the demo project if there is none")
        parser.add_argument("--no-worker", action="store_true", help="the workers run elsewhere")

    def handle(self, *, host: str, port: int, demo: bool, no_worker: bool, **options: Any) -> None:
        try:
            listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except (OSError, OverflowError) as error:
            raise InputError(f"Cannot listen on {host}:{port}: {error}. Choose another --port or --host.") from None
        call_command("migrate", verbosity=0)
        prepare_broker()
        if demo:
            demo_project()
        name = socket.gethostname() if host in EVERY_INTERFACE else f"[{host}]" if ":" in host else host
        # Whoever opens every interface means colleagues to use whatever name reaches this machine.
        settings.ALLOWED_HOSTS.append("*" if host in EVERY_INTERFACE and not settings.PUBLIC_URL else name)
        server = create_server(application, sockets=[listener], threads=8, max_request_body_size=2 * MAX_UPLOAD_BYTES)
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.default_int_handler)
        with suppress(KeyboardInterrupt), workers([] if no_worker else QUEUES):
            address = settings.PUBLIC_URL or f"http://{name}:{listener.getsockname()[1]}"
            self.stdout.write(f"Axonote is running. Ctrl-C stops it. Open\n\n    {address}{setup_path() or '/'}\n\n")
            self.stdout.flush()
            server.run()
