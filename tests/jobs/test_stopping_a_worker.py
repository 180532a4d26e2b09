import logging

from celery.exceptions import WorkerTerminate

from annotator.config.worker import is_not_from_stopping


def test_a_fault_is_logged_unless_stopping_the_worker_caused_it(caplog):
    logger = logging.getLogger("stopping")
    logger.addFilter(is_not_from_stopping)
    for cause in (WorkerTerminate(0), OSError("disk full")):
        error = RuntimeError("The clean-up failed")
        error.__context__ = cause
        logger.critical("After %r", cause, exc_info=error)
    assert caplog.messages == ["After OSError('disk full')"]
