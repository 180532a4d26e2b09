"""How today's schema differs from the one that a model version was trained under."""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from ml.relations.classes import classes_of
from ml.relations.schema_changes import current_classes
from ml.schema import NO_RELATION, Schema, SchemaTerm
from models_app.learning.models import ModelVersion


def trained_schema(version: ModelVersion, today: Schema) -> Schema:
    if version.schema_json:
        return msgspec.json.decode(version.schema_json, type=Schema)
    # Versions made by 0.1.0 recorded only the names of their labels.
    scored = {current_names(today.labels).get(name) for name in version.test.get("confusion", {}).get("labels", ())}
    return replace(today, labels=tuple(replace(each, merged_into=None) for each in today.labels if each.name in scored))


def current_names(terms: Sequence[SchemaTerm]) -> dict[str, str]:
    """Maps each former name to today's. Merges are not followed: scores counted for two labels stay in two rows."""
    return {name: term.name for term in terms for name in (term.name, *term.former_names)}


def scored_labels(version: ModelVersion, today: Schema) -> list[str]:
    """The labels that the version's overall scores cover."""
    trained, names = trained_schema(version, today), current_names(today.labels)
    return [names.get(label.name, label.name) for label in trained.current_labels if label.target]


def not_learnt(version: ModelVersion, today: Schema) -> list[str]:
    """Phrases for the schema changes that need another training. Renames, merges and retirements do not."""
    trained = trained_schema(version, today)
    types = {today.type_names.get(name) for name in trained.type_names.values()}
    gaps = [
        f"the mention type “{each.name}”" for each in today.mention_types if each.offered and each.name not in types
    ]
    if not today.labels:
        return gaps
    if not trained.labels:
        return ["any relation label", *gaps]
    before = classes_of(trained)
    pairs = list(zip(before, current_classes(before, today), strict=True))
    for label in (each for each in today.labels if each.offered and each.name != NO_RELATION):
        sources = [old for old, new in pairs if new.label == label.name]
        if not sources:
            gaps.append(f"the label “{label.name}”")
        elif label.directed and not any(old.direction for old in sources):
            gaps.append(f"the direction of “{label.name}”")
        elif all(old.target != label.target for old in sources):
            gaps.append(f"that “{label.name}” is {'now' if label.target else 'no longer'} a target")
    return gaps


def renamed_scores(test: dict[str, Any], today: Schema) -> dict[str, Any]:
    """A version's stored scores, under today's names."""
    labels, types, test = current_names(today.labels), current_names(today.mention_types), dict(test)

    def renamed(rows: dict[str, Any], names: dict[str, str]) -> dict[str, Any]:
        return {names.get(name, name): row for name, row in rows.items()}

    if "labels" in test:
        test["labels"] = renamed(test["labels"], labels if "confusion" in test else types)
    if confusion := test.get("confusion"):
        test["confusion"] = confusion | {"labels": [labels.get(name, name) for name in confusion["labels"]]}
    if mentions := test.get("mentions"):
        test["mentions"] = mentions | {
            by: mentions[by] | {"types": renamed(mentions[by]["types"], types)} for by in ("tagger", "vocabulary")
        }
    return test
