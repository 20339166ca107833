"""The student's own copies of the notebooks. Nothing here writes over a file."""

import json
from pathlib import Path

from mlbook import _book


def copy_missing(folder: Path) -> list[Path]:
    """Copy each notebook that `folder` lacks, and return the copies."""
    folder.mkdir(parents=True, exist_ok=True)
    copies = []
    for original in _book.notebooks():
        copy = folder / original.name
        try:
            with copy.open("xb") as file:
                file.write(original.read_bytes())
        except FileExistsError:
            continue
        except BaseException:
            # Half a chapter would pass for the student's work, and never be replaced.
            copy.unlink(missing_ok=True)
            raise
        copies.append(copy)
    return copies


def remarks(folder: Path) -> list[str]:
    """A line for each copy that began as another edition, or that cannot be read."""
    lines = []
    for original in _book.notebooks():
        remedy = "To get it, rename your copy and run this command again."
        try:
            theirs = _stamp(folder / original.name)
        except (OSError, ValueError, AttributeError):
            lines.append(
                f"{original.name} cannot be read as a notebook. We have a sound one. {remedy}"
            )
        else:
            if theirs != _stamp(original):
                lines.append(f"{original.name} has a newer edition. Yours is untouched. {remedy}")
    return lines


def _stamp(path: Path) -> str | None:
    return json.loads(path.read_bytes()).get("metadata", {}).get("mlbook", {}).get("edition")
