"""Run a student's cells in a process of their own, under limits of time and memory."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil

from mlbook.exercises._attempt import Call
from mlbook.homework._values import decode, encode

MEMORY_BYTES = 2**30
# The process stops a Python loop by itself. This much later, it must be stuck somewhere else.
GRACE_SECONDS = 10.0
_START_SECONDS, _POLL_SECONDS = 60, 0.05
_MOST_STARTS, _STEPS_OF_TIME = 12, 60
_LONGEST_EVENTS, _LONGEST_TYPED = 64 * 10**6, 1000
# The marker's other variables may hold secrets.
_INHERITED = "PATH LD_LIBRARY_PATH HOME USERPROFILE APPDATA SYSTEMROOT LANG LC_ALL"

_DIED = "Python itself crashed or was ended, as when a kernel dies."
_STUCK = "It was stopped since it took too long, which suggests an endless loop or a wait."
_HOG = "It was stopped since it used too much memory."


class Cancelled(Exception):
    pass


@dataclass
class Outcome:
    """What the process told us. `tries` has each set of answers that a function gave."""

    student_id: str = ""
    typed: dict[str, dict[str, str]] = field(default_factory=dict)
    tries: dict[str, list[list[Any]]] = field(default_factory=dict)
    unparsed: dict[str, list[Any]] = field(default_factory=dict)
    too_slow: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    last_step: str = ""
    is_complete: bool = False


class Supervisor:
    """For one notebook. A step that goes wrong is left out from then on."""

    def __init__(self, cells: Sequence[str], seconds: float, cancel: threading.Event) -> None:
        self._cells, self._seconds, self._cancel = cells, seconds, cancel
        self._skip: dict[str, str] = {}
        self._deadline = time.monotonic() + _START_SECONDS + _STEPS_OF_TIME * seconds

    def run(self, calls: Mapping[str, Sequence[Call]]) -> Outcome:
        for _ in range(_MOST_STARTS):
            outcome, cause = self._run_once(calls)
            self._skip |= dict.fromkeys(outcome.too_slow, _STUCK)
            if outcome.is_complete or not outcome.last_step or time.monotonic() > self._deadline:
                break
            self._skip[outcome.last_step] = cause
        outcome.left_out = dict(self._skip)
        return outcome

    def _run_once(self, calls: Mapping[str, Sequence[Call]]) -> tuple[Outcome, str]:
        job = {
            "cells": self._cells,
            "calls": {name: encode(each) for name, each in calls.items()},
            "seconds": self._seconds,
            "memory": MEMORY_BYTES,
            "skip": self._skip,
        }
        with tempfile.TemporaryDirectory(prefix="mlbook-", ignore_cleanup_errors=True) as folder:
            job_file, events, done, work = (
                Path(folder, n) for n in ("job", "events", "done", "work")
            )
            job_file.write_text(json.dumps(job), encoding="utf-8")
            events.touch()
            work.mkdir()
            with events.open("rb") as told:
                process = subprocess.Popen(
                    [
                        sys.executable,
                        "-m",
                        f"{__package__}._student_process",
                        job_file,
                        events,
                        done,
                    ],
                    cwd=work,
                    env=_environment(work),
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    start_new_session=True,
                )
                family = {psutil.Process(process.pid)}
                try:
                    cause = self._watch(process, family, told.fileno(), done)
                finally:
                    _kill(process, family)
                outcome = _outcome(told.read(_LONGEST_EVENTS).splitlines(), calls)
            outcome.is_complete = not cause
        return outcome, cause

    def _watch(
        self, process: subprocess.Popen[bytes], family: set[psutil.Process], events: int, done: Path
    ) -> str:
        """Wait for the process to finish. If it does not, say why."""
        size, limit = 0, time.monotonic() + _START_SECONDS
        while not self._cancel.wait(_POLL_SECONDS):
            is_done = done.exists()
            with suppress(psutil.Error):
                family.update(psutil.Process(process.pid).children(recursive=True))
            if size != (size := os.fstat(events).st_size):
                limit = time.monotonic() + self._seconds + GRACE_SECONDS
            if size > _LONGEST_EVENTS or sum(_memory(family)) > MEMORY_BYTES:
                return _HOG
            if is_done:
                return ""
            if process.poll() is not None:
                return _DIED
            if time.monotonic() > min(limit, self._deadline):
                return _STUCK
        raise Cancelled


def _environment(folder: Path) -> dict[str, str]:
    ours = {name: os.environ[name] for name in _INHERITED.split() if name in os.environ}
    # It runs this same mlbook, even one that is not installed.
    roots = [str(Path(__file__).parents[2]), *filter(None, [os.environ.get("PYTHONPATH")])]
    ours["PYTHONPATH"] = os.pathsep.join(roots)
    ours |= dict.fromkeys(["TMPDIR", "TEMP", "TMP", "IPYTHONDIR"], str(folder))
    return ours | {"OMP_NUM_THREADS": "1", "MPLBACKEND": "agg", "MLBOOK_PROGRESS": "off"}


def _memory(family: set[psutil.Process]) -> Iterator[int]:
    for member in family:
        with suppress(psutil.Error):
            yield member.memory_info().rss


def _kill(process: subprocess.Popen[bytes], family: set[psutil.Process]) -> None:
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    for member in family:  # those that left the group, and all on Windows
        with suppress(psutil.Error):
            member.kill()
    process.wait()


def _outcome(lines: list[bytes], calls: Mapping[str, Sequence[Call]]) -> Outcome:
    outcome = Outcome()
    for line in lines:
        with suppress(Exception):  # a line may be cut short, and the student's code may write any
            _take(json.loads(line), outcome, calls)
    return outcome


def _take(event: Any, outcome: Outcome, calls: Mapping[str, Sequence[Call]]) -> None:
    match event:
        case {"step": str(step)}:
            outcome.last_step = step
        case {"too_slow": str(step)}:
            outcome.too_slow.append(step)
        # A blank copy of a cell takes nothing away.
        case {"id": str(student_id)} if student_id.strip():
            outcome.student_id = student_id.strip()[:_LONGEST_TYPED]
        case {"problem": str(name), "parts": dict(parts)}:
            typed = {key: text[:_LONGEST_TYPED] for key, text in parts.items() if text.strip()}
            outcome.typed.setdefault(name, {}).update(typed)
        case {"defined": str(name)}:
            outcome.tries[name] = []
        case {"tried": name, "answers": list(answers)} if len(answers) == len(calls[name]):
            outcome.tries[name].append(decode(answers))
        case {"unparsed": name, "answers": list(answers)} if len(answers) == len(calls[name]):
            outcome.unparsed[name] = decode(answers)
