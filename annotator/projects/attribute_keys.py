"""The key that sets each attribute in the editor."""

from ml.schema import Schema

# Letters pick mentions, digits give labels, and the other capitals are commands. Browsers use none of these.
ATTRIBUTE_KEYS = (".", ";", "=", "Shift+V", "Shift+Y", "Shift+Z", "Shift+I", "Shift+J", "<", ">", "\\", ":", "_", "|")


def attribute_keys(schema: Schema) -> list[str | None]:
    """One for each of `schema.attributes`. A retired attribute keeps its key, so no key comes to mean another.

    Those past the last key get None, and are set by mouse or from the editor's palette.
    """
    return [ATTRIBUTE_KEYS[at] if at < len(ATTRIBUTE_KEYS) else None for at in range(len(schema.attributes))]
