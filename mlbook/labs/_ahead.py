"""Draw the frames that the hand may want next. web/frames.js asks for them and holds them.

They lie on a line: one control varies, and all else stays. The browser names each new line.
"""

import io
import math
import threading
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

from mlbook.labs._main_thread import run_until

Message = dict[str, Any]

_NEAR, _REACH = 4, 64  # positions on each side of the hand
_FEWEST_LANDMARKS = 16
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
        self._name, self._last = request["along"], positions - 1
        # A power of two. On a short slider it is 1, and so every position is a landmark.
        self._stride = 1 << max((positions // _FEWEST_LANDMARKS).bit_length() - 1, 0)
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
        return self._allowance > 0 and any(map(self._is_wanted, self._undrawn))

    def _spacing(self, at: int) -> int:
        """The widest grid, up to that of the landmarks, that this position lies on."""
        return self._stride if at == self._last else math.gcd(at, self._stride)

    def _is_wanted(self, at: int) -> bool:
        return abs(at - self._hand) <= _REACH or 2 * self._spacing(at) >= self._stride

    def _rank(self, at: int) -> tuple[int, int, int]:
        """First the neighbours, for the keys. Then, for a drag, ever finer grids, nearest first."""
        distance = abs(at - self._hand)
        return -(self._stride if distance <= _NEAR else self._spacing(at)), distance, -at

    def draw_nearest(self, draw: Callable[[Message], Message], usual: float) -> Message | None:
        """The next frame, or None if it fails or takes far longer than the `usual` seconds."""
        at = min(filter(self._is_wanted, self._undrawn), key=self._rank)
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
