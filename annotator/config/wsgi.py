import ctypes
import os
import platform

from django.core.wsgi import get_wsgi_application

M_ARENA_MAX = -8

if platform.libc_ver()[0] == "glibc":
    # By default each thread keeps a heap of its own, as large as the largest page that it has served.
    ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annotator.config.settings")
application = get_wsgi_application()
