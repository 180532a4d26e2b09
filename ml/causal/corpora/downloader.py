"""Downloads the catalogue's corpora from their pinned addresses, and verifies their checksums."""

import hashlib
import time
from collections.abc import Iterator
from http.client import HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.error import HTTPError
from urllib.request import urlopen

from ml.causal.corpora.catalogue import CATALOGUE, ORIGIN, PublishedFile
from ml.errors import InputError
from ml.nn.progress import Progress

# Seconds that the server may stay silent.
READ_TIMEOUT = 30.0
# Seconds allowed for one file; the largest is 3 MB. READ_TIMEOUT alone would not stop a server that trickles.
FILE_TIMEOUT = 900.0
_CHUNK = 1 << 16


class _FetchError(Exception):
    pass


def download(folder: Path, progress: Progress, *, origin: str = ORIGIN) -> None:
    """Fills `folder` with a folder for each corpus. Complete files are kept, so a second call resumes.

    `progress` counts bytes.
    """
    total = sum(file.size for entry in CATALOGUE.values() for file in entry.files)
    done = 0
    for corpus, entry in CATALOGUE.items():
        for file in entry.files:
            target = folder / corpus / file.name
            if not _is_complete(target, file):
                body = bytearray()
                address = entry.address_of(file, origin)
                try:
                    for chunk in _verified_chunks(address, file):
                        body += chunk
                        progress(done + len(body), total)
                    _save(body, target)
                except _FetchError as error:
                    raise InputError(
                        f"could not download {corpus}/{file.name} from {address}: {error}. "
                        "Try again, or give a folder that holds the corpora"
                    ) from None
            progress(done := done + file.size, total)


def _is_complete(target: Path, file: PublishedFile) -> bool:
    try:
        return target.stat().st_size == file.size and hashlib.sha256(target.read_bytes()).hexdigest() == file.sha256
    except OSError:
        return False


def _verified_chunks(address: str, file: PublishedFile) -> Iterator[bytes]:
    """Raises by the end of the iteration if the size or the checksum is not the published one."""
    digest = hashlib.sha256()
    size = 0
    for chunk in _chunks(address):
        if (size := size + len(chunk)) > file.size:
            raise _FetchError(f"it is larger than the {file.size:,} bytes that were published")
        digest.update(chunk)
        yield chunk
    if size < file.size:
        raise _FetchError(f"it ended after {size:,} of {file.size:,} bytes")
    if digest.hexdigest() != file.sha256:
        raise _FetchError("its checksum is not that of the published file")


def _chunks(address: str) -> Iterator[bytes]:
    deadline = time.monotonic() + FILE_TIMEOUT
    try:
        with urlopen(address, timeout=READ_TIMEOUT) as response:
            # read() would wait for a full chunk, however long that took.
            while chunk := response.read1(_CHUNK):
                if time.monotonic() > deadline:
                    raise _FetchError(f"it took more than {FILE_TIMEOUT:g} seconds")
                yield chunk
    except HTTPError as error:
        with error:
            raise _FetchError(f"the server answered HTTP {error.code}") from None
    except (OSError, HTTPException) as error:
        raise _FetchError(f"the connection failed ({getattr(error, 'reason', error)})") from None


def _save(body: bytearray, target: Path) -> None:
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        # Beside the target, since only a rename within one file system is atomic.
        with TemporaryDirectory(prefix=".", dir=target.parent) as temporary:
            partial_file = Path(temporary, "draft")
            partial_file.write_bytes(body)
            partial_file.replace(target)
    except OSError as error:
        raise _FetchError(f"it cannot be saved in {target.parent} ({error.strerror})") from None
