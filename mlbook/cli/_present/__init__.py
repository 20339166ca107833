"""`mlbook present`: a chapter as slides, with its labs live."""

import argparse
import re
from pathlib import Path
from typing import Any

from mlbook import _book
from mlbook.cli._errors import CommandError, require_extra

_LAST_PORT = 65535


def add_command(commands: Any) -> None:
    parser = commands.add_parser(
        "present",
        help="show a chapter as slides, with live labs",
        description="Show a chapter as slides, with live labs, to this computer only. "
        "PageDown and PageUp turn the slides, F fills the screen, and M lists the other keys.",
    )
    parser.add_argument(
        "chapter",
        metavar="CHAPTER",
        help="a number (1), a name (regression) or the path of your own notebook",
    )
    parser.add_argument("--port", type=int, default=0, help="default: any free port")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.set_defaults(run=_present)


def find_notebook(chapter: str) -> Path:
    """The notebook at this path, or else the book's chapter of this number or name."""
    path = Path(chapter).expanduser()
    if path.suffix.lower() == ".ipynb" and path.is_file():
        return _readable(path.resolve())
    wanted = re.sub(r"[ -]", "_", chapter.lower())
    listing = ""
    for notebook in _book.chapters():
        number, _, name = notebook.stem.partition("_")
        if wanted in (number, str(int(number)), name, notebook.stem):
            return notebook
        listing += f"\n  {int(number)}  {name}"
    raise CommandError(
        f"{chapter!r} is neither a chapter nor the path of an .ipynb file. "
        f"The chapters are:{listing}"
    )


def _readable(path: Path) -> Path:
    try:
        _book.read(path)
    except Exception as error:  # nbformat has a different error for each way of being broken
        raise CommandError(f"{path} cannot be read as a notebook: {error}") from error
    return path


def _present(options: argparse.Namespace) -> int:
    notebook = find_notebook(options.chapter)
    if not 0 <= options.port <= _LAST_PORT:
        raise CommandError(f"--port is {options.port}, but it must be from 0 to {_LAST_PORT}.")
    require_extra("slides", "voila")

    from mlbook.cli._present._server import serve

    serve(notebook, options.port, open_browser=not options.no_browser)
    return 0
