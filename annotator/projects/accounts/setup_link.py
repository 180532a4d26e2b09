"""The one-time link that makes the first account."""

from django.contrib.auth.models import User
from django.urls import reverse
from django.utils.crypto import salted_hmac


def setup_path() -> str | None:
    """None once there is an administrator. Knowing the link takes the server's output or its secret key."""
    if User.objects.filter(is_superuser=True).exists():
        return None
    return reverse("setup", args=[salted_hmac("axonote.setup", "", algorithm="sha256").hexdigest()[:32]])
