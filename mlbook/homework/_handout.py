"""The notebook that students get."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from string import ascii_lowercase
from typing import Any

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from mlbook._files import write_whole
from mlbook.exercises._checker import Checker
from mlbook.homework._homework import Coding, FromBank, HomeworkError, Paper, Question
from mlbook.homework._sheet import VERSION
from mlbook.homework._values import encode
from mlbook.problems import draw

STAMP = "mlbook_homework"
# Marking finds a written answer between one of these and the next.
QUESTION_MARK = "<!-- question: {} -->"
PLACEHOLDER = "*Double-click here, and write your answer.*"

_KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
_FIXED = {"editable": False, "deletable": False}
_SEEDS_SAMPLED = 30
_INSTRUCTIONS = """\
Type your student id below, and choose **Run ▸ Run All Cells**. You may add cells. When you have \
finished, choose **Kernel ▸ Restart Kernel and Run All Cells** to see that all still works. Then \
save, and hand in this one file."""
_SETUP = """\
# Set-up. Run it; you need not read it.
import numpy as np

from mlbook.homework import Sheet

homework = Sheet({})"""


def handout(paper: Paper) -> list[Any]:
    return [cell for cells in sections(paper).values() for cell in cells]


def sections(paper: Paper) -> dict[str, list[Any]]:
    """The opening cells under "", then each question's under its name."""
    opening = [
        new_markdown_cell(
            "\n\n".join(filter(None, [f"# {paper.title}", paper.introduction, _INSTRUCTIONS])),
            metadata=dict(_FIXED),
        ),
        new_code_cell(
            _SETUP.format(literal(_sheet_data(paper))),
            metadata=_FIXED | {"jupyter": {"source_hidden": True}},
        ),
        _answer_cell('homework.student("")'),
    ]
    numbered = enumerate(paper.questions, start=1)
    return {"": opening} | {each.name: list(_cells(each, number)) for number, each in numbered}


def pack(checker: Checker) -> Any:
    """A judge is left out, with its exercise's answers: either could give the solution away."""
    fields = {key: value for key, value in vars(checker).items() if key != "judge"}
    if checker.judge is not None:
        return encode(fields | {"expected": [None] * len(checker.cases), "mistakes": {}})
    # A reply is left out if these cases cannot tell its mistake from the solution or from another.
    mistakes = {
        reply: answers
        for reply, answers in checker.mistakes.items()
        if checker.known_mistakes(answers) == [reply] and not all(checker.passes(answers))
    }
    return encode(fields | {"mistakes": mistakes})


def literal(data: Any) -> str:
    """Python for a string that holds the data as JSON."""
    return repr(json.dumps(data, ensure_ascii=False))


def write(cells: list[Any], paper: Paper, path: Path, form: str) -> None:
    """Replace an earlier notebook only if it is of the same form, and nobody has edited it."""
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
    stamp = {"version": VERSION, "title": paper.title, "form": form, "edition": _edition(cells)}
    if path.exists() and not _is_as_made(path, form):
        raise HomeworkError(
            f"{path} is there, and is not a {form} as this command left it. "
            "Move it away, or name another folder."
        )
    notebook = new_notebook(cells=cells, metadata={"kernelspec": _KERNEL, STAMP: stamp})
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, f"{nbformat.writes(notebook)}\n".encode())


def points_in_words(points: float) -> str:
    return f"{points:g} point{'' if points == 1 else 's'}"


def _sheet_data(paper: Paper) -> dict[str, Any]:
    questions: dict[str, Any] = {}
    for each in paper.questions:
        if isinstance(each, Coding):
            facts = {"checker": pack(each.visible), "judged": each.whole.judge is not None}
            questions[each.name] = facts | {"points": float(each.points)}
        elif isinstance(each, FromBank):
            questions[each.name] = {"kind": each.kind, "points": float(each.points)}
    return {
        "version": VERSION,
        "title": paper.title,
        "seconds": paper.seconds,
        "questions": questions,
    }


def _cells(question: Question, number: int) -> Iterator[Any]:
    name = question.name
    heading = f"## Question {number} ({points_in_words(question.points)})"
    text = "Work this on paper." if isinstance(question, FromBank) else question.text
    prompt = f"{QUESTION_MARK.format(name)}\n\n{heading}\n\n{text}".strip()
    yield new_markdown_cell(prompt, metadata=dict(_FIXED))
    if isinstance(question, Coding):
        yield _answer_cell(f"{question.whole.stub()}\n\n\nhomework.check({name})")
        if hints := question.whole.hints_in_markdown():
            yield new_markdown_cell(hints, metadata=dict(_FIXED))
    elif isinstance(question, FromBank):
        yield new_code_cell(f'homework.show("{name}")', metadata=dict(_FIXED))
        count = max(len(draw(question.kind, seed).parts) for seed in range(_SEEDS_SAMPLED))
        blanks = "".join(f'    {letter}="",\n' for letter in ascii_lowercase[:count])
        comment = '# Type each answer between its quotes, such as "3/4", "0.75" or "1; -2".'
        yield _answer_cell(f'{comment}\nhomework.answer(\n    "{name}",\n{blanks})')
    else:
        yield new_markdown_cell(PLACEHOLDER)


def _answer_cell(code: str) -> Any:
    return new_code_cell(code, metadata={"tags": ["raises-exception"]})  # so Run All goes on


def _edition(cells: list[Any]) -> str:
    return hashlib.sha256(json.dumps([cell.source for cell in cells]).encode()).hexdigest()[:12]


def _is_as_made(path: Path, form: str) -> bool:
    with suppress(Exception):  # nbformat has a different error for each way of being broken
        notebook = nbformat.read(path, as_version=4)
        stamp = notebook.metadata[STAMP]
        return (stamp["form"], stamp["edition"]) == (form, _edition(notebook.cells))
    return False
