"""The secret key, made at first start. It is not in the database, so a backup cannot be used to forge a reset link."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.core.files.storage import FileSystemStorage, storages
from django.utils.functional import SimpleLazyObject

FILE_NAME = "secret_key"


def load_secret_key(home: Path) -> Any:
    if key := os.environ.get("AXONOTE_SECRET_KEY"):
        return key
    # Lazy, as a storage cannot be opened while the settings are being read, and workers never need the key.
    return SimpleLazyObject(_in_storage) if os.environ.get("AXONOTE_STORAGE", "").strip() else _in_folder(home)


def _in_storage() -> str:
    storage = storages["default"]
    return _in_folder(Path(storage.location)) if isinstance(storage, FileSystemStorage) else _in_bucket(storage)


def _in_folder(folder: Path) -> str:
    """The hard link makes the file appear complete, and only once, even if two processes start together."""
    path = folder / FILE_NAME
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            path.hardlink_to(draft.name)
    return path.read_text()


def _in_bucket(storage: Any) -> str:
    """Of two processes that start at once, the conditional write lets one win."""
    from botocore.exceptions import ClientError

    if not storage.exists(FILE_NAME):
        try:
            key = f"{storage.location}/{FILE_NAME}".lstrip("/")
            storage.bucket.Object(key).put(Body=secrets.token_urlsafe(50).encode(), IfNoneMatch="*")
        except ClientError:
            if not storage.exists(FILE_NAME):
                raise
    with storage.open(FILE_NAME) as file:
        return file.read().decode()
