"""Limits on the size of imported files and of what they hold. docs/importing.md lists them."""

MAX_UPLOAD_BYTES = 1 << 30
# For all the archives of one import together. A PubMed baseline file unpacks to about 200 MB.
MAX_UNPACKED_BYTES = 4 << 30
# Real text compresses 20 times at most. Files that unpack to under ANY_RATIO_BYTES may have any ratio.
MAX_PACKING_RATIO = 200
ANY_RATIO_BYTES = 32 << 20
# For anything that is held in memory whole: a line, a plain text file, or a workbook's XML.
MAX_WHOLE_BYTES = 256 << 20
# From a sheet's first cell to its furthest. The spreadsheet library keeps the empty ones too, at 32 bytes each.
MAX_SHEET_CELLS = 20_000_000
MAX_FILES = 200_000
MAX_NESTING = 4
MAX_DOCUMENT_NAME = 300
MAX_ANNOTATOR_NAME = 150
MAX_TERM = 200
