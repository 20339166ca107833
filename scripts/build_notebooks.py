"""Generate the notebooks from their sources in notebooks/src, and run them to store the outputs."""

import argparse
import copy
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient
from notebook_sources import notebook_from, sources

from mlbook import _book
from mlbook._save_hook import drop_widget_views


def build(source: Path, keep_outputs: bool = False) -> None:
    notebook, target = notebook_from(source), _book.NOTEBOOKS / f"{source.stem}.ipynb"
    stored = code_cells(_book.read(target)) if keep_outputs and target.exists() else None
    if stored is not None and [c.source for c in stored] == [
        c.source for c in code_cells(notebook)
    ]:
        for cell, old in zip(code_cells(notebook), stored, strict=True):
            cell.outputs, cell.execution_count = old.outputs, old.execution_count
    else:
        metadata = copy.deepcopy(notebook.metadata)
        NotebookClient(
            notebook, record_timing=False, store_widget_state=False, coalesce_streams=True
        ).execute()
        drop_widget_views(notebook)
        notebook.metadata = metadata  # without the kernel's note of Python's version
    nbformat.write(notebook, target)


def code_cells(notebook: Any) -> list[Any]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chapters", nargs="*", help="how their names start, such as 05; or all")
    parser.add_argument("--text-only", action="store_true", help="run only if the code changed")
    options = parser.parse_args()
    chosen = [s for s in sources() if s.name.startswith(tuple(options.chapters) or "")]
    if not chosen:
        parser.error(f"no source starts like that: {', '.join(s.stem for s in sources())}")
    for source in chosen:
        print(source.stem, flush=True)
        build(source, options.text_only)


if __name__ == "__main__":
    main()
