"""Call a function on each of an exercise's cases, and collect what it returns or raises."""

import copy
import dis
import inspect
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from mlbook.exercises import _limits
from mlbook.exercises._advice import failure_of
from mlbook.exercises._answers import Failure, plain

Function = Callable[..., Any]
# The arguments by position, and those by name.
Call = tuple[tuple[Any, ...], dict[str, Any]]

MOST_ENTRIES = 2_000_000


def answers_of(function: Function, calls: Sequence[Call]) -> list[Any]:
    """For an author's function, which needs no limits."""
    with warnings.catch_warnings(action="ignore"):
        return [_answer(function, call) for call in calls]


def attempt(function: Function, calls: Sequence[Call], seconds: float | None = None) -> list[Any]:
    """For a student's function. Once it has to be stopped, the remaining calls fail likewise."""
    answers = []
    names = getattr(inspect.unwrap(function), "__globals__", {})
    try:
        with _limits.limited(names, seconds or _limits.SECONDS):
            for call in calls:
                answers += answers_of(function, [call])
    except _limits.Stopped as stop:
        stopped = replace(failure_of(stop, _file_of(function)), kind="")
        answers += [stopped] * (len(calls) - len(answers))
    return answers


def is_stub(function: Function) -> bool:
    """Whether its body is still `return ...`. This does not run it."""

    def steps(code: Any) -> list[tuple[str, Any]]:
        return [(step.opname, step.argval) for step in dis.get_instructions(code)]

    return inspect.isfunction(function) and steps(function) == steps(lambda: ...)


def _answer(function: Function, call: Call) -> Any:
    arguments, keywords = copy.deepcopy(call)
    try:
        answer = function(*arguments, **keywords)
    except SystemExit as error:
        message = "It calls exit(), which ends a whole program. A function ends with `return`."
        return Failure("", message, failure_of(error, _file_of(function)).line)
    except Exception as error:
        return failure_of(error, _file_of(function))
    try:
        return plain(answer, MOST_ENTRIES)
    except Exception:  # too many entries, or an integer past any float, or a list inside itself
        return Failure("", "Its result is far too large. Print the shape of each step.")


def _file_of(function: Function) -> str | None:
    code = getattr(inspect.unwrap(function), "__code__", None)
    return code and code.co_filename
