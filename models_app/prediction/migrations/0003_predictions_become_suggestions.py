import json
from typing import Any

from django.db import migrations

from annotator.core.chunks import chunks


def move(apps: Any, schema_editor: Any) -> None:
    """A sentence that is also in the ranking keeps the ranking's suggestions, which are from the version in use."""
    Source, Suggestion = (apps.get_model("curation", name) for name in ("Source", "Suggestion"))
    database = schema_editor.connection.alias
    runs = apps.get_model("knowledge", "PredictionRun").objects.using(database)
    sentences = apps.get_model("corpus", "Sentence").objects.using(database)
    # What an unfinished run had found was never shown, so the run starts again.
    runs.filter(published=False).update(reached=0, sentences=0)
    for run in {each.project_id: each for each in runs.filter(published=True).order_by("pk")}.values():
        # A run stored nothing for a sentence with no related pair. An empty markup records that it was read.
        pool = sentences.filter(project=run.project_id, state="open", split="training", pk__lte=run.reached)
        markups = dict.fromkeys(pool.values_list("pk", flat=True), '{"mentions":[],"relations":[]}')
        markups.update(run.predictions.values_list("sentence", "markup_json"))
        for name in ("model", "combined"):
            source, _ = Source.objects.using(database).get_or_create(project_id=run.project_id, name=name, kind=name)
            shared = {"source": source, "model_version": run.model_version}
            for chunk in chunks(markups.items()):
                made = [
                    Suggestion(sentence_id=pk, markup_json=text, related=bool(json.loads(text)["relations"]), **shared)
                    for pk, text in chunk
                ]
                Suggestion.objects.using(database).bulk_create(made, ignore_conflicts=True)


class Migration(migrations.Migration):
    dependencies = [("knowledge", "0002_rename_models"), ("curation", "0007_move_suggestions_out_of_ranks")]

    operations = [migrations.RunPython(move, migrations.RunPython.noop), migrations.DeleteModel("Prediction")]
