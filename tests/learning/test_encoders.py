import shutil

import pytest
from huggingface_hub import constants

from ml.nn.encoders import DEFAULT_ENCODER, FALLBACK_ENCODER


@pytest.fixture
def hub(monkeypatch, tmp_path, electra):
    """The hub's client, offline and with an empty cache. Calling this puts an encoder in the cache."""
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))

    def offer(name):
        folder, commit = tmp_path / "hub" / f"models--{name.replace('/', '--')}", "0" * 40
        shutil.copytree(electra, folder / "snapshots" / commit)
        (folder / "refs").mkdir()
        (folder / "refs" / "main").write_text(commit)

    return offer


def play(lab, encoder):
    lab.configure(encoder=encoder, batch_size=5)
    lab.fill(10)
    lab.lead.label(5)
    lab.work()
    return lab.lead.get("model/").text


def test_the_default_is_bio_electra(lab, hub):
    hub(DEFAULT_ENCODER)
    hub(FALLBACK_ENCODER)
    play(lab, "")
    assert list(lab.project.versions.values_list("encoder", "encoder_note")) == [(DEFAULT_ENCODER, "")]


def test_the_default_falls_back_and_the_log_the_page_and_every_version_say_why(lab, hub, caplog):
    hub(FALLBACK_ENCODER)
    page = play(lab, "")
    lab.lead.post("model/train/")
    lab.work()
    second, first = lab.lead.api("GET", "models/").json()["results"]
    assert first["encoder"] == second["encoder"] == FALLBACK_ENCODER
    for place in (caplog.text, page, first["encoder_note"], second["encoder_note"]):
        assert f"{DEFAULT_ENCODER} could not be loaded" in place
        assert f"{FALLBACK_ENCODER} was used instead" in place


def test_with_no_encoder_to_be_had_labelling_goes_on_and_the_page_says_why(lab, hub):
    page = play(lab, "")
    assert f"{DEFAULT_ENCODER} could not be loaded" in page
    assert f"{FALLBACK_ENCODER} could not be loaded" in page
    assert not lab.project.versions.exists()

    hub(DEFAULT_ENCODER)
    assert len(lab.lead.label(5)) == 5
    lab.work()
    assert lab.project.versions.get().sentences == 10
    assert "could not be loaded" not in lab.lead.get("model/").text


@pytest.mark.parametrize("name", [DEFAULT_ENCODER, "./absent"])
def test_a_named_encoder_is_never_swapped(lab, hub, name):
    hub(FALLBACK_ENCODER)
    assert f"{name} could not be loaded" in play(lab, name)
    assert not lab.project.versions.exists()


def test_naming_another_encoder_starts_afresh_from_it(trained, hub):
    hub(DEFAULT_ENCODER)
    trained.configure(encoder=DEFAULT_ENCODER)
    trained.lead.post("model/train/")
    trained.work()
    version = trained.project.versions.get(active=True)
    assert (version.encoder, version.continued_from) == (DEFAULT_ENCODER, None)
