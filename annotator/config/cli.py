"""The `axonote` program. It makes Django's own errors and commands fail with one line, as our commands do."""

import gc
import os
import sys
from difflib import get_close_matches
from typing import NoReturn

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import BaseCommand, CommandError, CommandParser, ManagementUtility, get_commands
from django.db import Error as DatabaseError

from annotator import __version__


class Utility(ManagementUtility):
    def fetch_command(self, subcommand: str) -> BaseCommand:
        if subcommand not in get_commands():
            guess = "".join(f" Did you mean {name}?" for name in get_close_matches(subcommand, get_commands(), 1))
            raise CommandError(f"There is no command {subcommand!r}.{guess} `axonote help` lists them.")
        command = super().fetch_command(subcommand)
        # What has been loaded lasts as long as the process, so no collection need look at it, even the one at exit.
        gc.freeze()
        gc.enable()
        return command


def main() -> None:
    # Django would answer with its own version, for the program and for each command.
    if sys.argv[1:2] == ["version"] or "--version" in sys.argv[1:]:
        print("axonote", __version__)
        return
    # Not setdefault: a variable left over from another Django project must not redirect this one.
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.config.settings"
    # By default torch's threads spin while they wait for each other, which is several times slower on a busy machine.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    # Django offers no way to give every command another parser.
    CommandParser.error = _raise_usage_error  # type: ignore[method-assign, assignment]
    # Until the command is loaded. Loading makes many objects, and no garbage.
    gc.disable()
    try:
        # Read first, or Django would hide a bad setting behind "Unknown command".
        settings.INSTALLED_APPS  # noqa: B018
        Utility(["axonote", *sys.argv[1:]]).execute()
    except (CommandError, ImproperlyConfigured) as error:
        _fail(str(error), getattr(error, "returncode", 1))
    except DatabaseError as error:
        if "--traceback" in sys.argv:
            raise
        named = " in DATABASE_URL" if os.environ.get("DATABASE_URL") else ""
        _fail(f"The database{named} cannot be used: {error}")
    except KeyboardInterrupt:
        _fail("Stopped.", 130)


def _raise_usage_error(parser: CommandParser, message: str) -> NoReturn:
    raise CommandError(f"{message[:1].upper()}{message[1:]}. See `{parser.prog} --help`.", returncode=2)


def _fail(message: str, status: int = 1) -> NoReturn:
    print("CommandError:", *message.split(), file=sys.stderr)
    sys.exit(status)
