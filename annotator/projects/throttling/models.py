from django.db import models


class Failure(models.Model):
    """One wrong password or link, as counted against one limit."""

    # An HMAC and not the name itself, because people sometimes type their password into the name field.
    key = models.CharField(max_length=64, db_index=True)
    created = models.DateTimeField(auto_now_add=True)
