"""The program that runs a student's cells. It is given inputs, and never what they should give.

It works in steps: one statement of a cell, or one try of an exercise. It announces each in the
events file first, so that if it dies it can be started again without that step.
"""

import ast
import builtins
import json
import linecache
import os
import re
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import psutil

import mlbook.homework
from mlbook.exercises._answers import Failure, was_stopped
from mlbook.exercises._attempt import Function, attempt, is_stub
from mlbook.exercises._limits import Stopped, limited
from mlbook.homework._values import decode, encode

_SECONDS_TO_BE_KILLED = 60


class _Recorder:
    """Stands in for `Sheet`: it passes on what the student typed, and checks nothing."""

    def __init__(self, tell: Callable[..., None], *_: object) -> None:
        self._tell = tell

    def student(self, id: str) -> None:
        self._tell(id=str(id))

    def answer(self, name: str, /, **parts: str) -> None:
        self._tell(problem=str(name), parts={key: str(text) for key, text in parts.items()})

    def check(self, *_: object) -> bool:
        return True

    show = score = check


class _Run:
    def __init__(self, job: dict[str, Any], events: Path) -> None:
        self._job, self._events = job, events.open("a", encoding="utf-8")
        self._calls = {name: decode(calls) for name, calls in job["calls"].items()}
        self._names = {"__name__": "__main__", "np": np, "homework": _Recorder(self._tell)}
        self._functions: dict[str, Function] = {}
        self._stopped: set[Function] = set()

    def run(self) -> None:
        vars(mlbook.homework)["Sheet"] = partial(_Recorder, self._tell)
        vars(builtins).update(display=print, get_ipython=lambda: self._shell)
        for number, source in enumerate(self._job["cells"], start=1):
            self._run_cell(f"cell {number}", source)
            for name in self._calls:
                function: Any = self._names.get(name)
                is_new = function is not self._functions.get(name)
                if callable(function) and is_new and not is_stub(function):
                    self._functions[name] = function
                    self._tell(defined=name)
                    self._try(name, f"{name} after cell {number}")
        for name in self._functions:  # a later cell may have defined a helper
            self._try(name, f"{name} at the end")

    def _run_cell(self, label: str, source: str) -> None:
        try:
            statements = self._parse(label, source).body
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            failure = Failure("SyntaxError", str(error))
            for name in self._calls.keys() & re.findall(r"def\s+(\w+)", source):
                self._tell(unparsed=name, answers=[encode(failure)] * len(self._calls[name]))
            return
        for number, statement in enumerate(statements, start=1):
            if self._begin(step := f"{label}, statement {number}"):
                try:
                    with limited(self._names, self._job["seconds"]):
                        exec(compile(ast.Module([statement], []), label, "exec"), self._names)
                except Stopped:
                    self._tell(too_slow=step)
                except BaseException:  # it costs whatever needed that statement, and no more
                    pass
                self._end()

    def _parse(self, label: str, source: str) -> ast.Module:
        linecache.cache[label] = len(source), None, source.splitlines(keepends=True), label
        with suppress(SyntaxError):
            return ast.parse(source, label)
        return ast.parse(self._shell.transform_cell(source), label)

    @cached_property
    def _shell(self) -> Any:
        """For %magics. IPython takes longer to load than most notebooks do to run."""
        from IPython.core.interactiveshell import InteractiveShell

        shell: Any = InteractiveShell.instance(user_ns=self._names)
        shell.system = lambda _: None  # or `!pip install` would change the marker's Python
        return shell

    def _try(self, name: str, step: str) -> None:
        function, calls = self._functions[name], self._calls[name]
        if function in self._stopped:
            return
        if self._begin(step):
            answers = attempt(function, calls, self._job["seconds"])
            self._end()
        else:
            answers = [Failure("", self._job["skip"][step])] * len(calls)
        if was_stopped(answers[-1]):
            self._stopped.add(function)
        self._tell(tried=name, answers=[_encoded(answer) for answer in answers])

    def _begin(self, step: str) -> bool:
        self._tell(step=step)
        return step not in self._job["skip"]

    def _end(self) -> None:
        # The supervisor looks only now and then, and might blame the next step for this one's.
        while psutil.Process().memory_info().rss > self._job["memory"]:
            time.sleep(1)

    def _tell(self, **event: object) -> None:
        print(json.dumps(event), file=self._events, flush=True)


def _encoded(answer: Any) -> Any:
    try:
        return encode(answer)
    except TypeError as error:
        return encode(Failure("TypeError", f"in its result {error}"))


if __name__ == "__main__":
    job, events, done = map(Path, sys.argv[1:])
    _Run(json.loads(job.read_bytes()), events).run()
    done.touch()
    time.sleep(_SECONDS_TO_BE_KILLED)  # while this lives, its children can be found
    os._exit(0)
