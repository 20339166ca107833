"""The folder that receives the site. Only files that an earlier build listed are replaced."""

import shutil
from pathlib import Path

from mlbook.cli._errors import CommandError

_LIST = ".mlbook-site"


def require_ours(folder: Path) -> None:
    """Refuse before the slow part. Hidden entries, such as .git, may be there."""
    if folder.exists() and not folder.is_dir():
        raise CommandError(f"{folder} is a file. Name a new or empty folder for the site.")
    folder.mkdir(parents=True, exist_ok=True)
    others = [path.name for path in folder.iterdir() if not path.name.startswith(".")]
    if others and not (folder / _LIST).exists():
        raise CommandError(f"{folder} already holds {min(others)}. Name a new or empty folder.")
    (folder / _LIST).touch()


def move_in(site: Path, folder: Path) -> None:
    listed = set((folder / _LIST).read_text(encoding="utf-8").splitlines())
    new, present = _files(site), _files(folder)
    if clashes := (new & present) - listed:
        raise CommandError(f"{folder / min(clashes)} is not from a build. Move it and try again.")
    for name in present & listed:
        (folder / name).unlink()
    # Listing first lets the next build clear up after one that is interrupted.
    (folder / _LIST).write_text("\n".join(sorted(new)), encoding="utf-8")
    for name in new:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(site / name, folder / name)
    # Without this, GitHub Pages leaves out Sphinx's _static folder.
    (folder / ".nojekyll").touch()


def _files(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
