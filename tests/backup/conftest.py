import pytest


@pytest.fixture(autouse=True)
def _own_folders(transactional_db, settings, tmp_path):
    settings.HOME = tmp_path
    settings.MEDIA_ROOT = tmp_path / "files"
