"""Pieces of a mention with only white space between them become one span, as they now do on the way in.

The words that each mention covers stay the same, and so does every verdict that stood.
"""

from collections.abc import Iterable
from hashlib import blake2b
from typing import Any

import msgspec
from django.db import migrations

from ml.agreement.consensus import Comparison, consensus
from ml.markup import Markup, load_markup
from ml.schema import Label, Schema
from ml.validation import without_blank_gaps

# In stored markup, only a mention with several spans has this.
_SEVERAL_SPANS = "],["


def join_spans(apps: Any, schema_editor: Any) -> None:
    models = [apps.get_model("curation", name) for name in ("Revision", "Verdict")]
    ids = {
        pk
        for model in models
        for pk in model.objects.filter(markup_json__contains=_SEVERAL_SPANS).values_list("sentence", flat=True)
    }
    for pk in sorted(ids):
        _join_in(apps.get_model("corpus", "Sentence").objects.get(pk=pk))


def _join_in(sentence: Any) -> None:
    revisions, verdicts = list(sentence.revisions.select_related("source")), list(sentence.verdicts.all())
    current = [each for each in revisions if each.current and (each.source is None or each.source.published)]
    before = _basis(current)
    for saved in (*revisions, *verdicts):
        markup = load_markup(saved.markup_json)
        if (mentions := without_blank_gaps(sentence.text, markup.mentions)) != markup.mentions:
            saved.markup_json = Markup(mentions, markup.relations).dumps()
            saved.save(update_fields=["markup_json"])
    sentence.verdicts.filter(basis=before).update(basis=_basis(current))
    if sentence.state == "disputed" and not verdicts and not any(each.unusable for each in current):
        schema = msgspec.json.decode(sentence.project.schema_json, type=Schema)
        markups = [schema.resolve(load_markup(each.markup_json)) for each in current]
        if markups and _is_unanimous(markups, schema):
            sentence.state = "gold"
            sentence.save(update_fields=["state"])


def _is_unanimous(markups: list[Markup], schema: Schema) -> bool:
    """As it was judged then: of the schema, only the labels' directions count."""
    directions = Schema((), tuple(Label(name, directed=True) for name in schema.directed))
    common = consensus(markups, directions).markup
    whole = all(len(markup.relations) == len(common.relations) for markup in markups)
    return whole and not Comparison(markups, Schema(())).differing_mentions()


def _basis(revisions: Iterable[Any]) -> str:
    """`gold.annotations_fingerprint` as it was when these verdicts were stored."""
    work = []
    for each in sorted(revisions, key=lambda each: each.member_id):
        markup = load_markup(each.markup_json)
        places = {mention.id: (mention.spans, mention.type) for mention in markup.mentions}
        labels = sorted((places[pair.head], places[pair.tail], pair.label) for pair in markup.relations)
        mentions = sorted((places[mention.id], mention.concept or "") for mention in markup.mentions)
        work.append((each.member_id, each.unusable, mentions, labels))
    return blake2b(repr(work).encode(), digest_size=16).hexdigest()


class Migration(migrations.Migration):
    dependencies = [("curation", "0003_drafts_by_tab_and_kept_notes")]

    operations = [migrations.RunPython(join_spans, migrations.RunPython.noop)]
