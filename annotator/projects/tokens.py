"""API tokens. Only a digest is stored, so a copy of the database lets nobody in."""

import hashlib
import secrets

from django.contrib.auth.models import User
from django.db.models import QuerySet
from rest_framework import authentication, exceptions

from annotator.projects.models import Token
from annotator.projects.prepared import first, prepared


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def issue_token(user: User) -> str:
    secret = secrets.token_hex(20)
    user.tokens.create(digest=digest_of(secret))
    return secret


@prepared
def _tokens(digest: str) -> QuerySet[Token]:
    return Token.objects.select_related("user").filter(digest=digest, user__is_active=True)


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        token = first(_tokens(digest_of(key)))
        if token is None:
            raise exceptions.AuthenticationFailed("This token is unknown, or was revoked.")
        return token.user, token
