"""A filter on a long list of values."""

import json
from typing import Any

from django.db.models import Lookup


class OneOf(Lookup):
    """As `__in`, for text or numbers, with the whole list as one parameter.

    With a parameter for each value, Django is slow to build the query, and SQLite caches a statement for each length.
    """

    prepare_rhs = False

    def as_sqlite(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        column, parameters = self.process_lhs(compiler, connection)
        return f"{column} IN (SELECT value FROM json_each(%s))", [*parameters, json.dumps(list(self.rhs))]

    def as_postgresql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        column, parameters = self.process_lhs(compiler, connection)
        return f"{column} = ANY(%s)", [*parameters, list(self.rhs)]
