"""A long term list must not keep other people waiting."""

import pytest
from django.db import connection

from annotator.corpus import vocabulary
from annotator.exchange.imports import vocabulary as importing
from tests.exchange.support import add_terms

TERMS = b"term,concept\n" + b"".join(b"nucleus %d,X:%d\n" % (number, number) for number in range(10))


@pytest.mark.django_db(transaction=True)
def test_terms_are_written_a_few_at_a_time_in_no_transaction(lab, monkeypatch):
    monkeypatch.setattr(vocabulary, "ROWS_A_WRITE", 4)
    in_transaction = []

    def watch(execute, sql, *rest):
        if sql.startswith('INSERT INTO "corpus_term" '):
            in_transaction.append(connection.in_atomic_block)
        return execute(sql, *rest)

    with connection.execute_wrapper(watch):
        add_terms(lab, TERMS, "terms.csv")
    assert in_transaction == [False] * 3


def test_a_list_that_fails_halfway_leaves_nothing(lab, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(importing, "add_concepts", interrupt)
    with pytest.raises(KeyboardInterrupt):
        add_terms(lab, TERMS, "terms.csv")
    assert lab.project.terms.count() == lab.project.term_lists.count() == 0
