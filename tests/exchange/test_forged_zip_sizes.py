"""A zip whose directory understates a member's size is refused before the member is unpacked into memory."""

import io
import tracemalloc
import zipfile
import zlib

import pytest

from annotator.exchange.formats.records import InputFile
from annotator.exchange.imports.unpack import unpack
from ml.errors import InputError

TEXT = b"The vagus nerve supplies the stomach. "
METHODS = [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA]


def zipped(name, content, method, declared=None):
    """The checksum is that of the declared part, so it does not give the forgery away."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        archive.writestr(name, content)
        if declared:
            entry = archive.getinfo(name)
            entry.file_size, entry.CRC = declared, zlib.crc32(content[:declared])
    return InputFile("papers.zip", file.getvalue())


def read(source):
    with unpack([source]) as unpacked:
        return [file.data for file in unpacked.files]


@pytest.mark.parametrize("method", METHODS)
def test_a_sound_zip_is_read_whatever_its_compression(method):
    assert read(zipped("a.txt", TEXT * 10_000, method)) == [TEXT * 10_000]


@pytest.mark.parametrize(
    ("name", "method"),
    [("a.txt", zipfile.ZIP_BZIP2), ("a.txt", zipfile.ZIP_LZMA), *(("xl/workbook.xml", each) for each in METHODS)],
)
def test_a_member_that_is_larger_than_it_says_is_refused_in_little_memory(name, method):
    source = zipped(name, bytes(24 << 20), method, declared=100)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="larger than the archive says"):
            read(source)
        assert tracemalloc.get_traced_memory()[1] < 16 << 20
    finally:
        tracemalloc.stop()
