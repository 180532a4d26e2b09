import os
import sys

from django.core.management import execute_from_command_line


def main() -> None:
    # Not setdefault: a variable left over from another Django project must not redirect this one.
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.config.settings"
    execute_from_command_line(["axonote", *sys.argv[1:]])
