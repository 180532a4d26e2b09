"""What the routes that curators use all day cost, and that it does not grow with the project."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from annotator.core.prepared_queries import prepared, prepared_delete, prepared_update
from annotator.corpus.models import Sentence, State
from annotator.curation.gold import read_annotated
from annotator.curation.models import Claim
from annotator.curation.queue import claims, order
from annotator.curation.queue.ranking import publish_ranking, stage_ranking
from tests.lab import pool_lines, relations

NOT_QUERIES = ("BEGIN", "COMMIT", "PRAGMA", "SET LOCAL")
# With the two that find the session's user, and for a page, the three that count the navigation's tabs.
MOST = {"next": 14, "save": 17, "look-ahead": 23, "editor": 7, "overview": 12, "corpus": 18, "search": 19}


def statements(action, leaving=NOT_QUERIES):
    """Django's own log of queries lacks the text of those that PostgreSQL has prepared."""
    made = []
    with connection.execute_wrapper(lambda execute, sql, *rest: made.append(sql) or execute(sql, *rest)):
        response = action()
    assert response.status_code == 200
    return response, [each for each in made if not each.startswith(leaving)]


def grow(lab, count):
    """A third of the new sentences are labelled, and the rest are ranked, newest first."""
    lines = pool_lines(count, lab.sentences.count())
    lab.load(
        [each | {"relations": relations((1, 2, "general"))} for each in lines[::3]], annotator=lab.lead.member.name
    )
    lab.fill(count)
    pool = lab.sentences.filter(state=State.OPEN).order_by("-pk").values_list("pk", flat=True)
    publish_ranking(stage_ranking(lab.project, 1, pool))


def hot_statements(lab):
    lead, made = lab.lead, {}
    Claim.objects.all().delete()
    served, made["next"] = statements(lambda: lead.api("POST", "next/"))
    actions = {
        "save": lambda: lead.submit(served.json(), (1, 2, "anatomical")),
        "look-ahead": lambda: lead.api("POST", "claims/"),
        "editor": lambda: lead.get("curate/"),
        "overview": lead.get,
        "corpus": lambda: lead.get("corpus/"),
        "search": lambda: lead.get("corpus/", text="vagus", label="general"),
    }
    return made | {name: statements(action)[1] for name, action in actions.items()}


def test_the_hot_routes_take_a_few_queries_however_large_the_project(lab):
    counts = []
    for size in (9, 300):
        grow(lab, size)
        counts.append({name: len(made) for name, made in hot_statements(lab).items()})
    assert counts[0] == counts[1]
    assert {name: count for name, count in counts[0].items() if count > MOST[name]} == {}


def steps(action):
    """SQLite's own count of the work that it does, which no busy machine can change."""
    counted = []
    connection.connection.set_progress_handler(lambda: counted.append(1), 1)
    try:
        action()
    finally:
        connection.connection.set_progress_handler(None, 1)
    return len(counted)


def test_curating_reads_no_more_rows_in_a_larger_project(lab, monkeypatch):
    # Every kind of pick is then tried.
    monkeypatch.setattr(order, "_held_out_is_due", lambda project, served: True)
    costs = []
    for count in (30, 600):
        grow(lab, count)
        lab.lead.label(1)
        if connection.vendor == "sqlite":
            costs.append(steps(lambda: lab.lead.label(1)))
        else:
            costs.append(sum(map(len, hot_statements(lab).values())))
    assert costs[1] < 1.1 * costs[0]


def test_the_corpus_page_fetches_only_its_own_sentences(lab):
    lab.fill(60)
    _, made = statements(lambda: lab.lead.get("corpus/", page=2))
    assert any("LIMIT 25 OFFSET 25" in each for each in made)


def test_a_claim_leaves_saves_as_durable_as_they_were_even_if_it_fails(lab, monkeypatch):
    def durability():
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA synchronous" if connection.vendor == "sqlite" else "SHOW synchronous_commit")
            return cursor.fetchone()[0]

    lab.fill(2)
    # Test databases are often told not to flush.
    connection.cursor().execute(
        "PRAGMA synchronous = FULL" if connection.vendor == "sqlite" else "SET synchronous_commit = on"
    )
    before = durability()
    served = lab.lead.next()
    assert durability() == before
    _, made = statements(lambda: lab.lead.submit(served), leaving=())
    assert not any("synchronous" in each for each in made)
    monkeypatch.setattr(claims, "pick_next", lambda member, queue: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        claims.claim_next(lab.lead.member)
    assert durability() == before
    connection.close()


@prepared
def touched_since(member, since):
    return Claim.objects.filter(member=member, touched__gte=since).select_related("sentence").order_by("pk")


def test_a_prepared_query_gives_what_the_plain_one_does_and_keeps_nothing_between_calls(lab):
    lab.fill(3)
    people, now = [lab.person(name) for name in ("first", "second")], timezone.now()
    held = {person.member.pk: person.next()["id"] for person in people}

    def ask(member):
        try:
            return {claim.sentence.pk for _ in range(50) for claim in touched_since(member, now)}
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(ask, held)) == [{pk} for pk in held.values()]
    for member in held:
        [claim], [plain] = touched_since(member, now), touched_since.__wrapped__(member, now)
        assert (claim.touched, claim.sentence.text) == (plain.touched, plain.sentence.text)
        assert touched_since(member, claim.touched + timedelta(microseconds=1)) == []


@prepared_update
def set_section(ids, section):
    return Sentence.objects.filter(pk__in=ids).exclude(section="100% '$1' %s"), {"section": section}


@prepared_delete
def drop_claims(member):
    return Claim.objects.filter(member=member)


def test_prepared_changes_touch_only_their_rows_and_take_text_as_text(lab):
    lab.fill(3)
    ids, awkward = list(lab.sentences.order_by("pk").values_list("pk", flat=True)), "100% '$1' %s"
    assert [set_section(ids[:1], awkward), set_section(ids[:1], "lost"), set_section([], "lost")] == [1, 0, 0]
    assert set_section(ids[:2], "Methods") == 1
    assert list(lab.sentences.order_by("pk").values_list("section", flat=True)) == [awkward, "Methods", ""]
    first, second = lab.person("first"), lab.person("second")
    first.next(), second.next()
    assert [drop_claims(first.member.pk), drop_claims(first.member.pk)] == [1, 0]
    assert Claim.objects.get().member == second.member


@pytest.mark.team
def test_postgresql_keeps_its_plans_for_curating_and_for_nothing_else(lab):
    lab.fill(3)
    connection.close()
    lab.lead.label(2)
    for _ in range(10):
        assert not Sentence.objects.filter(section="Methods").exists()
    with connection.cursor() as cursor:
        cursor.execute("SELECT statement, generic_plans + custom_plans FROM pg_prepared_statements")
        uses = dict(cursor.fetchall())
        assert cursor.execute("SHOW jit").fetchone() == ("off",)
    assert sum(count for statement, count in uses.items() if "pg_advisory_xact_lock" in statement) == 4
    assert not any('"section" = ' in statement for statement in uses)


def test_cases_are_the_same_read_singly_or_together(lab):
    grow(lab, 6)
    ids = list(Sentence.objects.values_list("pk", flat=True))
    assert [case for pk in ids for case in read_annotated([pk])] == read_annotated(ids)
    assert read_annotated([]) == []


@pytest.mark.parametrize("number", [2**63 - 1, 2**63, 10**30])
def test_a_sentence_number_beyond_the_database_is_not_found(lab, number):
    assert lab.lead.api("GET", f"sentences/{number}/annotation/").status_code == 404
