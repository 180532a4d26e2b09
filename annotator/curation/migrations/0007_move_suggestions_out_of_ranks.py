import json
from typing import Any

from django.db import migrations

from annotator.core.chunks import chunks


def move(apps: Any, schema_editor: Any) -> None:
    """The ranking in use holds what curators are shown. Until now the project's model was the only source."""
    Queue, Source, Suggestion = (apps.get_model("curation", name) for name in ("Queue", "Source", "Suggestion"))
    database = schema_editor.connection.alias
    for queue in Queue.objects.using(database).exclude(ranking=None):
        ranks = queue.ranking.ranks.exclude(suggestion_json="[]").order_by("position")
        rows = ranks.values_list("sentence", "sentence__start_json", "suggestion_json")
        for name in ("model", "combined") if rows else ():
            source = Source.objects.using(database).create(project_id=queue.project_id, name=name, kind=name)
            shared = {"source": source, "model_version": queue.ranking.model_version}
            for chunk in chunks(rows):
                made = [Suggestion(sentence_id=pk, **shared, **_fields(start, stored)) for pk, start, stored in chunk]
                Suggestion.objects.using(database).bulk_create(made, ignore_conflicts=True)


def _fields(start_json: str, suggestion_json: str) -> dict[str, Any]:
    starting = json.loads(start_json).get("mentions", [])
    ids = {each["id"] for each in starting}
    relations = [each for each in json.loads(suggestion_json) if {each["head"], each["tail"]} <= ids]
    # The model labelled every pair that it saw, so a mention in no pair was added after it read the sentence.
    seen = {each[end] for each in relations for end in ("head", "tail")}
    markup = {"mentions": [each for each in starting if each["id"] in seen], "relations": relations}
    return {
        "markup_json": json.dumps(markup, separators=(",", ":"), ensure_ascii=False),
        "related": any(each["label"] != "no-relation" for each in relations),
    }


class Migration(migrations.Migration):
    dependencies = [("curation", "0006_suggestions")]

    operations = [
        migrations.RunPython(move, migrations.RunPython.noop),
        migrations.RemoveField("rank", "suggestion_json"),
    ]
