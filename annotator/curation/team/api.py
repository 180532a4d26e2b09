from datetime import datetime

import msgspec
from django.shortcuts import get_object_or_404
from rest_framework.request import Request

from annotator.core.rest import Page, Paging, paginate, route
from annotator.projects.access import LEADS
from annotator.projects.accounts.tokens import team_tokens
from annotator.projects.models import Member, Token


class TokenInfo(msgspec.Struct):
    """`account` is its owner's user name."""

    id: int
    account: str
    name: str
    created: datetime
    last_used: datetime | None


def _show(token: Token) -> TokenInfo:
    return TokenInfo(token.pk, token.user.username, token.name, token.created, token.last_used)


@route("GET", LEADS, {200: Page[TokenInfo]}, query=Paging)
def list_tokens(request: Request, member: Member, query: Paging) -> Page[TokenInfo]:
    """The members' API tokens, without their secrets. Only an administrator sees an administrator's."""
    return paginate(request, query, team_tokens(member), lambda page: list(map(_show, page)))


@route("DELETE", LEADS, {204: None}, writes=False)
def revoke_token(request: Request, member: Member, token_id: int) -> None:
    """Revoke a member's token. It stops working in all their projects."""
    get_object_or_404(team_tokens(member), pk=token_id).delete()
