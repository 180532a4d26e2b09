import pytest

from benchmarks.support.tiny_encoders import build_tiny_electra
from tests.lab import Lab


@pytest.fixture(scope="session")
def electra(tmp_path_factory):
    return build_tiny_electra(tmp_path_factory.mktemp("electra"))


@pytest.fixture
def lab(transactional_db, electra, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    return Lab(encoder=str(electra))


@pytest.fixture
def trained(lab):
    """A lab with version 1, and 55 sentences still in the pool."""
    lab.fill(80)
    lab.lead.label(25)
    lab.work()
    return lab
