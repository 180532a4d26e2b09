from argparse import ArgumentParser
from typing import Any

from django.core.management import call_command

from annotator.config import web_server
from annotator.config.celery import QUEUES, prepare_broker
from annotator.config.launcher import supervised, until_interrupted
from annotator.config.startup_checks import ServiceCommand, web_server_running
from annotator.exchange.imports.demo import demo_project
from models_app.operations.backup.sqlite_copies import copy_before_migrating


class Command(ServiceCommand):
    help = "Migrate, then run the web server and the Celery workers until Ctrl-C."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        web_server.add_address_options(parser)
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
            demo_project()
        workers = {f"{queue} worker": ["worker", "--queue", queue] for queue in ([] if no_worker else QUEUES)}
        with until_interrupted(), supervised(workers):
            self.stdout.write(web_server.startup_message(host, listener.getsockname()[1]))
            self.stdout.flush()
            web_server.run_web_server(listener, host)
