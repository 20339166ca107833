"""A notebook as a page of MyST Markdown, which Sphinx reads."""

import re
from collections.abc import Iterable, Iterator, Mapping
from html import escape
from pathlib import Path
from typing import Any

from mlbook._publish import roles
from mlbook._publish.site.frames import Flipbook, LabAddress
from mlbook.exercises._prediction import Prediction

_SECTION = re.compile(r"^## (\d+)\.(\d+) ", re.MULTILINE)
_SECTION_LINK = re.compile(r"\]\((?:\w+\.ipynb)?#(\d+)\.(\d+)-\S*?\)(?![\w%-])")
_CHAPTER_LINK = re.compile(r"\]\((\w+)\.ipynb\)")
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
    labs = {
        name: flipbook.html for (its_path, name), flipbook in flipbooks.items() if its_path == path
    }
    cells = roles.for_reading(notebook.cells)
    first_code = next((cell for cell in cells if cell.cell_type == "code"), None)
    blocks = []
    for cell in cells:
        if cell.cell_type == "markdown":
            blocks.append(_prose(cell.source))
        elif cell.cell_type == "code":
            blocks += _code(cell, labs, _fold_title(cell, first_code))
    title, _, body = "\n\n".join(blocks).partition("\n")
    notice = _html(
        '<p class="mlbook-notice">Sliders and predictions work on this page as it is. To run or '
        "edit a cell, drag a point or have an answer checked, open "
        f'<a href="{escape(path.name)}" download>the notebook</a> with mlbook.</p>'
    )
    return f"{title}\n\n{notice if first_code else ''}\n{body}\n"


def _prose(text: str) -> str:
    text = _CHAPTER_LINK.sub(r"](\1.md)", _SECTION_LINK.sub(r"](#section-\1-\2)", text))
    return _SECTION.sub(r"(section-\1-\2)=\n\g<0>", text)


def _fold_title(cell: Any, first_code: Any) -> str | None:
    """What stands in place of the cell's code, if that is folded away."""
    if roles.lab_names(cell):
        return "The lab's code"
    if roles.is_folded(cell):
        return "The code"
    if cell is first_code and not cell.outputs:
        return "Imports"
    return None


def _code(cell: Any, labs: Mapping[str, str], fold_title: str | None) -> Iterator[str]:
    if roles.EXERCISE in roles.tags(cell):
        stub = _CHECK.sub("", cell.source)
        yield _fenced("{code-block} python", f":class: mlbook-exercise\n\n{stub}")
        return
    listing = _fenced("python", cell.source)
    outputs = [_html(markup) for output in cell.outputs if (markup := _output(output, labs))]
    if fold_title:
        yield from (*outputs, _folded(fold_title, listing))
    elif "\n" not in cell.source and any(map(roles.facts, cell.outputs)):
        yield from outputs  # the line only calls up a form
    else:
        yield from (listing, *outputs)


def _output(output: Any, labs: Mapping[str, str]) -> str:
    """HTML that works without a kernel."""
    facts = roles.facts(output)
    kind = facts.get("kind", "plain")
    if kind == "lab" and labs.get(facts["name"]):
        return labs[facts["name"]]
    if kind == "prediction":
        return Prediction(facts["question"], dict(facts["choices"]), facts["answer"]).form()
    if kind == "progress":
        return ""
    return f'<div class="mlbook-output" data-kind="{kind}">{_still(output)}</div>'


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
