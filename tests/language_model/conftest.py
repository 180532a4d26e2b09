import pytest

from benchmarks.support.language_model_stand_in import StandIn
from models_app.prediction.language_model import asking


@pytest.fixture
def server(settings, monkeypatch):
    monkeypatch.setattr(asking, "FIRST_WAIT_SECONDS", 0.001)
    with StandIn() as stand_in:
        settings.LANGUAGE_MODEL = stand_in.endpoint
        yield stand_in
