"""Turn a chapter's text source into notebook cells. docs/instructors.md describes the format."""

import hashlib
import importlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jupytext
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from mlbook import _book

SOURCES = _book.NOTEBOOKS / "src"
METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}

# A new cell starts at a heading, and a marker or a take-away is a cell by itself.
CELL_BREAK = re.compile(r"^(?=## )|^(<!-- .* -->|> \*\*Keep this\.\*\*.*(?:\n>.*)*)$", re.MULTILINE)
SECTION = re.compile(r"^## ((\d+\.\d+) .*)$", re.MULTILINE)
# The first alternative steps over code, headings and links that are there already.
REFERENCE = re.compile(r"(`[^`]*`|^#.*$|\[[^\]]*\]\([^)]*\))|§(\d+\.\d+)|\b[Cc]hapter (\d)\b", re.M)


def sources() -> list[Path]:
    return sorted(SOURCES.glob("*.md"))


def text_of(source: Path) -> str:
    return source.read_text(encoding="utf-8")


def title_of(source: Path) -> str:
    return text_of(source).partition("\n")[0].removeprefix("# ")


def notebook_from(source: Path) -> Any:
    """The notebook that `source` describes, not yet run."""
    cells = [new for cell in jupytext.read(source).cells for new in expand(cell, source)]
    cells.append(new_markdown_cell(navigation(source)))
    targets = link_targets(source)
    seen: list[str] = []
    for cell in cells:
        if cell.cell_type == "markdown":
            cell.source = REFERENCE.sub(lambda found: linked(found, targets), cell.source)
        # An id made from the text stays put when other cells change, so diffs stay small.
        identity = f"{source.stem} {seen.count(cell.source)} {cell.source}"
        cell.id = hashlib.sha256(identity.encode()).hexdigest()[:8]
        seen.append(cell.source)
    # `mlbook open` compares this stamp with the one in the student's copy.
    edition = hashlib.sha256("".join(cell.id for cell in cells).encode()).hexdigest()[:12]
    return new_notebook(cells=cells, metadata=METADATA | {"mlbook": {"edition": edition}})


def expand(cell: Any, source: Path) -> Iterator[Any]:
    metadata = {"tags": cell.metadata.tags} if "tags" in cell.metadata else {}
    if cell.cell_type == "code":
        yield new_code_cell(cell.source, metadata=metadata)
        return
    for piece in CELL_BREAK.split(cell.source):
        if exercise := re.fullmatch(r"<!-- exercise: (\w+) -->", piece or ""):
            yield from exercise_cells(source, exercise[1])
        elif piece == "<!-- summaries -->":
            yield from summary_cells()
        elif piece and piece.strip():
            yield new_markdown_cell(piece.strip(), metadata=metadata)


def exercise_cells(source: Path, name: str) -> Iterator[Any]:
    module = importlib.import_module(f"mlbook.exercises.{source.stem.partition('_')[2]}")
    exercise = module.chapter._exercises[name]
    stub = f"{exercise.stub()}\n\n\nchapter.check({name})"
    yield new_code_cell(stub, metadata={"tags": ["exercise"]})
    solution = f"```python\n{exercise.worked_solution()}\n```\n\n{exercise.explanation}"
    folds = {f"Hint {number}": hint for number, hint in enumerate(exercise.hints, start=1)}
    text = "\n".join(
        f"<details><summary>{title}</summary>\n\n{body}\n\n</details>"
        for title, body in (folds | {"Worked solution": solution}).items()
    )
    yield new_markdown_cell(text, metadata={"tags": ["hints"]})


def summary_cells() -> Iterator[Any]:
    for source in sources():
        if table := re.search(r"^## Summary\n.*?^((?:\|[^\n]*\n)+)", text_of(source), re.M | re.S):
            yield new_markdown_cell(f"## {title_of(source)}\n\n{table[1].strip()}")


def navigation(source: Path) -> str:
    book = sources()
    place = book.index(source)
    before = [f"Previous: [{title_of(other)}]({other.stem}.ipynb)" for other in book[:place][-1:]]
    after = [f"Next: [{title_of(other)}]({other.stem}.ipynb)" for other in book[place + 1 :][:1]]
    return "***\n\n" + " · ".join(before + after)


def link_targets(here: Path) -> dict[str, str]:
    """The address of each chapter ("5") and each section ("5.1"), as JupyterLab spells it."""
    targets = {}
    for source in sources():
        # A bare anchor would not reach a section whose cell JupyterLab has yet to render.
        file = f"{source.stem}.ipynb"
        if source != here and source.name[0].isdigit():
            targets[str(int(source.name[:2]))] = file
        for heading, number in SECTION.findall(text_of(source)):
            targets[number] = f"{file}#{heading.replace(' ', '-')}"
    return targets


def linked(found: re.Match[str], targets: dict[str, str]) -> str:
    target = targets.get(found[2] or found[3])
    return f"[{found[0]}]({target})" if target else found[0]
