import json
import zipfile
from pathlib import Path

import msgspec
from django.apps import apps
from django.core.files.storage import default_storage

from annotator.curation.models import Suggestion
from models_app.operations.backup import archive, database, restore

# The demo project as version 0.1.0 left it, with a model over a tiny encoder of random weights. Its labels are
# model-labelled. Never make it again: every later version has to restore these very bytes.
DEMO = Path(__file__).with_name("demo-0.1.0.zip")
# Made-up projects with one of everything, as the last release of version 0.1.0 stored them. Its models are tiny, and
# some of their weights are zeros, to keep the file small. Never make this again either.
LAB = Path(__file__).with_name("lab-0.1.0.zip")


def quiet(*arguments):
    pass


def all_rows():
    """Through the ORM, which a backup's own code bypasses."""
    models = [each for each in apps.get_models(include_auto_created=True) if each.__name__ not in ("Session", "Worker")]
    return {each._meta.db_table: _rows_by_column(each) for each in models}


def _rows_by_column(model):
    columns = [field.column for field in model._meta.concrete_fields]
    return [dict(zip(columns, row, strict=True)) for row in model._base_manager.order_by("pk").values_list()]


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
    with zipfile.ZipFile(path) as zipped:
        return {name: zipped.read(name) for name in zipped.namelist()}


def manifest_of(path):
    return json.loads(entries_of(path)["axonote-backup.json"])


def restore_unmigrated(path):
    """The database and the files as the backup's own version had them."""
    with (
        archive.open_verified(path, quiet) as (zipped, manifest),
        restore.restored_files(zipped, manifest, quiet),
        database.rebuilt_tables(manifest.migrations),
    ):
        restore.load_tables(zipped, manifest, database.models_at(manifest.migrations), quiet)


def check_every_row(path):
    """A migration that moves or reshapes a column has to say here where its values went."""
    entries, rows = entries_of(path), all_rows()
    _check_suggestions(path)
    for name, table in manifest_of(path)["tables"].items():
        # Django adds to these for each new model.
        if name in ("auth_permission", "django_content_type") or not table["rows"]:
            continue
        if name == "knowledge_prediction":
            continue
        for line, row in zip(entries[f"tables/{name}.jsonl"].splitlines(), rows[name], strict=True):
            for column, kept in zip(table["columns"], json.loads(line), strict=True):
                if column == "suggestion_json":
                    continue
                found = msgspec.to_builtins(row[column])
                # A JSON column is kept as its text.
                assert found == kept or (isinstance(kept, str) and found == json.loads(kept)), (name, column)


def released_rows(path, table):
    columns = manifest_of(path)["tables"][table]["columns"]
    lines = entries_of(path)[f"tables/{table}.jsonl"].splitlines()
    return [dict(zip(columns, json.loads(line), strict=True)) for line in lines]


def _check_suggestions(path):
    """Ranks' suggestions and the pool's predictions both became suggestions. A sentence with both keeps its rank's."""
    if "knowledge_prediction" not in manifest_of(path)["tables"]:
        return
    predictions, ranks = (released_rows(path, table) for table in ("knowledge_prediction", "curation_rank"))
    then = {row["sentence_id"]: json.loads(row["markup_json"])["relations"] for row in predictions}
    then |= {row["sentence_id"]: found for row in ranks if (found := json.loads(row["suggestion_json"]))}
    assert then
    for name in ("model", "combined"):
        rows = Suggestion.objects.current().filter(source__name=name).values_list("sentence", "markup_json")
        now = {pk: found for pk, stored in rows if (found := json.loads(stored)["relations"])}
        assert now == then
