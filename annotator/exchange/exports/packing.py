"""Pieces of files, made ready to send."""

import io
import zipfile
from collections.abc import Iterable, Iterator

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

Files = Iterator[tuple[str, Iterable[bytes]]]

BLOCK = 1 << 16


class _Pipe(io.BytesIO):
    """Is emptied as it fills. It cannot seek, so zipfile never goes back."""

    def seek(self, *_: int) -> int:
        raise OSError("a stream has no way back")

    def drain(self) -> bytes:
        data = self.getvalue()
        super().seek(0)
        self.truncate()
        return data


def gathered(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """In blocks: a server makes a system call for each piece."""
    pipe = _Pipe()
    for piece in pieces:
        pipe.write(piece)
        if pipe.tell() >= BLOCK:
            yield pipe.drain()
    yield pipe.drain()


def zipped(files: Files) -> Iterator[bytes]:
    """The entries carry no date, so the same files give the same zip."""
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        for name, pieces in files:
            with archive.open(name, "w") as entry:
                for piece in pieces:
                    entry.write(piece)
                    if pipe.tell() >= BLOCK:
                        yield pipe.drain()
    yield pipe.drain()


def attachment(name: str, pieces: Iterable[bytes], **headers: str) -> StreamingHttpResponse:
    named = {"Content-Disposition": content_disposition_header(True, name), **headers}
    return StreamingHttpResponse(pieces, content_type="application/octet-stream", headers=named)
