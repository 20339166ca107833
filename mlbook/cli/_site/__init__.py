"""`mlbook site`: the book as static pages, for readers without Python."""

import argparse
from pathlib import Path
from typing import Any

from mlbook.cli._errors import CommandError, require_extra


def add_command(commands: Any) -> None:
    parser = commands.add_parser(
        "site",
        help="build the book as web pages that need no Python",
        description="Build the book as web pages whose sliders work with no kernel and no network. "
        "It takes a few minutes. Building again replaces only the files of the earlier build.",
    )
    parser.add_argument("folder", metavar="DIR", help="a new or empty folder, or an earlier build")
    parser.add_argument(
        "--draft",
        action="store_true",
        help="a quick build for checking the text: each slider has only its start and its ends",
    )
    parser.set_defaults(run=_site)


def _site(options: argparse.Namespace) -> int:
    require_extra("site", "sphinx", "myst_parser", "furo", "math_core", "ziamath")
    from mlbook.cli._site._build import build

    folder = Path(options.folder).expanduser().resolve()
    faults = build(folder, options.draft)
    print(f"Open {folder / 'index.html'} in a browser, or copy the folder to any web server.")
    if faults:
        raise CommandError("\n  ".join(["the site was built, but with these faults:", *faults]))
    return 0
