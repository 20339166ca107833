"""Set up a private environment in .venv if need be, then open, present, build or test the book.

    python run.py [DIR]             open the workbook
    python run.py present CHAPTER   show a chapter as slides
    python run.py site DIR          build the static site
    python run.py new BOOK          copy the sources, to make a book of your own
    python run.py build [BOOK]      build a book's notebooks from its sources
    python run.py test [--all]      run the tests; with --all, those in a browser too
    python run.py lint              run ruff and mypy

Further arguments go to the command. Only the first use of each needs the network.
"""

import hashlib
import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
EXTRAS = {
    "open": "",
    "new": "",
    "build": "",
    "present": "[slides]",
    "site": "[site]",
    "test": "[test]",
    "lint": "[dev]",
}


def set_up(extra: str) -> None:
    """Install once for each extra, and again when the dependencies change or the folder moves."""
    wanted = (ROOT / "pyproject.toml").read_bytes() + f"{ROOT}{extra}".encode()
    receipt = ENVIRONMENT / f"installed-{hashlib.sha256(wanted).hexdigest()[:12]}"
    if receipt.exists() and PYTHON.exists():
        return
    print(f"Installing into {ENVIRONMENT}. This takes a minute or two, once.", flush=True)
    if not (PYTHON.exists() and any(ENVIRONMENT.glob("installed-*"))):
        venv.create(ENVIRONMENT, with_pip=True, clear=True, symlinks=os.name != "nt")
    if module("pip", "install", "--quiet", "--editable", f".{extra}", folder=ROOT):
        sys.exit("The installation failed, for the reason above. It needs the network.")
    receipt.touch()


def module(*arguments: str, folder: "Path | None" = None) -> int:
    path = f"{PYTHON.parent}{os.pathsep}{os.environ.get('PATH', '')}"
    child = subprocess.Popen(
        [PYTHON, "-m", *arguments], cwd=folder, env={**os.environ, "PATH": path}
    )
    # Ctrl+C reaches the child too, and Jupyter asks before it quits: wait for its decision.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: child.terminate())
    status = child.wait()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    return status


def main(arguments: "list[str]") -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this file runs before pip can check
        sys.exit(f"mlbook needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    if arguments[:1] in (["-h"], ["--help"]):
        print(__doc__)
        return 0
    command, *rest = arguments if arguments and arguments[0] in EXTRAS else ["open", *arguments]
    set_up(EXTRAS[command])
    if command == "test":
        workers = ["--numprocesses=auto", "--maxprocesses=4", "--dist=loadgroup"]
        return module("pytest", *workers, *rest, folder=ROOT)
    if command == "lint":
        checks = [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"]]
        return max(module(*check, folder=ROOT) for check in checks)
    return module("mlbook", command, *rest)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
