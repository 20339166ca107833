"""A notebook as a page of MyST Markdown, which Sphinx reads."""

import importlib
import re
from collections.abc import Iterable, Iterator, Mapping
from html import escape
from pathlib import Path
from typing import Any

from mlbook._save_hook import STILL_MARK
from mlbook.cli._site._frames import Flipbook, LabAddress

_LAB = re.compile(r"^@lab\(.*?^def (\w+)", re.MULTILINE | re.DOTALL)
_PREDICT = re.compile(r"""chapter\.predict\(["'](\w+)["']\)""")
_EXERCISES = re.compile(r"^from (mlbook\.exercises\.\w+) import chapter", re.MULTILINE)
_SECTION = re.compile(r"^## (\d+\.\d+) .*", re.MULTILINE)
_SECTION_LINK = re.compile(r"\]\((?:\w+\.ipynb)?#(\d+)\.(\d+)-\S*?\)(?![\w%-])")
_CHAPTER_LINK = re.compile(r"\]\((\w+)\.ipynb\)")
_SUMMARY_ROW = re.compile(r"^\| ([^|$`;]+) \|.*\| \[§(\d+\.\d+)\].*\|$", re.MULTILINE)
# The theme has its own previous and next links, and progress needs a kernel.
_LEFT_OUT = re.compile(r"\*\*\*\n\n(Previous|Next): .*|## Your progress|chapter\.progress\(\)")
_NEEDS_KERNEL = re.compile(r"\n+chapter\.check\(\w+\)$")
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


def lab_names(cell: Any) -> list[str]:
    return _LAB.findall(cell.source) if cell.cell_type == "code" else []


def page(path: Path, notebook: Any, flipbooks: Mapping[LabAddress, Flipbook]) -> str:
    whole = "\n".join(cell.source for cell in notebook.cells)
    exercises = _EXERCISES.search(whole)
    predictions = importlib.import_module(exercises[1]).chapter._predictions if exercises else {}
    terms = _SUMMARY_ROW.findall(whole)
    blocks = []
    for cell in notebook.cells:
        if _LEFT_OUT.fullmatch(cell.source):
            continue
        if cell.cell_type == "markdown":
            blocks.append(_prose(cell.source, terms))
        elif asked := _PREDICT.fullmatch(cell.source):
            blocks.append(_html(predictions[asked[1]].form()))
        elif cell.cell_type == "code":
            figures = [flipbooks.get((path, name), Flipbook()).html for name in lab_names(cell)]
            blocks += _code(cell, figures)
    title, _, body = "\n\n".join(blocks).partition("\n")
    has_code = any(cell.cell_type == "code" for cell in notebook.cells)
    notice = _html(
        '<p class="mlbook-notice">Sliders and predictions work on this page. Running cells and '
        f'checking exercises need <a href="{escape(path.name)}" download>the notebook</a>.</p>'
    )
    return f"{title}\n\n{notice * has_code}\n{body}\n"


def _prose(text: str, terms: list[tuple[str, str]]) -> str:
    def labelled(heading: re.Match[str]) -> str:
        # The Summary's ideas become index entries, so a search for one leads to its section.
        entries = (f"{{index}} single: {term}" for term, number in terms if number == heading[1])
        index = "\n".join(_fenced(entry, "") for entry in entries)
        return f"{index}\n\n(section-{heading[1].replace('.', '-')})=\n{heading[0]}"

    text = _SECTION_LINK.sub(r"](#section-\1-\2)", text)
    return _SECTION.sub(labelled, _CHAPTER_LINK.sub(r"](\1.md)", text))


def _code(cell: Any, figures: list[str]) -> Iterator[str]:
    listing = _fenced("python", _NEEDS_KERNEL.sub("", cell.source))
    if not figures:
        yield listing
    if "exercise" in cell.metadata.get("tags", ()):
        return
    waiting = iter(figures)
    for output in cell.outputs:
        kind = output.get("metadata", {}).get(STILL_MARK, {}).get("kind")
        if kind == "lab" and (figure := next(waiting, "")):
            yield _html(figure)
        elif kind not in ("stamp", "progress"):
            yield _html(f'<div class="mlbook-output">{_still(output)}</div>')
    if figures:
        yield f"<details><summary>The lab's code</summary>\n\n{listing}\n\n</details>"


def _still(output: Any) -> str:
    data = output.get("data", {})
    if "text/html" in data:
        return data["text/html"]
    text = escape(output.get("text") or data.get("text/plain", ""))
    if "image/png" in data:
        return f'<img src="data:image/png;base64,{data["image/png"]}" alt="{text}">'
    return f"<pre>{text}</pre>"


def _html(markup: str) -> str:
    return _fenced("{raw} html", markup)


def _fenced(kind: str, text: str) -> str:
    return f"{_FENCE}{kind}\n{text}\n{_FENCE}"
