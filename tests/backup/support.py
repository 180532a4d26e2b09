import json
import zipfile
from pathlib import Path

from django.apps import apps
from django.core.files.storage import default_storage

# The demo project as version 0.1.0 left it, with a model over a tiny encoder of random weights. Its labels are
# model-labelled. Never make it again: every later version has to restore these very bytes.
DEMO = Path(__file__).with_name("demo-0.1.0.zip")


def quiet(*arguments):
    pass


def all_rows():
    """Through the ORM, which a backup's own code bypasses."""
    models = [each for each in apps.get_models(include_auto_created=True) if each.__name__ not in ("Session", "Worker")]
    return {each._meta.db_table: list(each._base_manager.order_by("pk").values()) for each in models}


def all_files(folder=""):
    try:
        folders, names = default_storage.listdir(folder)
    except FileNotFoundError:
        return {}
    files = {}
    for name in names:
        with default_storage.open(folder + name) as file:
            files[folder + name] = file.read()
    for name in folders:
        files |= all_files(f"{folder}{name}/")
    return files


def entries_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def manifest_of(path):
    return json.loads(entries_of(path)["axonote-backup.json"])
