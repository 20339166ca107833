"""What web/worker.js runs: the notebooks' own checking and marking, behind JSON messages."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np

from mlbook import _chapter_files
from mlbook._progress.record import Progress
from mlbook._publish.site.forms import form_for
from mlbook.exercises import _limits
from mlbook.exercises._advice import failure_of
from mlbook.exercises._chapter import exercises_of
from mlbook.exercises._exercise import Exercise
from mlbook.exercises._report import Report, Status
from mlbook.problems._forms.form import Form
from mlbook.problems._library import Library

_CELL = "<your answer>"
_STANDINGS = {Status.SOLVED: "solved", Status.WRONG: "tried", Status.NOT_STARTED: None}

_progress = Progress()
_forms: dict[int, Form] = {}


def answer(message: str) -> str:
    request = json.loads(message)
    return json.dumps(_check(**request) if "exercise" in request else _work(**request))


def _work(place: int, facts: dict[str, Any], message: dict[str, Any], kept: str) -> dict[str, Any]:
    """Pass a message to the page's form at `place`. `kept` is the browser's progress."""
    _progress.restore(kept)
    if place not in _forms:
        _forms[place] = form_for(facts, Library.in_use(), _progress)
    return {"view": _forms[place].handle(message), "kept": _progress.download()}


def _check(exercise: str, code: str) -> dict[str, Any]:
    chapter, _, name = exercise.partition("/")
    module = import_module(f"mlbook.exercises.{chapter.partition('_')[2]}")
    with redirect_stdout(io.StringIO()) as printed, redirect_stderr(printed):
        report = _report(exercises_of(module.chapter)[name], code)
    standing = _STANDINGS[report.status]
    return {"report": report._repr_html_(), "printed": printed.getvalue(), "standing": standing}


def _report(exercise: Exercise, code: str) -> Report:
    cell = ModuleType("__main__")
    vars(cell)["np"] = np
    try:
        with _limits.limited(vars(cell), _limits.SECONDS):
            _chapter_files.execute(code, _CELL, cell)
    except BaseException as error:  # also a stopped loop, and sys.exit()
        failure = failure_of(error, _CELL)
        cause = (
            failure.message
            if isinstance(error, _limits.Stopped)
            else f"{failure.kind}: {failure.message}"
        )
        lines = [
            "Your code stopped before it could be checked.",
            cause,
            failure.line,
            failure.advice,
        ]
        return Report(Status.WRONG, "\n".join(filter(None, lines)))
    if not callable(function := vars(cell).get(exercise.name)):
        return Report(Status.WRONG, f"The check needs a function called {exercise.name}.")
    return exercise.check(function)
