"""`mlbook open`: the student's own copy of the book, in JupyterLab."""

import argparse
import os
import sys
from pathlib import Path
from typing import Any

from mlbook import _book
from mlbook.cli import _copies
from mlbook.cli._errors import CommandError

_DEFAULT_FOLDER = "my-mlbook"
COPY_ONLY = "--copy-only"


def add_command(commands: Any) -> None:
    parser = commands.add_parser(
        "open",
        help="copy the chapters to your own folder and start JupyterLab there",
        description="Copy the chapters to your own folder, never over a file that is there, and "
        "start JupyterLab in it. Other options, such as --port 8890, go to JupyterLab.",
        usage="mlbook open [DIR] [--copy-only] [JupyterLab options]",
    )
    parser.add_argument("folder", nargs="?", metavar="DIR", help=f"default: {_DEFAULT_FOLDER}")
    parser.add_argument(COPY_ONLY, action="store_true", help="do not start JupyterLab")
    parser.set_defaults(run=_open)


def is_switch(option: str) -> bool:
    """Whether this option of JupyterLab's, such as --no-browser, takes no value."""
    from jupyterlab.labapp import LabApp

    return option.removeprefix("--") in LabApp.flags


def _open(options: argparse.Namespace) -> int:
    folder = Path(options.folder or _DEFAULT_FOLDER).expanduser().resolve()
    if folder.exists() and not folder.is_dir():
        raise CommandError(f"{folder} is a file. Name a folder for your copy of the book.")
    copies = _copies.copy_missing(folder)
    print(f"Your work is in {folder}" + f" ({len(copies)} notebooks copied)" * bool(copies))
    for line in _copies.remarks(folder):
        print(line)
    if options.copy_only:
        return 0
    sys.stdout.flush()

    from jupyterlab.labapp import LabApp

    os.chdir(folder)
    start = f"--LabApp.default_url=/lab/tree/{_book.chapters()[0].name}"
    LabApp.launch_instance(argv=[start, *options.jupyter_options])
    return 0
