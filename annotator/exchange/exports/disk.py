"""Writing an export to disk. A failed export leaves the old files in place, and a user's files are never touched."""

import hashlib
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

import msgspec

from annotator.exchange.exports.streaming import OutputFiles
from ml.errors import InputError

# Lists the files that an export wrote in a folder, with checksums. The next export may replace only these.
MANIFEST = ".axonote-export"


def check_output(output: Path, *, folder: bool) -> None:
    fits = output.is_dir() if folder else output.is_file()
    if not output.parent.is_dir() or (output.exists() and not fits):
        wanted = "a folder or a .zip" if folder else "a file"
        raise InputError(f"Cannot write {output}: give the name of {wanted}, in a folder that exists.")


def save_file(output: Path, pieces: Iterable[bytes]) -> None:
    with tempfile.TemporaryDirectory(dir=output.parent, prefix=".") as folder:
        draft = Path(folder, output.name)
        _write(draft, pieces)
        draft.replace(output)


def save_folder(output: Path, files: OutputFiles) -> None:
    is_new = not output.exists()
    with tempfile.TemporaryDirectory(dir=output.parent if is_new else output, prefix=".") as scratch:
        draft = Path(scratch, "export")
        draft.mkdir()
        written = {name: _write(draft / _inside(name), pieces) for name, pieces in files}
        (draft / MANIFEST).write_bytes(msgspec.json.encode(written))
        if is_new:
            draft.rename(output)
        else:
            _merge(draft, output, written)


def replaceable_files(output: Path, written: Mapping[str, str | None]) -> set[str]:
    """The files in `output` that a new export would replace. Raises if one of them was written or edited by a user.

    `written` has the new files' checksums, or None where one is not known yet.
    """
    earlier = _manifest(output)
    present = {name: _checksum(output / _inside(name)) for name in (*earlier, *written) if (output / name).exists()}
    for name, checksum in present.items():
        if name in earlier and checksum != earlier[name] and checksum != written.get(name):
            raise InputError(f"{output / name} was changed since it was exported. Move it, or choose another folder.")
        if name not in earlier and checksum != written[name]:
            raise InputError(f"{output / name} is not from an earlier export. Move it, or choose another folder.")
    return set(present)


def _merge(draft: Path, output: Path, written: dict[str, str]) -> None:
    for name in replaceable_files(output, written) - written.keys():
        (output / name).unlink()
    for name in (*written, MANIFEST):
        (output / name).parent.mkdir(parents=True, exist_ok=True)
        (draft / name).replace(output / name)


def _manifest(output: Path) -> dict[str, str]:
    with suppress(FileNotFoundError, msgspec.DecodeError):
        return msgspec.json.decode((output / MANIFEST).read_bytes(), type=dict[str, str])
    return {}


def _inside(name: str) -> Path:
    path = Path(name)
    if path.anchor or ".." in path.parts:
        raise InputError(f"The file {name!r} would lie outside the export's folder.")
    return path


def _write(path: Path, pieces: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("xb") as file:
        for piece in pieces:
            digest.update(piece)
            file.write(piece)
    return digest.hexdigest()


def _checksum(path: Path) -> str:
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
