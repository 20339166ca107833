"""Find each student's files in a folder or a zip, and read a notebook from one.

A zip is never unpacked: its members are read into memory, one at a time.
"""

import json
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from mlbook.homework._homework import HomeworkError

LARGEST_FILE, LARGEST_ZIP, MOST_FILES = 50 * 10**6, 5 * 10**9, 20_000

# Moodle: "Ada Lovelace_1234_assignsubmission_file_/hw.ipynb", with or without the folder.
# Canvas: "lovelaceada_LATE_1234_56789_hw.ipynb", where 56789 is the file's number.
_NAMED_BY_PLATFORM = re.compile(
    r"(.+?)_(\d+)_assignsubmission_|([^_]+)_(?:late_)?(\d+)_\d{2,}_.", re.IGNORECASE
)
_LITTER = "__MACOSX", "Thumbs.db", "desktop.ini"


class NoNotebook(ValueError):
    pass


@dataclass(frozen=True)
class File:
    name: str
    open: Callable[[], IO[bytes]]

    def notebook(self) -> tuple[list[tuple[str, str]], dict[str, Any]]:
        """The kind and the text of each cell, and the metadata. Saved outputs play no part."""
        try:
            with self.open() as stream:
                content = stream.read(LARGEST_FILE + 1)
        except Exception as error:  # zipfile has a different error for each kind of damage
            raise NoNotebook(f"{self.name} cannot be read ({error})") from error
        if len(content) > LARGEST_FILE:
            raise NoNotebook(f"{self.name} is over {LARGEST_FILE // 10**6} MB")
        try:
            notebook = json.loads(content)
            cells = [(str(cell["cell_type"]), _text(cell)) for cell in notebook["cells"]]
            return cells, dict(notebook.get("metadata", {}))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise NoNotebook(f"{self.name} is not a notebook") from error


@contextmanager
def submissions(path: Path) -> Iterator[dict[str, list[File]]]:
    """Each student's files, in the order of the students' names."""
    if path.is_dir():
        found = (file for file in path.rglob("*") if file.is_file())
        files = [File(file.relative_to(path).as_posix(), partial(_open, file)) for file in found]
        yield _by_student(files, path)
        return
    try:
        archive = zipfile.ZipFile(path)
    except zipfile.BadZipFile as error:
        raise HomeworkError(f"{path} is neither a folder nor a sound zip file.") from error
    with archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
        if sum(member.file_size for member in members) > LARGEST_ZIP:
            raise HomeworkError(f"{path} would unpack to more than {LARGEST_ZIP // 10**9} GB.")
        yield _by_student([File(m.filename, partial(archive.open, m)) for m in members], path)


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _by_student(files: list[File], path: Path) -> dict[str, list[File]]:
    if len(files) > MOST_FILES:
        raise HomeworkError(f"{path} holds more than {MOST_FILES:,} files.")
    placed = [(parts, file) for file in files if (parts := _parts(file.name))]
    if not placed:
        raise HomeworkError(f"{path} holds no files to mark.")
    depth = _wrapping_folders([parts for parts, _ in placed])
    students: dict[str, list[File]] = {}
    for parts, file in sorted(placed, key=lambda pair: pair[0]):
        students.setdefault(_student(parts[depth:]), []).append(file)
    return dict(sorted(students.items(), key=lambda item: item[0].casefold()))


def _parts(name: str) -> list[str]:
    """The steps of a path, or none if an operating system or Jupyter left the file there."""
    parts = [part for part in re.split(r"[/\\]", name) if part.strip(".")]
    return [] if any(part.startswith(".") or part in _LITTER for part in parts) else parts


def _wrapping_folders(paths: list[list[str]]) -> int:
    """How many folders hold everybody's files, as when a folder is zipped whole."""
    depth = 0
    while len(paths) > 1 and all(p[depth:-1] and p[depth] == paths[0][depth] for p in paths):
        if _NAMED_BY_PLATFORM.match(paths[0][depth]):
            break
        depth += 1
    return depth


def _student(parts: list[str]) -> str:
    for part in parts[:2]:
        if found := _NAMED_BY_PLATFORM.match(part):
            return "_".join(filter(None, found.groups()))
    return parts[0] if len(parts) > 1 else PurePosixPath(parts[0]).stem


def _text(cell: dict[str, Any]) -> str:
    source = "".join(cell["source"])
    return f"{source}\n[See the notebook for its picture.]" if cell.get("attachments") else source
