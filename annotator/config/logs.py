"""The log's format. It masks secrets, and shortens database outages to one line."""

import logging
import re

from annotator.core.database_errors import is_outage

# The secret of a one-time link, and the password in a URL.
_SECRETS = re.compile(r"(/(?:setup|invitation|accounts/reset)/)[\w/%=-]{16,}|(://[^/\s:@]*:)[^/\s]+(?=@)")


class Formatter(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("{asctime} {levelname} {message}", "%Y-%m-%d %H:%M:%S", "{")

    def format(self, record: logging.LogRecord) -> str:
        if record.exc_info and is_outage(error := record.exc_info[1]):
            # A traceback for each request would bury the one fact.
            message = f"{record.getMessage()} The database is away: {' '.join(str(error).split())}"
            brief = {"msg": message, "args": (), "exc_info": None, "exc_text": None}
            record = logging.makeLogRecord(vars(record) | brief)
        return _SECRETS.sub(r"\1\2***", super().format(record))
