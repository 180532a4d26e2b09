"""What the pool is compared with before there are labels. Importable without torch."""

from ml.schema import Schema


def target_descriptions(schema: Schema) -> list[str]:
    """For each target label in use, its definition and example, or its name if it has neither."""
    labels = (label for label in schema.labels if label.target and label.offered)
    return [f"{label.definition} {label.example}".strip() or label.name for label in labels]
