"""Real corpora, read in place."""

import pytest

from benchmarks.support.data import SHARED, SPARC

needs_corpora = pytest.mark.skipif(not SPARC.is_dir(), reason=f"no corpora in {SHARED}: set AXONOTE_SHARED")
