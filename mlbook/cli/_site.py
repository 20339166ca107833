"""`mlbook site`: the book as static pages, for readers without Python."""

import argparse
from typing import Any

from mlbook._publish import PublishError
from mlbook.cli import _arguments
from mlbook.cli._extras import require_extra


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
    _arguments.add_book(parser)
    parser.set_defaults(run=_site)


def _site(options: argparse.Namespace) -> int:
    require_extra("site", "sphinx", "myst_parser", "furo", "math_core", "ziamath")
    from mlbook._publish.site.build import build

    folder = _arguments.folder(options.folder, "the site")
    faults = build(options.book, folder, options.draft)
    print(f"Open {folder / 'index.html'} in a browser, or copy the folder to any web server.")
    if faults:
        raise PublishError("\n  ".join(["the site was built, but with these faults:", *faults]))
    return 0
