"""The ways in which a request fails, by what the caller should do next. No message holds a secret."""


class LanguageModelError(Exception):
    pass


class Misconfigured(LanguageModelError):
    """A wrong key, address or model, or no credit. Every request would fail, so stop. The message gives advice."""


class Unavailable(LanguageModelError):
    """No connection, or a server error. The sentence is not at fault: wait, and send the same request again."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        # The seconds that the server asked us to wait.
        self.retry_after = retry_after


class RateLimited(Unavailable):
    pass


class TimedOut(Unavailable):
    pass


class Refused(LanguageModelError):
    """The server will not take this request, though it may take others."""


class ContextTooLong(Refused):
    """The request may fit without its examples."""


class BadReply(LanguageModelError):
    """The reply cannot be used. `Request.retry` tells the model why."""

    def __init__(self, reason: str, tokens: int = 0) -> None:
        super().__init__(reason)
        # What the reply cost, where it was the client that turned it down and so returned no `Completion`.
        self.tokens = tokens


class CutOff(BadReply):
    pass


class Cancelled(LanguageModelError):
    pass
