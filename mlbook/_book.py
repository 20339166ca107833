"""Where the notebooks are, and how to run one without a kernel."""

import contextlib
import io
import linecache
from pathlib import Path
from typing import Any

import nbformat

_PACKAGE = Path(__file__).parent
# A wheel carries the notebooks inside the package; a checkout has them beside it.
NOTEBOOKS = (
    _PACKAGE / "notebooks" if (_PACKAGE / "notebooks").is_dir() else _PACKAGE.parent / "notebooks"
)


def notebooks() -> list[Path]:
    """The chapters in order, then the revision sheet."""
    return sorted(NOTEBOOKS.glob("*.ipynb"))


def chapters() -> list[Path]:
    return [path for path in notebooks() if path.name[0].isdigit()]


def read(path: Path) -> Any:
    return nbformat.read(path, as_version=4)


def run_cells(notebook: Any) -> dict[str, Any]:
    """Run the code cells in this process, quietly, and return the names that they define."""
    names: dict[str, Any] = {"__name__": "__main__"}
    for cell in notebook.cells:
        if cell.cell_type == "code":
            # Registering the source lets a traceback quote the cell's lines.
            file = f"<cell {cell.get('id')}>"
            linecache.cache[file] = len(cell.source), None, cell.source.splitlines(True), file
            with contextlib.redirect_stdout(io.StringIO()):
                exec(compile(cell.source, file, "exec"), names)
    return names
