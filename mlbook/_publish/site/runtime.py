"""What a page needs to run Python: Pyodide, numpy, an editor and a maths typesetter.

Each is fetched once with its registry's own client, which knows the user's mirror and proxy. It is
kept in the user's cache, and checked against its digest at every build.
"""

import hashlib
import shutil
import subprocess
import sys
import tarfile
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path

from mlbook._files import write_whole

_PATIENCE_SECONDS = 180


class UnavailableError(Exception):
    """Why the runtime cannot be had."""


@dataclass(frozen=True)
class _Package:
    file: str
    sha256: str
    command: str
    members: tuple[str, ...] = ()  # of an npm archive; a wheel is served whole


_NUMPY = _Package(
    "numpy-2.6.0rc1-cp314-cp314-pyemscripten_2026_0_wasm32.whl",
    "e716de8a724cf127b8a0accf200d13cc1f985021dfa99894085ea60c16755da8",
    "pip download --no-deps --only-binary=:all: --python-version=3.14 "
    "--platform=pyemscripten_2026_0_wasm32 numpy==2.6.0rc1",
)
_PACKAGES = (
    _Package(
        "pyodide-314.0.8.tgz",
        "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb",
        "npm pack pyodide@314.0.8",
        (
            "package.json",  # it names the licence and the source
            "pyodide.mjs",
            "pyodide.asm.mjs",
            "pyodide.asm.wasm",
            "pyodide-lock.json",
            "python_stdlib.zip",
        ),
    ),
    _Package(
        "codemirror-5.65.20.tgz",
        "0ef6484ea4f71c28c6b3dd146349e79786762fc4b42e5b33befea6201c7fa6c8",
        "npm pack codemirror@5.65.20",
        (
            "LICENSE",
            "lib/codemirror.js",
            "lib/codemirror.css",
            "mode/python/python.js",
            "addon/edit/matchbrackets.js",
        ),
    ),
    _Package(
        "temml-0.14.0.tgz",
        "6be7cc75cd61af39a98fd1d88146732818b042ae665963cf0473b44a44b090e2",
        "npm pack temml@0.14.0",
        ("LICENSE", "dist/temml.min.js"),
    ),
    _NUMPY,
)


def add_runtime(folder: Path) -> str:
    """Put each package in a folder of its name under `folder`. Return the path of numpy's wheel."""
    archives = {package: _fetched(package) for package in _PACKAGES}
    for package, archive in archives.items():
        home = folder / package.file.partition("-")[0]
        home.mkdir(parents=True)
        if not package.members:
            shutil.copyfile(archive, home / package.file)
            continue
        with tarfile.open(archive) as files:
            for member in package.members:
                content = files.extractfile(f"package/{member}")
                assert content is not None
                (home / Path(member).name).write_bytes(content.read())
    return f"numpy/{_NUMPY.file}"


def _fetched(package: _Package) -> Path:
    kept = user_cache_path("mlbook") / package.file
    if not _is_sound(kept, package):
        print(f"Fetching {package.file}", flush=True)
        with TemporaryDirectory(prefix="mlbook-runtime-") as scratch:
            _run(package.command, scratch)
            fetched = Path(scratch, package.file)
            if not _is_sound(fetched, package):
                raise UnavailableError(f"{package.file} does not have the digest that mlbook pins")
            kept.parent.mkdir(parents=True, exist_ok=True)
            write_whole(kept, fetched.read_bytes())
    return kept


def _run(command: str, folder: str) -> None:
    client, *arguments = command.split()
    program = [sys.executable, "-m", "pip"] if client == "pip" else [shutil.which(client) or client]
    try:
        subprocess.run(
            [*program, *arguments],
            cwd=folder,
            check=True,
            capture_output=True,
            timeout=_PATIENCE_SECONDS,
        )
    except FileNotFoundError as error:
        raise UnavailableError(f"{client} is not installed; it comes with Node.js") from error
    except subprocess.SubprocessError as error:
        raise UnavailableError(f"`{command}` failed; it needs the network, once") from error


def _is_sound(file: Path, package: _Package) -> bool:
    return file.is_file() and hashlib.sha256(file.read_bytes()).hexdigest() == package.sha256
