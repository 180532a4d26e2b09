"""A person's own account: signing in, getting one by invitation, its password, and its API tokens."""

import logging
from typing import Any

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm
from django.contrib.auth.views import LoginView, PasswordResetConfirmView
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse_lazy
from django.views.decorators.http import require_POST

from annotator.projects.access import user_of
from annotator.projects.accounts.setup_link import setup_path
from annotator.projects.accounts.tokens import issue_token, secret_digest
from annotator.projects.forms import AccountForm, ResetForm, brief_password_help
from annotator.projects.invitations import accept, open_invitations, reset_tokens
from annotator.projects.throttling.attempts import Attempt, clear
from annotator.projects.throttling.limits import one_time_link, own_password_limit, sign_in_limits, throttled

logger = logging.getLogger(__name__)


class SignInForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        # Use the normalised name, so that another spelling of it does not get a fresh set of guesses.
        name, request = self.cleaned_data.get("username"), self.request
        if not (name and self.cleaned_data.get("password") and request):
            return super().clean()
        limits = sign_in_limits(request, name)
        attempt = Attempt(*limits)
        try:
            cleaned = super().clean()
        except ValidationError:
            logger.info("A sign-in from %s failed.", request.META.get("REMOTE_ADDR"))
            raise
        attempt.succeeded()
        clear(limits[0])
        return cleaned


class ChangeForm(PasswordChangeForm):
    def clean_old_password(self) -> str:
        attempt = Attempt(own_password_limit(self.user.get_username()))
        password = super().clean_old_password()
        attempt.succeeded()
        return password


class ResetView(PasswordResetConfirmView):
    template_name = "accounts/reset.html"
    form_class = ResetForm
    token_generator = reset_tokens
    post_reset_login = True
    success_url = reverse_lazy("home")

    def render_to_response(self, context: dict[str, Any], **options: Any) -> HttpResponse:
        return super().render_to_response(context, status=200 if self.validlink else 404, **options)


sign_in = throttled(
    LoginView.as_view(
        template_name="accounts/login.html",
        form_class=SignInForm,
        extra_context={"needs_setup": lambda: bool(setup_path())},
    )
)
reset_password = one_time_link(ResetView.as_view())


@login_not_required
@one_time_link
def invitation(request: HttpRequest, secret: str) -> HttpResponse:
    found = open_invitations().filter(digest=secret_digest(secret)).first()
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


@throttled
def account(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    token = issue_token(user, request.POST.get("name", "")) if "new_token" in request.POST else None
    form = brief_password_help(ChangeForm(user, None if token else request.POST or None))
    if form.is_valid():
        revoked = " Your API tokens are revoked." if user.tokens.exists() else ""
        update_session_auth_hash(request, form.save())
        messages.success(request, f"Your password is changed.{revoked}")
        return redirect("account")
    return render(
        request, "accounts/account.html", {"form": form, "token": token, "tokens": user.tokens.order_by("pk")}
    )


@require_POST
def revoke_token(request: HttpRequest, token_id: int) -> HttpResponse:
    get_object_or_404(user_of(request).tokens, pk=token_id).delete()
    messages.success(request, "The token is revoked.")
    return redirect("account")
