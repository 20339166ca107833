"""Draw on the kernel's main thread, between cells, where Interrupt can stop an endless loop.

A widget's messages arrive on another thread, which no signal reaches.
"""

import asyncio
import signal
import sys
import threading
import time
from _thread import interrupt_main
from collections.abc import Callable
from typing import Any, TypeVar

from IPython.core.getipython import get_ipython

Result = TypeVar("Result")

_CHECK_SECONDS = 0.1
# The threads that carry messages wait this long for each turn. Python's own 5 ms add up to a frame.
_SWITCH_SECONDS = 0.0005


def event_loop() -> asyncio.AbstractEventLoop:
    kernel = _kernel()
    return kernel.io_loop.asyncio_loop if kernel else asyncio.get_running_loop()


def run_visibly(work: Callable[[], Result]) -> Result:
    """If `work` takes long, the kernel shows as busy."""
    kernel = _kernel()
    request = kernel and kernel.get_parent()
    reported = set()

    def report(state: str) -> None:
        reported.add(state)
        if kernel:
            kernel.session.send(kernel.iopub_socket, "status", {"execution_state": state}, request)

    try:
        # Said again and again, since every message that the kernel handles ends with "idle".
        return _run(work, lambda _: report("busy"))
    finally:
        if reported:
            report("idle")


def run_until(work: Callable[[], Result], should_stop: Callable[[float], bool]) -> Result:
    """Raise KeyboardInterrupt in `work` once `should_stop` says so, given the seconds so far."""
    return _run(work, lambda seconds: should_stop(seconds) and _interrupt())


def _run(work: Callable[[], Result], while_slow: Callable[[float], object]) -> Result:
    start, done, working = time.monotonic(), threading.Event(), False

    def watch() -> None:
        while not done.wait(_CHECK_SECONDS):
            while_slow(time.monotonic() - start)

    def on_interrupt(*_: object) -> None:
        if working:
            raise KeyboardInterrupt

    handler, interval = signal.signal(signal.SIGINT, on_interrupt), sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_SECONDS)
    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        working = True
        return work()
    finally:
        working = False
        done.set()
        watcher.join()  # so that no late signal of ours can stop the next cell
        sys.setswitchinterval(interval)
        signal.signal(signal.SIGINT, handler)


def _interrupt() -> bool:
    if sys.platform == "win32":
        interrupt_main()
    else:  # a real signal also ends a sleep
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
    return True


def _kernel() -> Any:
    return getattr(get_ipython(), "kernel", None)
