import pytest

from tests.browser.conftest import context, visit
from tests.learning.conftest import electra
from tests.security.world import World

__all__ = ["context", "electra", "visit"]


@pytest.fixture
def world(transactional_db, electra, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    return World(electra)
