"""Fills a new database with the project `lab`, by bulk SQL. installations.py runs this in the site's `shell`.

The pool is repeated to size, ten sentences a document. A share is labelled, in the queue's random order. A tenth of
those were labelled twice, and a fifth of these are disputed. Some wait for a second curator, and a ranking is in use.
"""

import msgspec
from django.db import connection, transaction

from annotator.corpus.models import Sentence, Split, State
from annotator.corpus.vocabulary import add_terms
from annotator.curation.models import Queue
from annotator.curation.queue.ranking import publish_ranking, stage_ranking
from annotator.projects import schemas
from annotator.projects.creation import create_project
from annotator.projects.members import add_member
from annotator.projects.models import Project, Role
from benchmarks.load.sentences import CURATORS, pool, relations
from benchmarks.support.data import SPARC
from ml.nn.encoders import FALLBACK_ENCODER
from ml.sampling.shortlist import SIZE
from ml.text.folding import Folded
from ml.text.vocabulary import VocabularyEntry

# Short of the queue's 300, so that held-out sentences are still being served.
HELD_OUT = 200
WAITING = 10
EARLIER_CURATORS = 4

NUMBERS = "WITH RECURSIVE numbers(n) AS (SELECT CAST(0 AS bigint) UNION ALL SELECT n + 1 FROM numbers WHERE n < {last})"
DOCUMENTS = """
INSERT INTO corpus_document (project_id, source_id, name, title, licence, split, compared) {numbers}
SELECT 1, 1, 'PMC' || (n + 1), '', '', {split}, TRUE FROM numbers ORDER BY n
"""
SPLIT = "CASE WHEN {0} % 10 < 7 THEN 'training' WHEN {0} % 10 < 8 THEN 'validation' ELSE 'test' END"
SENTENCES = """
INSERT INTO corpus_sentence (
    project_id, source_id, document_id, text, folded, digest, section, before, after, start_json, split, rank,
    needed, state, file_mentions
) {numbers}, drawn AS (
    SELECT n, (n * 2654435761 % 4294967296) / 4294967296.0 AS rank, {split} AS split,
        CASE WHEN n < {distinct} THEN '' ELSE ' ' || (n / {distinct}) END AS suffix
    FROM numbers
), marked AS (
    SELECT *, rank < CASE split WHEN 'training' THEN {training} ELSE {held_out} END AS labelled FROM drawn
)
SELECT 1, 1, n / 10 + 1, text || suffix, folded || suffix, n, '', '', '', start_json, split, rank,
    CASE WHEN labelled AND n % 11 = 0 THEN 2 ELSE 1 END,
    CASE WHEN NOT labelled THEN 'open' WHEN n % 55 = 0 THEN 'disputed' ELSE 'gold' END, ''
FROM marked JOIN pool ON pool.place = n % {distinct} ORDER BY n
"""
REVISIONS = """
INSERT INTO curation_revision (
    sentence_id, member_id, markup_json, unusable, comment, created, number, current, unsure, help, seconds, key
)
SELECT id, {member}, {markup}, '', '', CURRENT_TIMESTAMP, 1, TRUE, FALSE, '', 20, ''
FROM corpus_sentence JOIN pool ON pool.place = digest % {distinct} WHERE {which} ORDER BY id
"""


def seed(size: int, share: float) -> None:
    with transaction.atomic():
        project = _project()
        _fill(size, share)
        _start_queue(project)
    if connection.vendor == "postgresql":
        # As autovacuum would have by now.
        connection.cursor().execute("VACUUM ANALYZE")


def _project() -> Project:
    project = create_project("lab", schemas.template("connectivity"), encoder=FALLBACK_ENCODER)
    project.imports.create(position=0, name="pool", published=True, settled=True)
    for number in range(CURATORS):
        add_member(project, f"curator-{number}", Role.CURATOR)
    add_member(project, "lead", Role.LEAD)
    terms = filter(None, map(str.strip, (SPARC / "vocabulary.txt").read_text().splitlines()))
    add_terms(project, (VocabularyEntry(term, term, "structure") for term in terms))
    return project


def _pool_row(place: int, sentence: dict) -> tuple[int | str, ...]:
    start, labels = {"mentions": sentence["mentions"]}, relations(sentence)
    markups = [
        start,
        start | {"relations": labels},
        start | {"relations": [labels[0] | {"label": "general"}, *labels[1:]]},
    ]
    return place, sentence["text"], Folded(sentence["text"]).text, *(msgspec.json.encode(m).decode() for m in markups)


def _fill(size: int, share: float) -> None:
    rows = [_pool_row(*each) for each in enumerate(pool())]
    held_out = min(share, HELD_OUT / (0.3 * size))
    shares = {"held_out": held_out, "training": (share - 0.3 * held_out) / 0.7, "distinct": len(rows)}
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            # Checking each foreign key would take longer than all the rest.
            cursor.execute("SET LOCAL session_replication_role = replica; SET LOCAL work_mem = '1GB'")
        cursor.execute(
            "CREATE TEMPORARY TABLE pool "
            "(place integer PRIMARY KEY, text text, folded text, start_json text, agreed text, differing text)"
        )
        cursor.executemany("INSERT INTO pool VALUES (%s, %s, %s, %s, %s, %s)", rows)
        cursor.execute(DOCUMENTS.format(numbers=NUMBERS.format(last=size // 10 - 1), split=SPLIT.format("n")))
        cursor.execute(SENTENCES.format(numbers=NUMBERS.format(last=size - 1), split=SPLIT.format("n / 10"), **shares))
        second = "CASE state WHEN 'disputed' THEN differing ELSE agreed END"
        for turn, (markup, which) in enumerate([("agreed", "state <> 'open'"), (second, "needed = 2")]):
            member = f"1 + (id + {turn}) % {EARLIER_CURATORS}"
            cursor.execute(REVISIONS.format(member=member, markup=markup, which=which, distinct=len(rows)))


def _start_queue(project: Project) -> None:
    training = Sentence.objects.filter(project=project, split=Split.TRAINING).order_by("rank")
    once = training.filter(state=State.GOLD, needed=1).values_list("pk", flat=True)[:WAITING]
    Sentence.objects.filter(pk__in=list(once)).update(state=State.WAITING, needed=2)
    ranked = training.filter(state=State.OPEN).values_list("pk", flat=True)[:SIZE]
    publish_ranking(stage_ranking(project, 0, ranked))
    Queue.objects.update(served=project.batch_size)
