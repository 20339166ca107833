"""Draw the frames that the hand may want next. web/frames.js asks for them and holds them.

They lie on a line: one control varies, and all else stays. The browser names each new line.
"""

import io
import threading
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

from mlbook.labs._main_thread import run_until

Message = dict[str, Any]

_REACH = 64  # positions on each side of the hand
_BATCH = 24  # frames for each request, so that a slow network is not flooded
_LEAST_PATIENCE_SECONDS = 0.5

# Set, from any thread, when someone waits for the kernel.
someone_waits = threading.Event()
_drawing = threading.Event()


def must_give_way() -> bool:
    """Whether the frame that is being drawn is one ahead, and keeps someone waiting."""
    return _drawing.is_set() and someone_waits.is_set()


class Line:
    """The positions of the control `request["along"]` that are still to be drawn."""

    def __init__(self, request: Message, positions: int) -> None:
        self._undrawn = set(range(positions))
        self._name = request["along"]
        self.follow(request)

    def follow(self, request: Message) -> None:
        self.request, self._allowance = request, _BATCH
        self._hand = request["positions"][self._name]

    def skip(self, answered: Message) -> None:
        if answered["line"] == self.request["line"]:
            self._undrawn.discard(answered["positions"][self._name])

    def pause(self) -> None:
        self._allowance = 0

    @property
    def has_work(self) -> bool:
        return self._allowance > 0 and any(abs(at - self._hand) <= _REACH for at in self._undrawn)

    def draw_nearest(self, draw: Callable[[Message], Message], usual: float) -> Message | None:
        """The next frame, or None if it fails or takes far longer than the `usual` seconds."""
        at = min(self._undrawn, key=lambda at: (abs(at - self._hand), -at))
        request = self.request | {"positions": self.request["positions"] | {self._name: at}}
        patience = max(_LEAST_PATIENCE_SECONDS, 4 * usual)
        _drawing.set()
        try:
            with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
                frame = run_until(
                    lambda: draw(request), lambda spent: spent > patience or must_give_way()
                )
        except KeyboardInterrupt:
            if not someone_waits.is_set():  # what lies beyond is likely to be as slow
                away = at - self._hand
                self._undrawn = {i for i in self._undrawn - {at} if (i - at) * away <= 0}
            return None
        except (Exception, SystemExit):
            frame = None
        finally:
            _drawing.clear()
        self._undrawn.remove(at)
        self._allowance -= frame is not None
        return frame
