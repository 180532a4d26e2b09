"""Each encoder is read as its own files say, and a stored model as it was trained."""

import json

import pytest

from benchmarks.support.tiny_encoders import VOCABULARY, build_tiny, build_tiny_electra
from ml.nn import encoders
from ml.nn.encoders import EncoderUnavailable, load_encoder

CASED = [*VOCABULARY, "##ö"]
UNCASED = [entry for entry in CASED if entry == entry.lower() or entry.startswith("[")]


def amend(folder, name, without=(), **settings):
    path = folder / name
    stated = json.loads(path.read_text()) if path.exists() else {}
    path.write_text(json.dumps({key: value for key, value in (stated | settings).items() if key not in without}))


def as_read(tokenizer):
    return "".join(tokenizer.encode("Sjögren").tokens[1:-1]).replace("##", "")


@pytest.mark.parametrize(
    ("vocabulary", "config", "tokenizer_config", "expected"),
    [
        (CASED, {"do_lower_case": "false"}, None, "Sjögren"),
        (CASED, {"do_lower_case": False}, {"model_max_length": 512}, "Sjögren"),
        (CASED, {"do_lower_case": "True"}, None, "sjogren"),
        (CASED, {}, None, "Sjögren"),
        (UNCASED, {}, None, "sjogren"),
        (CASED, {}, {"do_lower_case": "false"}, "Sjögren"),
        (CASED, {"do_lower_case": "false"}, {"do_lower_case": True}, "sjogren"),
        (CASED, {}, {"strip_accents": True}, "Sjogren"),
        (UNCASED, {}, {"do_lower_case": True, "strip_accents": False}, "sjögren"),
    ],
)
def test_case_and_accents_follow_the_encoder(tmp_path, vocabulary, config, tokenizer_config, expected):
    folder = build_tiny_electra(tmp_path, vocabulary)
    amend(folder, "config.json", **config)
    if tokenizer_config:
        amend(folder, "tokenizer_config.json", **tokenizer_config)
    assert as_read(load_encoder(str(folder)).tokenizer) == expected


@pytest.mark.parametrize(("lowercase", "expected"), [(False, "The"), (True, "the")])
def test_a_tokenizer_json_alone_is_followed(tmp_path, lowercase, expected):
    folder = build_tiny("bert", tmp_path)
    (folder / "tokenizer_config.json").unlink()
    normalizer = json.loads((folder / "tokenizer.json").read_text())["normalizer"]
    amend(folder, "tokenizer.json", normalizer=normalizer | {"lowercase": lowercase})
    assert load_encoder(str(folder)).tokenizer.encode("The").tokens[1] == expected


def test_a_setting_that_is_neither_true_nor_false_is_named(tmp_path):
    amend(build_tiny_electra(tmp_path), "config.json", do_lower_case="maybe")
    with pytest.raises(EncoderUnavailable, match='do_lower_case is "maybe"'):
        load_encoder(str(tmp_path))


@pytest.mark.parametrize(
    ("kind", "without"), [("bert", ["architectures"]), ("bert", []), ("roberta", []), ("distilbert", [])]
)
def test_an_older_checkpoint_with_no_model_type_loads(tmp_path, kind, without):
    amend(build_tiny(kind, tmp_path), "config.json", without=["model_type", *without])
    assert load_encoder(str(tmp_path)).transformer.config.model_type == kind


def test_a_model_type_that_cannot_be_told_is_asked_for(tmp_path):
    amend(build_tiny_electra(tmp_path), "config.json", without=["model_type", "architectures"])
    with pytest.raises(EncoderUnavailable, match='needs a "model_type"'):
        load_encoder(str(tmp_path))


def test_a_sentencepiece_vocabulary_says_what_it_needs(tmp_path, monkeypatch):
    monkeypatch.setattr(encoders, "find_spec", lambda name: None)
    (build_tiny_electra(tmp_path) / "vocab.txt").rename(tmp_path / "spm.model")
    with pytest.raises(EncoderUnavailable, match=r"spm\.model, so run `pip install sentencepiece`"):
        load_encoder(str(tmp_path))
