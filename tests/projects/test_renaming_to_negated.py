"""A name with a fixed meaning gives it to a value, and only going back takes it away."""

import pytest

from annotator.projects.schema_edits import TermEditor
from ml.errors import InputError
from ml.markup import Relation
from ml.schema import Attribute, Schema, SchemaTerm


@pytest.mark.parametrize("is_list", [True, False])
@pytest.mark.parametrize(
    ("names", "negated"),
    [
        ("unsure negated", True),
        ("unsure negated unsure", False),
        ("unsure negated unsure doubtful", False),
        ("unsure negated unsure negated", True),
        ("absent negated denied", True),
        ("negated denied negated denied", True),
    ],
)
def test_what_was_saved_under_any_name_follows_the_last(names, negated, is_list):
    names = names.split()
    attribute = Attribute("a", on="relation", values=(names[0],)) if is_list else Attribute(names[0], on="relation")
    schema = Schema((SchemaTerm("thing"),), attributes=(attribute,))
    for name in names[1:]:
        editor = TermEditor(schema, "attributes")
        schema = editor.rename_value("a", names[0], name) if is_list else editor.edit(names[0], name=name)
    saved = (Relation("m1", "m2", "x", attributes={"a": name} if is_list else {name: True}) for name in names)
    assert set(map(schema.is_negated, saved)) == {negated}


def test_asserted_cannot_become_negated():
    schema = Schema((SchemaTerm("thing"),), attributes=(Attribute("a", on="relation", values=("asserted",)),))
    with pytest.raises(InputError, match="would reverse"):
        TermEditor(schema, "attributes").rename_value("a", "asserted", "Negated")
