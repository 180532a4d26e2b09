"""The job that looks for wrong labels."""

from functools import partial

from annotator.corpus.models import Sentence, Split, State
from annotator.jobs.context import JobContext
from ml.sampling.label_errors import suspect_labels
from ml.sampling.learners import word_learners
from models_app.learning.datasets import relation_dataset
from models_app.learning.review.models import Doubt
from models_app.learning.review.queue import pair_key, reviewed_labels
from models_app.learning.sources import outside_sources

# Below this strength, the model agrees with the label more than it disagrees.
MIN_STRENGTH = 0.5
MAX_DOUBTS = 2000


def run_label_search(context: JobContext) -> int:
    project = context.project
    context.progress("Gathering the labels")
    examples = relation_dataset(project, Split.TRAINING).examples + relation_dataset(project, Split.VALIDATION).examples
    learners = word_learners(project.schema)
    progress = partial(context.progress, "Predicting each label from the others")
    found = suspect_labels(examples, project.schema, learners, progress, outside_sources(project))
    done = reviewed_labels(project)
    entities = {each.id: project.schema.entities_by_id(each.markup.mentions) for each in examples}
    rows = [
        Doubt(sentence_id=example.id, pair=pair, label=relation.label, strength=strength)
        for example, relation, strength in found
        if strength > MIN_STRENGTH
        and (example.id, pair := pair_key(entities[example.id], relation), relation.label) not in done
    ][:MAX_DOUBTS]
    with context.writing():
        # An import may have been undone meanwhile.
        gold = Sentence.objects.filter(pk__in={row.sentence_id for row in rows}, state=State.GOLD)
        existing = set(gold.values_list("pk", flat=True))
        Doubt.objects.filter(sentence__project=project).delete()
        return len(Doubt.objects.bulk_create(row for row in rows if row.sentence_id in existing))
