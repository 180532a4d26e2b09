import signal
from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.core.management import call_command
from waitress import create_server

from annotator.config import web_server
from annotator.config.celery import QUEUES, prepare_broker
from annotator.config.launcher import workers
from annotator.config.startup_checks import ServiceCommand, web_server_running
from annotator.config.wsgi import application
from models_app.operations.backup.sqlite_copies import copy_before_migrating


class Command(ServiceCommand):
    help = "Migrate, then run the web server and the Celery workers until Ctrl-C."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        web_server.add_address(parser)
        parser.add_argument("--demo", action="store_true", help="create the demo project if there is none")
        parser.add_argument("--no-worker", action="store_true", help="the workers run elsewhere")

    @web_server_running()
    def handle(self, *, host: str, port: int, demo: bool, no_worker: bool, **options: Any) -> None:
        listener = web_server.listen(host, port)
        if copy := copy_before_migrating():
            self.note(f"Before migrating, the database was copied to {copy}.")
        call_command("migrate", verbosity=0)
        prepare_broker()
        if demo:
            # It needs the readers of every format.
            from annotator.exchange.imports.demo import demo_project

            demo_project()
        settings.ALLOWED_HOSTS.append(web_server.allowed_host(host))
        server = create_server(
            application,
            sockets=[listener],
            threads=web_server.THREADS,
            max_request_body_size=web_server.MAX_BODY_BYTES,
            # proxies.py decides whose headers count.
            clear_untrusted_proxy_headers=False,
        )
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.default_int_handler)
        with suppress(KeyboardInterrupt), workers([] if no_worker else QUEUES):
            self.stdout.write(web_server.greeting(host, listener.getsockname()[1]))
            self.stdout.flush()
            server.run()
