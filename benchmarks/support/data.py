"""Where tests and benchmarks find the real corpora, which the project may not carry."""

import os
from pathlib import Path

SHARED = Path(os.environ.get("AXONOTE_SHARED") or Path(__file__).resolve().parents[3] / "shared")
SPARC = SHARED / "corpora" / "sparc"
