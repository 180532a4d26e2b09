"""Streaming an export: joining small pieces into blocks, zipping files, and the HTTP response."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

OutputFiles = Iterator[tuple[str, Iterable[bytes]]]

BLOCK = 1 << 16


class _Pipe(io.RawIOBase):
    """A write buffer that is drained as it fills. It cannot seek or tell, so zipfile counts the bytes itself."""

    def __init__(self) -> None:
        self.held = bytearray()

    def write(self, data: Any) -> int:
        self.held += data
        return len(data)

    def drain(self) -> bytes:
        data, self.held = bytes(self.held), bytearray()
        return data


def in_blocks(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Joins small pieces, since the web server makes a system call for each one."""
    pipe = _Pipe()
    for piece in pieces:
        pipe.write(piece)
        if len(pipe.held) >= BLOCK:
            yield pipe.drain()
    yield pipe.drain()


def zipped(files: OutputFiles) -> Iterator[bytes]:
    """The entries carry no date, so the same files give the same zip."""
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        for name, pieces in files:
            with archive.open(name, "w") as entry:
                for piece in pieces:
                    entry.write(piece)
                    if len(pipe.held) >= BLOCK:
                        yield pipe.drain()
    yield pipe.drain()


def attachment(name: str, pieces: Iterable[bytes], **headers: str) -> StreamingHttpResponse:
    named = {"Content-Disposition": content_disposition_header(True, name), **headers}
    return StreamingHttpResponse(pieces, content_type="application/octet-stream", headers=named)
