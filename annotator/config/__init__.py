"""Settings, URLs, the Celery app, and the commands that run the web server and the workers."""
