"""A notebook as a page of MyST Markdown, which Sphinx reads."""

import importlib
import re
from collections.abc import Iterable, Iterator, Mapping
from html import escape
from itertools import takewhile, zip_longest
from pathlib import Path
from typing import Any

from mlbook._save_hook import STILL_MARK
from mlbook.cli._site._frames import Flipbook, LabAddress, lab_names

_PREDICT = re.compile(r"""chapter\.predict\(["'](\w+)["']\)""")
_CHAPTER_CALL = re.compile(r"chapter\.\w+\(.*\)")
_EXERCISES = re.compile(r"^from (mlbook\.exercises\.\w+) import chapter", re.MULTILINE)
_SECTION = re.compile(r"^## (\d+)\.(\d+) ", re.MULTILINE)
_SECTION_LINK = re.compile(r"\]\((?:\w+\.ipynb)?#(\d+)\.(\d+)-\S*?\)(?![\w%-])")
_CHAPTER_LINK = re.compile(r"\]\((\w+)\.ipynb\)")
# The theme has its own previous and next links, and progress needs a kernel.
_ENDING = re.compile(r"\*\*\*\n\n(Previous|Next): |## Your progress$")
_CHECK = re.compile(r"\n+chapter\.check\(\w+\)$")
_RUN_ALL = "Choose Run ▸ Run All Cells to"
# Longer than any run of backticks in a cell.
_FENCE = "`" * 8

_WELCOME = """# mlbook

A first course in machine learning that you can take hold of. Guess what a method will do, move a
slider to find out, and then see why in a few lines of mathematics.

These pages need no Python and no network. Their pictures were drawn in advance, so the sliders move
in coarser steps than in the notebooks. Hints and solutions fold out under each exercise. To have
your answers checked, change a lab's code or bring your own data, use the notebooks: install mlbook
and run `mlbook open`.
"""


def contents(notebooks: Iterable[Path]) -> str:
    pages = "\n".join(path.stem for path in notebooks)
    return f"{_WELCOME}\n" + _fenced("{toctree}", f":maxdepth: 2\n\n{pages}")


def page(path: Path, notebook: Any, flipbooks: Mapping[LabAddress, Flipbook]) -> str:
    whole = "\n".join(cell.source for cell in notebook.cells)
    exercises = _EXERCISES.search(whole)
    predictions = importlib.import_module(exercises[1]).chapter._predictions if exercises else {}
    blocks = []
    cells = list(takewhile(lambda cell: not _ENDING.match(cell.source), notebook.cells))
    for cell, following in zip_longest(cells, cells[1:]):
        if cell.cell_type == "markdown":
            blocks.append(_prose(cell.source))
        elif cell.cell_type == "code":
            live = {
                "lab": [flipbooks[path, name].html for name in lab_names(cell)],
                "prediction": [predictions[name].form() for name in _PREDICT.findall(cell.source)],
            }
            blocks += _code(cell, following, live)
    title, _, body = "\n\n".join(blocks).partition("\n")
    has_code = any(cell.cell_type == "code" for cell in cells)
    notice = _html(
        '<p class="mlbook-notice">Sliders and predictions work on this page as it is. To run or '
        "edit a cell, drag a point or have an answer checked, open "
        f'<a href="{escape(path.name)}" download>the notebook</a> with mlbook.</p>'
    )
    return f"{title}\n\n{notice * has_code}\n{body}\n"


def _prose(text: str) -> str:
    text = _CHAPTER_LINK.sub(r"](\1.md)", _SECTION_LINK.sub(r"](#section-\1-\2)", text))
    return _SECTION.sub(r"(section-\1-\2)=\n\g<0>", text)


def _code(cell: Any, following: Any, live: dict[str, list[str]]) -> Iterator[str]:
    """`live` has, for a kind of output, the HTML that works without a kernel."""
    if "exercise" in cell.metadata.get("tags", ()):
        stub = _CHECK.sub("", cell.source)
        yield _fenced("{code-block} python", f":class: mlbook-exercise\n\n{stub}")
        return
    listing = _fenced("python", cell.source)
    outputs = list(_outputs(cell, live))
    if lab_names(cell):
        yield from (*outputs, _folded("The lab's code", listing))
    elif _CHAPTER_CALL.fullmatch(cell.source):
        yield from outputs
    elif not outputs and _EXERCISES.search(cell.source):
        yield _folded("Imports", listing)
    elif not outputs and following and lab_names(following):
        yield _folded("Code that prepares the lab", listing)
    else:
        yield from (listing, *outputs)


def _outputs(cell: Any, live: dict[str, list[str]]) -> Iterator[str]:
    for output in cell.outputs:
        kind = output.get("metadata", {}).get(STILL_MARK, {}).get("kind", "plain")
        if live.get(kind) and (markup := live[kind].pop(0)):
            yield _html(markup)
        elif kind != "progress":
            yield _html(f'<div class="mlbook-output" data-kind="{kind}">{_still(output)}</div>')


def _still(output: Any) -> str:
    data = output.get("data", {})
    if "text/html" in data:
        return data["text/html"].replace(_RUN_ALL, "Use the notebook to")
    text = escape(output.get("text") or data.get("text/plain", ""))
    if "image/png" in data:
        return f'<img src="data:image/png;base64,{data["image/png"]}" alt="{text}">'
    return f"<pre>{text}</pre>"


def _folded(title: str, text: str) -> str:
    return f'<details class="mlbook-code"><summary>{title}</summary>\n\n{text}\n\n</details>'


def _html(markup: str) -> str:
    return _fenced("{raw} html", markup)


def _fenced(kind: str, text: str) -> str:
    return f"{_FENCE}{kind}\n{text}\n{_FENCE}"
