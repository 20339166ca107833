"""Run a notebook in this process, where its labs can be asked for frames."""

import contextlib
import io
import linecache
from collections.abc import Iterable
from typing import Any

from mlbook.exercises import use_book


def run_cells(cells: Iterable[Any], names: dict[str, Any] | None = None) -> dict[str, Any]:
    """Run the code cells quietly, starting from a copy of `names`. Return all that is defined."""
    if names is None:
        use_book({})  # an earlier notebook may have brought exercises of its own
    names = dict(names or {"__name__": "__main__"})
    for cell in cells:
        if cell.cell_type == "code":
            # Registering the source lets a traceback quote the cell's lines.
            file = f"<cell {cell.get('id')}>"
            linecache.cache[file] = len(cell.source), None, cell.source.splitlines(True), file
            with contextlib.redirect_stdout(io.StringIO()):
                exec(compile(cell.source, file, "exec"), names)
    return names
