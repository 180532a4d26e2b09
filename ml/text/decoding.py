import logging

# It warns that it could not decode an empty file, which would be a second line in a command's error.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


def decode(data: bytes) -> str:
    """Text as editors and spreadsheets save it: any Unicode with a byte-order mark, UTF-8, or Windows-1252."""
    # Imported late, to keep it out of the start of every command.
    from bs4.dammit import UnicodeDammit

    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
