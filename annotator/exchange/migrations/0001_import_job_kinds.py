from typing import Any

from django.db import migrations

# These jobs all had the kind "import", and were told apart by having this argument.
KINDS = {"undo": "import.undo", "preview": "import.preview", "search": "import.pubmed"}


def split_kinds(apps: Any, editor: Any) -> None:
    jobs = apps.get_model("jobs", "Job").objects.using(editor.connection.alias)
    for argument, kind in KINDS.items():
        jobs.filter(kind="import", arguments__has_key=argument).update(kind=kind)


def join_kinds(apps: Any, editor: Any) -> None:
    jobs = apps.get_model("jobs", "Job").objects.using(editor.connection.alias)
    jobs.filter(kind__in=KINDS.values()).update(kind="import")


class Migration(migrations.Migration):
    dependencies = [("jobs", "0002_shards")]
    operations = [migrations.RunPython(split_kinds, join_kinds)]
