from django.db import models


class Failure(models.Model):
    """One wrong password or link, as counted against one limit."""

    # A keyed digest: people type their password as their name.
    key = models.CharField(max_length=64, db_index=True)
    created = models.DateTimeField(auto_now_add=True)
