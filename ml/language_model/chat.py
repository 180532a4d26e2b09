"""A request to a chat model and its completion, whatever the task."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, Self, TypedDict

from ml.language_model.errors import BadReply, CutOff

BYTES_PER_TOKEN = 3.5
TOKENS_PER_MESSAGE = 5
# A reasoning model spends its thoughts from the same allowance as its answer.
CUT_OFF_GROWTH = 4


class Message(TypedDict):
    role: Literal["system", "user"]
    content: str


class Completion(NamedTuple):
    content: str
    # Of the request and the reply together, by the server's count, or else estimated.
    tokens: int


def estimate_tokens(texts: Iterable[str]) -> int:
    """Every model has its own tokenizer, which an endpoint does not offer."""
    return sum(round(len(text.encode()) / BYTES_PER_TOKEN) + TOKENS_PER_MESSAGE for text in texts)


@dataclass(frozen=True)
class Request:
    # The same for a whole project and sent first, so that servers can cache it.
    instructions: str
    question: str
    reply_schema: dict[str, Any]
    max_tokens: int
    # A usual reply's length, without a reasoning model's thoughts.
    reply_tokens: int = 0

    @property
    def messages(self) -> list[Message]:
        return [{"role": "system", "content": self.instructions}, {"role": "user", "content": self.question}]

    @property
    def prompt_tokens(self) -> int:
        return estimate_tokens((self.instructions, self.question))

    @property
    def estimated_tokens(self) -> int:
        return self.prompt_tokens + self.reply_tokens

    def retry(self, error: BadReply) -> Self:
        """The bad reply is not sent back: it may be huge, or repeat an instruction that was hidden in a paper."""
        note = f"Your last reply was rejected, because {error}. Reply again, with the JSON object alone."
        growth = CUT_OFF_GROWTH if isinstance(error, CutOff) else 1
        question = f"{self.question}\n\n{without_control_tokens(note)}"
        return replace(self, question=question, max_tokens=self.max_tokens * growth)


# Such as <|im_end|>, </s> and [INST]. Servers read these as the end of a turn even inside a message.
_CONTROL_TOKEN = re.compile(r"<(?=[|｜/A-Za-z])|\[(?=/?(?:INST|SYSTEM_PROMPT|TOOL_|AVAILABLE_TOOLS))")


def without_control_tokens(text: str) -> str:
    """Writes each token's first character as a JSON escape, so that a JSON string keeps its value."""
    return _CONTROL_TOKEN.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
