"""A line that stood for many records said how many in its words, and was counted as one."""

import re

from django.apps.registry import Apps
from django.db import migrations
from django.db.models import Q, Sum

_COUNTED = re.compile(
    r".* is not kept: ([\d,]+) in this file"
    r"|(?:papers past the limit|papers that the search counted|labels are not taken into the pool).*: ([\d,]+)"
    r"|relations with a confidence .*: (\d+) left out"
    r"|([\d,]+) sentences have no row in the sheet.*"
)
# These have a place such as "papers.ris, from line 4".
_TALLIED = re.compile(r"[^:]*: ([\d,]+)")
_SIGNS = ("in this file", "papers ", "labels are not", "relations with a", "sentences have no row")


def count(apps: Apps, schema_editor: object) -> None:
    rows = apps.get_model("corpus", "Leftover").objects  # type: ignore[misc]  # Renamed in 0008.
    likely = Q(*(("why__contains", sign) for sign in _SIGNS), ("where__contains", ", from "), _connector=Q.OR)
    sources = set()
    for pk, source_id, where, why in list(rows.filter(likely).values_list("pk", "source", "where", "why")):
        if match := _COUNTED.fullmatch(why) or (", from " in where and _TALLIED.fullmatch(why)):
            rows.filter(pk=pk).update(count=int(next(filter(None, match.groups())).replace(",", "")))
            sources.add(source_id)
    for source in apps.get_model("corpus", "Import").objects.filter(published=True):
        if source.pk in sources:
            source.counts |= rows.filter(source=source).aggregate(set_aside=Sum("count"))
            source.save(update_fields=["counts"])


class Migration(migrations.Migration):
    dependencies = [("corpus", "0006_term_lists_and_counts")]

    operations = [migrations.RunPython(count, migrations.RunPython.noop)]
