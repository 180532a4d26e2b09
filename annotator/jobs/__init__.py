"""Background jobs. A job is a database row, and a Celery message only wakes a worker to look at it.

Start at queue.py (asking for a job), then wake.py, runner.py (running it) and context.py (what its function gets).
"""
