"""Trying something, seeing what it changed, and taking that back."""

import os
import re
import shutil
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.db import connection, transaction

_WRITE = re.compile(r'\s*(INSERT|UPDATE|DELETE)\b[^"]*"(\w+)"')


def _stored():
    return {Path(folder, name) for folder, _, names in os.walk(settings.MEDIA_ROOT) for name in names}


class Trials:
    def __init__(self):
        self.files, self.copy = _stored(), f"{settings.MEDIA_ROOT}-copy"
        shutil.copytree(settings.MEDIA_ROOT, self.copy)

    @contextmanager
    def one(self):
        """Gives a set, which by the end has the tables and the files that were changed."""
        changed = set()

        def watch(execute, sql, parameters, many, context):
            result = execute(sql, parameters, many, context)
            if (write := _WRITE.match(sql)) and (write[1] == "INSERT" or context["cursor"].rowcount):
                changed.add(write[2])
            return result

        with transaction.atomic(), connection.execute_wrapper(watch):
            yield changed
            transaction.set_rollback(True)
        if files := _stored() ^ self.files:
            changed.update(map(str, files))
            shutil.rmtree(settings.MEDIA_ROOT)
            shutil.copytree(self.copy, settings.MEDIA_ROOT)
