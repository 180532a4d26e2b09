import pytest

from benchmarks.support.tiny_encoders import build_tiny_electra


@pytest.fixture(scope="session")
def electra(tmp_path_factory):
    return build_tiny_electra(tmp_path_factory.mktemp("electra"))
