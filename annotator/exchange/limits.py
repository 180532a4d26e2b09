MAX_UPLOAD_BYTES = 1 << 30
# Of all the archives of one import together. A PubMed baseline file unpacks to about 200 MB.
MAX_UNPACKED_BYTES = 4 << 30
MAX_FILES = 200_000
MAX_NESTING = 4
MAX_DOCUMENT_NAME = 300
MAX_ANNOTATOR_NAME = 150
MAX_TERM = 200
