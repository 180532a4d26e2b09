from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_save


def _revoke_tokens_with_password(instance: Any, created: bool, **kwargs: object) -> None:
    """Whoever knew the old password could have made a token. This is a signal so as to catch `changepassword` too."""
    # Django sets `_password` for a new password, but not when it only rehashes the old one at sign-in.
    if instance._password is not None and not created:
        instance.tokens.all().delete()


class Config(AppConfig):
    name = "annotator.projects"

    def ready(self) -> None:
        post_save.connect(_revoke_tokens_with_password, sender="auth.User")
