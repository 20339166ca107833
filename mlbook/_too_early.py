"""An IPython extension that says what to run when one of our notebooks' cells is run too early.

Every kernel of the environment loads it, since a student's first cell may come before any import.
It does nothing until a NameError, and then only in a notebook that mlbook has stamped.
"""

import json
import os
import symtable
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

Cell = dict[str, Any]

_latest: dict[str, Any] = {}


def load_ipython_extension(shell: Any) -> None:
    def before(cell: Any) -> None:
        _latest.update(folder=Path(shell.starting_dir), code=cell.raw_cell, cell_id=cell.cell_id)

    def after(result: Any) -> None:
        if advice := advice_on(result and result.error_in_exec):
            print(advice, file=sys.stderr)

    shell.events.register("pre_run_cell", before)
    shell.events.register("post_run_cell", after)


def advice_on(error: BaseException | None) -> str:
    """What to run, if an earlier cell defines a name that the latest one lacked. Else nothing."""
    if isinstance(error, NameError) and _latest:
        return _advice(error.name, _cells_above(**_latest))
    return ""


def _advice(name: str | None, cells: list[Cell]) -> str:
    place = "at the top of this notebook"
    for cell in cells:
        first_line = _source(cell).strip().partition("\n")[0]
        if cell["cell_type"] == "markdown" and first_line.startswith("## "):
            place = f"under “{first_line[3:]}”"
        elif cell["cell_type"] == "code" and name in _defined_by(_source(cell)):
            return (
                f"This cell needs `{name}` from an earlier one, which has not been run yet.\n"
                f"Choose Run ▸ Run All Cells. Or run the cell {place} that begins `{first_line}`."
            )
    return ""


def _cells_above(folder: Path, code: str, cell_id: str | None) -> list[Cell]:
    """The saved cells before the one that ran, or all of them if that one is not saved yet."""
    # Jupyter's server names the notebook. Elsewhere, or after a renaming, the cell identifies it.
    named = folder / os.environ.get("JPY_SESSION_NAME", "")
    for cells in _ours([named] if named.is_file() else sorted(folder.glob("*.ipynb"))):
        by_id = [place for place, cell in enumerate(cells) if cell_id and cell.get("id") == cell_id]
        if places := by_id or [place for place, cell in enumerate(cells) if _source(cell) == code]:
            return cells[: places[0]]
        if named.is_file():
            return cells
    return []


def _ours(notebooks: list[Path]) -> Iterator[list[Cell]]:
    for path in notebooks:
        with suppress(OSError, ValueError, LookupError, TypeError):
            notebook = json.loads(path.read_bytes())
            if {"mlbook", "mlbook_homework"} & set(notebook["metadata"]):
                yield notebook["cells"]


def _defined_by(code: str) -> list[str]:
    try:
        symbols = symtable.symtable(code, "cell", "exec").get_symbols()
    except SyntaxError:
        return []
    return [symbol.get_name() for symbol in symbols if symbol.is_assigned() or symbol.is_imported()]


def _source(cell: Cell) -> str:
    return "".join(cell["source"])
