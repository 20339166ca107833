"""Fill in the example homework's notebook as a student would."""

import copy
import json
import re

from nbformat.v4 import new_code_cell

from mlbook.homework._handout import PLACEHOLDER
from mlbook.homework._sheet import problem_for

TITLE = "Homework 1: regression and its losses"
LOSS = "return np.mean(np.maximum(0, np.abs(r) - epsilon))"
SLOPE = "return np.sum(np.multiply(c, x) * y) / np.sum(np.multiply(c, x) * x)"
_GAP = re.compile(r"return \.\.\.|# YOUR CODE HERE\n *raise NotImplementedError\(\)")


def problem_of(student_id):
    return problem_for(student_id, TITLE, "line_through_points", "regression.line_through_points")


def filled(handout, student_id, loss=LOSS, slope=SLOPE, typed=None, words="Its slope.", **more):
    """The notebook, with right answers except as given. `before` and `after` are further cells."""
    notebook = copy.deepcopy(handout)
    typed = problem_of(student_id).answers if typed is None else typed
    for cell in notebook.cells:
        body = loss if cell.source.startswith("def tolerant_loss") else slope
        cell.source = _GAP.sub(lambda _, body=body: body, cell.source)
        cell.source = cell.source.replace('student("")', f"student({student_id!r})")
        if cell.source in (PLACEHOLDER, "YOUR ANSWER HERE"):
            cell.source = words
        for letter, answer in zip("abc", typed, strict=False):
            cell.source = cell.source.replace(f' {letter}=""', f" {letter}={answer!r}")
    notebook.cells[3:3] = map(new_code_cell, more.get("before", ()))
    notebook.cells[-2:-2] = map(new_code_cell, more.get("after", ()))
    return notebook


def hand_in(path, notebook):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(notebook), encoding="utf-8")
