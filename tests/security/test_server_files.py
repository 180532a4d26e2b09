"""Only an administrator names a path or an encoder, and nothing that comes with a model is run."""

import io
import json
import pickle
import shutil
import tarfile
import zipfile

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.jobs.models import Job
from annotator.projects.models import Project
from ml.errors import InputError
from ml.nn.encoders import BASE_ENCODER, load_encoder
from ml.nn.model_files import blank_encoder, reading_model_zip

WAYS = {
    "new": lambda lead, path: lead.client.post("/new/", {"name": "N", "template": "connectivity", "encoder": path}),
    "settings": lambda lead, path: lead.post("settings/", name="N", strategy="random", batch_size=9, encoder=path),
    "API, new": lambda lead, path: lead.client.post(
        "/api/projects/", {"slug": "n", "encoder": path}, "application/json"
    ),
    "API, settings": lambda lead, path: lead.api("PATCH", "", {"encoder": path}),
    "causal encoder": lambda lead, path: lead.post("causes/model/", encoder=path),
    "causal data": lambda lead, path: lead.post("causes/model/", data_folder=path),
    "API, causal encoder": lambda lead, path: lead.api("POST", "causes/model/", {"encoder": path}),
    "API, causal data": lambda lead, path: lead.api("POST", "causes/model/", {"data": path}),
}


def is_named(path):
    return Project.objects.filter(encoder=path).exists() or any(path in j.arguments.values() for j in Job.objects.all())


def test_only_an_administrator_names_a_folder_or_an_encoder(lab, tmp_path):
    for number, (name, way) in enumerate(WAYS.items()):
        (folder := tmp_path / str(number)).mkdir()
        for path in (str(folder), "someone/encoder"):
            way(lab.lead, path)
            assert not is_named(path), name
        User.objects.update(is_superuser=True)
        way(lab.lead, str(folder))
        assert is_named(str(folder)), name
        User.objects.update(is_superuser=False)
        Project.objects.exclude(slug="lab").update(slug=f"made-{number}")
        Project.objects.exclude(slug="lab").update(deleted=True)


def test_a_lead_keeps_the_administrators_encoder_or_takes_an_offered_one(lab):
    lab.configure(encoder="/models/ours")
    for name in ("/models/ours", BASE_ENCODER, ""):
        assert lab.lead.api("PATCH", "", {"encoder": name}).json()["encoder"] == name
    assert lab.lead.api("PATCH", "", {"encoder": "/models/ours"}).status_code == 400


def test_no_other_field_of_the_api_is_called_like_a_path(client):
    """A new one has to be put in WAYS."""
    document = client.get("/api/schema/").json()
    bodies = json.dumps([about.get("requestBody") for path in document["paths"].values() for about in path.values()])
    found = {
        (name, field)
        for name, shape in document["components"]["schemas"].items()
        for field in shape.get("properties", ())
        if f'/{name}"' in bodies and {"encoder", "path", "folder", "data", "url", "model"} & set(field.split("_"))
    }
    shapes = ("NewProject", "ProjectChange", "TrainingChoice")
    assert found == {*((name, "encoder") for name in shapes), ("TrainingChoice", "data")}


def test_an_upload_can_neither_read_nor_write_a_file_on_the_server(lab, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("Hidden vagus.")
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, kind in (("soft.txt", tarfile.SYMTYPE), ("hard.txt", tarfile.LNKTYPE)):
            link = tarfile.TarInfo(name)
            link.type, link.linkname = kind, str(secret)
            archive.addfile(link)
        for name, data in (
            (f"{tmp_path}/secret.ann", b"T1\tstructure 7 12\tvagus\n"),
            (f"{tmp_path}/new.txt", b"Own."),
        ):
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    files = {"files": SimpleUploadedFile("all.tar", packed.getvalue()), "keep_all": True}
    lab.lead.client.post("/api/projects/lab/imports/", files)
    lab.work()
    assert [each.text for each in lab.sentences] == ["Own."]
    assert list(tmp_path.iterdir()) == [secret]


def test_a_models_zip_file_unpacks_nowhere_but_in_its_own_folder(tmp_path):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(f"{'../' * 9}{tmp_path}/out", "")
    with reading_model_zip(packed) as folder:
        assert [each.name for each in folder.rglob("out")] == ["out"]
    assert list(tmp_path.iterdir()) == []


@pytest.fixture
def checkpoint(electra, tmp_path):
    """It is an encoder, and a saved network's folder too. Its custom.py would make a file called ran."""
    folder = shutil.copytree(electra, tmp_path / "checkpoint")
    load_encoder(str(electra)).tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "custom.py").write_text(f"open({str(folder / 'ran')!r}, 'w')")
    yield folder
    assert not (folder / "ran").exists()


def configure(folder, **fields):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


AUTO_MAP = {"AutoConfig": "custom.Config", "AutoModel": "custom.Model", "AutoTokenizer": ["custom.T", "custom.T"]}


def test_a_known_architecture_loads_without_the_code_that_comes_with_it(checkpoint):
    configure(checkpoint, auto_map=AUTO_MAP)
    (checkpoint / "tokenizer_config.json").write_text(json.dumps({"auto_map": AUTO_MAP}))
    for encoder in (load_encoder(str(checkpoint)), blank_encoder(checkpoint)):
        assert type(encoder.transformer).__module__.startswith("transformers.models.electra")


def test_a_saved_model_that_needs_code_of_its_own_is_refused(checkpoint):
    configure(checkpoint, auto_map=AUTO_MAP, model_type="custom")
    with pytest.raises(ValueError, match="trust_remote_code"):
        blank_encoder(checkpoint)


def test_a_pickle_among_the_weights_is_refused(checkpoint):
    class Payload:
        def __reduce__(self):
            return open, (str(checkpoint / "ran"), "w")

    (checkpoint / "pytorch_model.bin").write_bytes(pickle.dumps(Payload(), protocol=2))
    with pytest.raises(InputError, match="could not be loaded"):
        load_encoder(str(checkpoint))


@pytest.mark.parametrize("name", ["kernels-community/flash-attn2", "flash_attention_2"])
def test_a_configuration_cannot_call_for_a_kernel_from_the_hub(checkpoint, monkeypatch, name):
    fetched = []
    monkeypatch.setattr("transformers.integrations.hub_kernels.get_kernel", lambda name, **_: fetched.append(name))
    configure(checkpoint, attn_implementation=name)
    for encoder in (load_encoder(str(checkpoint)), blank_encoder(checkpoint)):
        assert (encoder.transformer.config._attn_implementation, fetched) == ("sdpa", [])


def test_a_quantised_encoder_is_refused(checkpoint):
    configure(checkpoint, quantization_config={"quant_method": "eetq"})
    with pytest.raises(InputError, match="never run"):
        load_encoder(str(checkpoint))
