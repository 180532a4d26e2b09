import json
import subprocess
import sys

import pytest

from benchmarks.support.tiny_encoders import build_tiny_electra
from ml.nn import encoders
from ml.nn.encoders import EncoderUnavailable, load_encoder


@pytest.fixture
def electra(tmp_path):
    return build_tiny_electra(tmp_path / "electra")


def test_a_checkpoint_with_bio_electras_three_files_loads(electra):
    assert {path.name for path in electra.iterdir()} == {"config.json", "pytorch_model.bin", "vocab.txt"}
    encoder = load_encoder(str(electra))
    assert (encoder.name, encoder.note) == (str(electra), "")
    assert "[UNK]" not in encoder.tokenizer.encode("Quartz, 12 glyphs (vexed)!").tokens


def test_the_fallback_says_why_it_was_used(electra, tmp_path, monkeypatch):
    monkeypatch.setattr(encoders, "DEFAULT_ENCODER", str(tmp_path / "absent"))
    monkeypatch.setattr(encoders, "FALLBACK_ENCODER", str(electra))
    encoder = load_encoder(None)
    assert encoder.name == str(electra)
    assert "absent could not be loaded" in encoder.note


def test_a_named_encoder_is_never_swapped(electra, tmp_path, monkeypatch):
    monkeypatch.setattr(encoders, "DEFAULT_ENCODER", str(tmp_path / "absent"))
    monkeypatch.setattr(encoders, "FALLBACK_ENCODER", str(electra))
    with pytest.raises(EncoderUnavailable, match="no folder"):
        load_encoder(encoders.DEFAULT_ENCODER)


def test_with_no_encoder_at_all_one_line_names_both(tmp_path, monkeypatch):
    monkeypatch.setattr(encoders, "DEFAULT_ENCODER", str(tmp_path / "first"))
    monkeypatch.setattr(encoders, "FALLBACK_ENCODER", str(tmp_path / "second"))
    with pytest.raises(EncoderUnavailable, match=r"^[^\n]*first[^\n]*second[^\n]*$"):
        load_encoder(None)


@pytest.mark.parametrize("name", ["vocab.txt", "pytorch_model.bin", "config.json"])
@pytest.mark.parametrize("damage", ["missing", "junk"])
def test_a_damaged_checkpoint_is_refused_in_one_line(electra, name, damage):
    if damage == "missing":
        (electra / name).unlink()
    else:
        (electra / name).write_bytes(b"\xff junk")
    with pytest.raises(EncoderUnavailable, match=r"^The encoder [^\n]+\.$"):
        load_encoder(str(electra))


def test_weights_of_another_architecture_are_not_silently_replaced_by_random_ones(electra):
    config = json.loads((electra / "config.json").read_text())
    (electra / "config.json").write_text(json.dumps({**config, "model_type": "bert"}))
    with pytest.raises(EncoderUnavailable, match="weights do not match"):
        load_encoder(str(electra))


def test_code_in_a_checkpoint_is_never_run(electra):
    (electra / "custom.py").write_text(f"open({str(electra / 'ran')!r}, 'w')")
    auto_map = {"AutoConfig": "custom.Config", "AutoModel": "custom.Model"}
    (electra / "config.json").write_text(json.dumps({"model_type": "custom", "auto_map": auto_map}))
    with pytest.raises(EncoderUnavailable, match="never run"):
        load_encoder(str(electra))
    assert not (electra / "ran").exists()


def test_what_the_web_process_imports_is_light():
    modules = "ml.nn.encoders, ml.nn.settings, ml.relations.metrics, ml.sampling.strategy_names"
    code = f"import sys, {modules}; print(sorted({{'torch', 'transformers', 'modAL', 'sklearn'}} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
