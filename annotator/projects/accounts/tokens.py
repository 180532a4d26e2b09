"""API tokens. Only a digest is stored, so a copy of the database lets nobody in."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from rest_framework import authentication, exceptions

from annotator.core.prepared_queries import first, prepared
from annotator.projects.models import MAX_TOKEN_NAME, Member, Token
from ml.errors import InputError

# A use is recorded at most this often, so that reading through the API seldom waits for a write.
LAST_USE_INTERVAL = timedelta(minutes=10)


def secret_digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


@transaction.atomic
def issue_token(user: User, name: str = "") -> str:
    name = " ".join(name.split())
    if len(name) > MAX_TOKEN_NAME or not name.isprintable():
        raise InputError(f"A token's name has at most {MAX_TOKEN_NAME} printable characters.")
    # A request that began under the old password must not add a token after the others were revoked.
    if not User.objects.select_for_update(no_key=True).filter(pk=user.pk, password=user.password).exists():
        raise InputError("The password has just been changed, so no token was made. Sign in again.")
    secret = secrets.token_hex(20)
    user.tokens.create(digest=secret_digest(secret), name=name)
    return secret


def team_tokens(lead: Member) -> QuerySet[Token]:
    """The tokens that a lead may see and revoke: those of the project's members, but not an administrator's."""
    members = lead.project.members.filter(removed=False)
    if not (lead.user and lead.user.is_superuser):
        members = members.filter(user__is_superuser=False)
    return Token.objects.filter(user__in=members.values("user")).select_related("user").order_by("user__username", "pk")


@prepared
def _tokens(digest: str) -> QuerySet[Token]:
    return Token.objects.select_related("user").filter(digest=digest, user__is_active=True)


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        token = first(_tokens(secret_digest(key)))
        if token is None:
            raise exceptions.AuthenticationFailed("This token is unknown, or was revoked.")
        now = timezone.now()
        if token.last_used is None or now - token.last_used > LAST_USE_INTERVAL:
            Token.objects.filter(pk=token.pk).update(last_used=now)
        return token.user, token
