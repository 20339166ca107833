"""Read a notebook, and write a file so that an interruption never leaves half of it."""

import os
from pathlib import Path
from typing import Any

import nbformat

from mlbook._publish import PublishError


def read_notebook(path: Path) -> Any:
    try:
        return nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
    except Exception as error:  # nbformat has a different error for each way of being broken
        raise PublishError(f"{path} cannot be read as a notebook: {error}") from error


def stamp_of(notebook: Any) -> dict[str, str]:
    """The `edition` that a build gave the notebook, and its `book` unless that is ours."""
    return notebook.metadata.get("mlbook", {})


def write_whole(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}.unfinished")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
