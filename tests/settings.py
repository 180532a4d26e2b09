"""The real settings, in a home that is thrown away."""

import atexit
import os
import shutil
import tempfile

os.environ["AXONOTE_HOME"] = _home = tempfile.mkdtemp(prefix="axonote-test-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
# Tests would prune a real storage, be redirected to a real site, and send text to a real language model.
for _name in ("AXONOTE_STORAGE", "AXONOTE_URL", "AXONOTE_PROXIES", "AXONOTE_LLM_URL"):
    os.environ.pop(_name, None)
# The models in tests are tiny, and threads that wait for each other make them far slower on a busy machine.
os.environ.setdefault("OMP_NUM_THREADS", "1")

from annotator.config.settings import *  # noqa: E402, F403
from annotator.config.settings import DATABASES  # noqa: E402

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, as users have, so that threads and locks behave as they do for them.
    DATABASES["default"]["TEST"] = {"NAME": f"{_home}/test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
