"""The job that looks for wrong labels."""

from functools import partial

from annotator.corpus.models import Sentence, Split, State
from annotator.jobs.run import Run
from ml.sampling.doubts import doubts
from ml.sampling.learners import word_learners
from models_app.learning.datasets import labelled
from models_app.learning.review.models import Doubt
from models_app.learning.review.queue import pair_of, reviewed

# Below this the model leans towards the label.
LEAST_STRENGTH = 0.5
MOST = 2000


def run_search(run: Run) -> int:
    project = run.project
    run.progress("Gathering the labels")
    examples = labelled(project, Split.TRAINING).examples + labelled(project, Split.VALIDATION).examples
    learners = word_learners(project.schema)
    found = doubts(examples, project.schema, learners, partial(run.progress, "Predicting each label from the others"))
    done = reviewed(project)
    rows = [
        Doubt(sentence_id=example.id, pair=pair, label=relation.label, strength=strength)
        for example, relation, strength in found
        if strength > LEAST_STRENGTH
        and (example.id, pair := pair_of(example.markup, relation), relation.label) not in done
    ][:MOST]
    with run.writing():
        # An import may have been undone meanwhile.
        gold = Sentence.objects.filter(pk__in={row.sentence_id for row in rows}, state=State.GOLD)
        there = set(gold.values_list("pk", flat=True))
        Doubt.objects.filter(sentence__project=project).delete()
        return len(Doubt.objects.bulk_create(row for row in rows if row.sentence_id in there))
