"""Checks the size that a zip declares for a member, on which the limits on unpacking rely."""

import bz2
import copy
import lzma
import zipfile
from collections.abc import Iterator

_BLOCK = 1 << 16


def check_declared_size(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> None:
    # An LZMA stream that has no end mark may give a few bytes past its end.
    left = entry.file_size + (_BLOCK if entry.compress_type == zipfile.ZIP_LZMA else 0)
    for block in _blocks(archive, entry):
        if (left := left - len(block)) < 0:
            raise zipfile.BadZipFile(f"{entry.filename!r} is larger than the archive says")


def _blocks(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[bytes]:
    """All that the member unpacks to, a little at a time. zipfile itself would stop at the declared size."""
    unbounded = copy.copy(entry)
    unbounded.file_size = 1 << 62
    del unbounded.CRC
    decompressor: bz2.BZ2Decompressor | lzma.LZMADecompressor
    if entry.compress_type in (zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA):
        # zipfile unpacks these without a limit on one block, so it is asked for the packed bytes.
        unbounded.compress_type = zipfile.ZIP_STORED
    with archive.open(unbounded) as file:
        if entry.compress_type == zipfile.ZIP_BZIP2:
            decompressor = bz2.BZ2Decompressor()
        elif entry.compress_type == zipfile.ZIP_LZMA:
            # Zip's header is 4 bytes and then LZMA's 5 of properties. An .lzma file's is those 5 and then a size.
            decompressor = lzma.LZMADecompressor(lzma.FORMAT_ALONE)
            decompressor.decompress(file.read(9)[4:] + b"\xff" * 8)
        else:
            yield from iter(lambda: file.read(_BLOCK), b"")
            return
        while not decompressor.eof and (packed := file.read(_BLOCK)):
            yield decompressor.decompress(packed, _BLOCK)
            while not (decompressor.eof or decompressor.needs_input):
                yield decompressor.decompress(b"", _BLOCK)
