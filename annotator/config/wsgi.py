import ctypes
import os
import platform
import sys
from typing import Any

from django.core.wsgi import get_wsgi_application
from django.db.backends.signals import connection_created
from django.dispatch import receiver

M_MMAP_THRESHOLD, M_ARENA_MAX = -3, -8

if platform.libc_ver()[0] == "glibc":
    # By default each thread keeps a heap of its own, as large as the largest page that it has served.
    ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)
    # By default this rises with each large block that is freed, and later ones are then never given back.
    ctypes.CDLL(None).mallopt(M_MMAP_THRESHOLD, 128 << 10)

# Django REST framework imports this if it can, for fields that no model here has. On SQLite that loads 9 MB of psycopg.
sys.modules.setdefault("django.contrib.postgres", None)  # type: ignore[arg-type]


@receiver(connection_created)
def _shrink_cache(connection: Any, **kwargs: object) -> None:
    """SQLite keeps 2 MB of pages for each thread, and forgets them whenever another one writes."""
    if connection.vendor == "sqlite":
        connection.connection.execute("PRAGMA cache_size = -512")


os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annotator.config.settings")
application = get_wsgi_application()
