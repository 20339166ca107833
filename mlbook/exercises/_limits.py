"""Keep a student's slip from hanging the kernel, closing it, or flooding the page."""

import builtins
import dis
import io
import os
import sys
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path
from types import FrameType
from typing import Any, NoReturn, TextIO

import numpy as np

SECONDS = 4.0
MEMORY_BYTES = 2**31
_MOST_CHARACTERS_PRINTED = 4000
_FOLDERS = Path(os.__file__).parent, Path(np.__file__).parents[1], Path(__file__).parent
_NOT_THE_STUDENTS = (*(f"{folder}{os.sep}" for folder in _FOLDERS), "<frozen")
# Python 3.11 makes this of `while True: pass`, and reports no new line as it goes round.
_JUMP_TO_ITSELF = bytes([dis.opmap["JUMP_BACKWARD"], 1])


class Stopped(BaseException):
    """Not an Exception, so that `except Exception` in the student's code lets it through."""


@contextmanager
def limited(names: dict[str, Any], seconds: float) -> Iterator[None]:
    """Limits for the student's code, whose global variables are `names`."""

    def no_input(*_: object) -> NoReturn:
        raise Stopped("It calls input(), and the check cannot type. Use the function's arguments.")

    with ExitStack() as stack:
        stack.enter_context(redirect_stdout(_Shortened(sys.stdout)))
        stack.enter_context(redirect_stderr(_Shortened(sys.stderr)))
        stack.enter_context(_replaced(vars(builtins), "input", no_input))
        for name in {"exit", "quit"} & names.keys():  # IPython's would close the kernel
            stack.enter_context(_replaced(names, name, sys.exit))
        stack.enter_context(memory_limit())
        stack.callback(sys.settrace, sys.gettrace())
        sys.settrace(_Deadline(seconds).on_call)
        yield


class _Deadline:
    """Raises from a trace function, which needs no signal or thread, so it works on any system.

    It raises only between the student's own lines, and so never leaves a library half way.
    """

    def __init__(self, seconds: float) -> None:
        self._seconds, self._end = seconds, time.monotonic() + seconds

    def on_call(self, frame: FrameType, *_: object) -> Callable[..., Any] | None:
        if frame.f_code.co_filename.startswith(_NOT_THE_STUDENTS):
            return None
        frame.f_trace_opcodes = _JUMP_TO_ITSELF in frame.f_code.co_code
        return self._on_line

    def _on_line(self, frame: FrameType, event: str, _: object) -> Callable[..., Any]:
        if event in ("line", "opcode") and time.monotonic() > self._end:
            # Python turns tracing off when a trace function raises, and drops the frame's. We turn
            # it on again as that one is dropped, or a bare `except:` would go on looping.
            frame.f_trace = dropped = partial(self._on_line)
            weakref.finalize(dropped, self._resume, frame)
            del dropped
            raise Stopped(
                f"It was stopped after {self._seconds:g} seconds, which suggests an endless "
                "loop. Check that the loop's condition can become false."
            )
        return self._on_line

    def _resume(self, frame: FrameType) -> None:
        sys.settrace(self.on_call)
        frame.f_trace = self._on_line


@contextmanager
def memory_limit() -> Iterator[None]:
    """On Linux, make a huge array a MemoryError, where the system would kill the kernel."""
    if sys.platform != "linux":
        yield
        return
    import resource

    in_use = int(Path("/proc/self/statm").read_bytes().split()[0]) * resource.getpagesize()
    soft, hard = resource.getrlimit(resource.RLIMIT_AS)
    if soft == resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_AS, (in_use + MEMORY_BYTES, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, (soft, hard))


class _Shortened(io.TextIOBase):
    """Passes on the start of what is printed."""

    def __init__(self, stream: TextIO) -> None:
        self._stream, self._room = stream, _MOST_CHARACTERS_PRINTED

    def write(self, text: str) -> int:
        if self._room >= 0:
            self._stream.write(text[: self._room])
            self._room -= len(text) + 20 * text.count("\n")  # short lines fill a page too
            if self._room < 0:
                self._stream.write("\n… and more, which is not shown.\n")
        return len(text)


@contextmanager
def _replaced(names: dict[str, Any], name: str, value: Any) -> Iterator[None]:
    original, names[name] = names[name], value
    try:
        yield
    finally:
        names[name] = original
