"""A person's own account: getting one by invitation, its password, and its API tokens."""

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm
from django.contrib.auth.views import PasswordResetConfirmView
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse_lazy
from django.views.decorators.http import require_POST

from annotator.projects.access import user_of
from annotator.projects.forms import AccountForm, ResetForm, brief_password_help
from annotator.projects.invitations import accept, open_invitations
from annotator.projects.tokens import digest_of, issue_token

reset_password = PasswordResetConfirmView.as_view(
    template_name="accounts/reset.html", form_class=ResetForm, post_reset_login=True, success_url=reverse_lazy("home")
)


@login_not_required
def invitation(request: HttpRequest, secret: str) -> HttpResponse:
    found = open_invitations().filter(digest=digest_of(secret)).first()
    if found is None:
        return render(request, "accounts/invitation.html", status=404)
    signed_in = request.user.is_authenticated
    form = AccountForm(request.POST or None)
    if request.method == "POST" and (signed_in or form.is_valid()):
        with transaction.atomic():
            user = user_of(request) if signed_in else form.save()
            accept(found, user)
        login(request, user)
        return redirect("overview", found.project.slug)
    return render(request, "accounts/invitation.html", {"invitation": found, "form": form})


def account(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    token = issue_token(user) if "new_token" in request.POST else None
    form = brief_password_help(PasswordChangeForm(user, None if token else request.POST or None))
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, "Your password is changed.")
        return redirect("account")
    return render(
        request, "accounts/account.html", {"form": form, "token": token, "tokens": user.tokens.order_by("pk")}
    )


@require_POST
def revoke_token(request: HttpRequest, token_id: int) -> HttpResponse:
    get_object_or_404(user_of(request).tokens, pk=token_id).delete()
    return redirect("account")
