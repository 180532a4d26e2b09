import pytest

from benchmarks.support.language_model_stand_in import StandIn
from tests.browser.conftest import context, visit
from tests.learning.conftest import electra
from tests.security.world import World

__all__ = ["context", "electra", "visit"]


@pytest.fixture
def world(transactional_db, electra, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    with StandIn() as server:
        settings.LANGUAGE_MODEL = server.endpoint
        yield World(electra)
