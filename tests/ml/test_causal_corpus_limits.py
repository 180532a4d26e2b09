import gzip

import pytest

from ml.causal.corpora.catalogue import CATALOGUE
from ml.causal.corpora.loader import read_corpora
from ml.errors import InputError


def test_a_corpus_file_that_unpacks_to_gigabytes_is_refused(tmp_path):
    (tmp_path / "ade_v2").mkdir()
    (tmp_path / "ade_v2" / "DRUG-AE.rel.gz").write_bytes(gzip.compress(b"a" * (1 << 20)) * 5000)
    with pytest.raises(InputError, match="over 32 MB"):
        read_corpora(tmp_path)


def test_scite_is_listed_as_non_commercial():
    assert CATALOGUE["scite"].licence.startswith("CC BY-NC 4.0")
