from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_save


def _revoke_tokens_with_password(instance: Any, created: bool, **kwargs: object) -> None:
    """Whoever knew the old password could have made a token. A signal also catches Django's `changepassword`."""
    # Django keeps a new password here until it is saved, but not one that it only hashes again at a sign-in.
    if instance._password is not None and not created:
        instance.tokens.all().delete()


class Config(AppConfig):
    name = "annotator.projects"

    def ready(self) -> None:
        post_save.connect(_revoke_tokens_with_password, sender="auth.User")
