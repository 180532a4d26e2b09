"""Where the language model is, and the secrets that go with its address."""

import json
from base64 import b64encode
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, quote, unquote, urlsplit

# A model on a laptop's CPU can take minutes over one reply.
DEFAULT_TIMEOUT = 300
HIDDEN = "[hidden]"


@dataclass(frozen=True)
class Endpoint:
    """`url` may hold a password or a query with a key, so only `address` is ever shown."""

    url: str = field(repr=False)
    model: str
    key: str = field(default="", repr=False)
    # Seconds for one whole reply.
    timeout: float = DEFAULT_TIMEOUT

    @property
    def address(self) -> str:
        parts = urlsplit(self.url)
        path = parts.path.rstrip("/").removesuffix("/chat/completions")
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}"

    @property
    def is_loopback(self) -> bool:
        return urlsplit(self.url).hostname in ("localhost", "127.0.0.1", "::1")

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(urlsplit(self.url).query))

    @property
    def authorization(self) -> str:
        """The value of the Authorization header, or "" for a server that needs none."""
        parts = urlsplit(self.url)
        if self.key:
            return f"Bearer {self.key}"
        if parts.username is None:
            return ""
        return "Basic " + b64encode(unquote(f"{parts.username}:{parts.password or ''}").encode()).decode()

    def without_secrets(self, text: str, *, min_length: int = 1) -> str:
        """For whatever a server sends back, since some servers repeat the request in their errors."""
        parts = urlsplit(self.url)
        password = unquote(parts.password or parts.username or "")
        secrets = {self.key, password, self.authorization.partition(" ")[2], *self.query.values()}
        spellings = {
            spelling
            for secret in secrets
            if len(secret) >= min_length
            for spelling in (secret, quote(secret, safe=""), json.dumps(secret)[1:-1], secret.replace("/", r"\/"))
        }
        for spelling in sorted(spellings, key=len, reverse=True):
            text = text.replace(spelling, HIDDEN)
        return text
