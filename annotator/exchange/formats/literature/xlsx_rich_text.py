"""Superscripts and subscripts in XLSX cells.

The spreadsheet library drops formatting, which would turn 10⁵ into 105.
"""

import io
import re
import zlib
from zipfile import BadZipFile, ZipFile

from annotator.exchange.formats.math_notation import without_script_tags

# The text of a cell, whether it is shared or written in the sheet.
_STRING = re.compile(r"<(si|is)>((?:[^<]++|<(?!/?(?:si|is)>))*+)</\1>")
_TEXT = re.compile(r"<t(?:\s[^<>]*)?>([^<]*)</t>")
_ALIGNED = re.compile(r"""<vertAlign\s+val=["'](su[bp])(?:er)?script""")


def with_plain_scripts(workbook: bytes) -> bytes:
    """The workbook with its superscripts and subscripts rewritten as plain text, as in the other formats."""
    try:
        with ZipFile(io.BytesIO(workbook)) as archive:
            names = [name for name in dict.fromkeys(archive.namelist()) if name.endswith((".xml", ".rels"))]
            shaped = [name for name in names if re.search("sharedStrings|worksheets/", name)]
            if not any(b"<vertAlign" in archive.read(name) for name in shaped):
                return workbook
            plain = io.BytesIO()
            with ZipFile(plain, "w") as copy:
                for name in names:
                    xml = archive.read(name)
                    copy.writestr(name, _STRING.sub(_plain, xml.decode()) if name in shaped else xml)
            return plain.getvalue()
    except (BadZipFile, EOFError, RuntimeError, UnicodeDecodeError, zlib.error):
        # The spreadsheet library will report what is wrong with the file.
        return workbook


def _plain(string: re.Match[str]) -> str:
    if not _ALIGNED.search(string[2]):
        return string[0]
    marked = ""
    # What follows the last run is a guide to pronunciation.
    for run in string[2].split("</r>")[:-1]:
        text, aligned = "".join(_TEXT.findall(run)), _ALIGNED.search(run)
        marked += f"<{aligned[1]}>{text}</{aligned[1]}>" if aligned else text
    return f'<{string[1]}><t xml:space="preserve">{without_script_tags(marked)}</t></{string[1]}>'
