"""What a student has done in the whole book. docs/progress.md describes the file."""

import os
from functools import cache
from pathlib import Path

from mlbook._progress.file import ProgressFile
from mlbook._progress.record import Progress
from mlbook._shell import running_shell

__all__ = ["Progress", "ProgressFile", "current"]

_FOLDER_AT_IMPORT = Path.cwd()


@cache
def current() -> Progress:
    """The progress of this process's student. With MLBOOK_PROGRESS=off it is in memory only."""
    if os.environ.get("MLBOOK_PROGRESS") == "off":
        return Progress()
    # A kernel starts in its notebook's folder, and remembers that whatever os.chdir does later.
    shell = running_shell()
    return ProgressFile(Path(shell.starting_dir if shell else _FOLDER_AT_IMPORT))
