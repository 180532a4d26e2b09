"""What `backup` and `restore` print."""

from pathlib import Path
from typing import Any

from annotator.core.commands import BaseCommand
from annotator.core.template_filters import counted
from models_app.operations.backup.archive import Manifest


def print_summary(command: BaseCommand, sentence: str, path: Path, manifest: Manifest, options: dict[str, Any]) -> None:
    """`sentence` has places for the {contents}, the {path} and the time that the backup was {created}."""
    for name in manifest.missing:
        command.note(f"The stored file {name} was gone when the backup was made.")
    rows, files, created = manifest.rows, len(manifest.files), manifest.created
    if options["json"]:
        counts = {"rows": rows, "files": files, "missing": manifest.missing}
        command.print_json({"path": str(path), "created": created, **counts})
    else:
        contents = f"{counted(rows, 'row')} and {counted(files, 'file')}"
        command.stdout.write(sentence.format(contents=contents, path=path, created=f"{created:%Y-%m-%d %H:%M} UTC"))
