"""Drawing the frames that a view asks for ahead, in the time that the student leaves free."""

import asyncio
from collections import deque
from collections.abc import Callable
from functools import cache
from threading import RLock

from IPython import get_ipython

from course_utils.explorer.frames import Position

MOST_WAITING = 32  # a view asks for far fewer, but a widget can have many views
# Between frames the kernel reads its messages. This also holds us to a fifth of the
# 1,000 messages a second at which Jupyter's server starts to drop output.
BREATH_SECONDS = 0.005
RETRY_SECONDS = 0.1


class _Cells:
    """Whether a cell is running. JupyterLab gives widgets a thread of their own, so one may be."""

    def __init__(self) -> None:
        self.running = False
        self.turn = RLock()
        if shell := get_ipython():
            shell.events.register("pre_run_cell", lambda _: self._set(running=True))
            shell.events.register("post_run_cell", lambda _: self._set(running=False))

    def _set(self, running: bool) -> None:
        with self.turn:
            self.running = running


_cells = cache(_Cells)


class Sender:
    """Calls `send` for each position asked for, one a turn of the kernel's event loop.

    A cell or a move that arrives meanwhile waits for one frame at most.
    """

    def __init__(self, send: Callable[[Position], None]) -> None:
        self._send = send
        self._cells = _cells()
        self._waiting: deque[Position] = deque(maxlen=MOST_WAITING)
        self._scheduled = False

    def ask(self, position: Position) -> None:
        self._waiting.append(position)
        self._schedule(BREATH_SECONDS)

    def cancel(self) -> None:
        with self._cells.turn:
            self._waiting.clear()

    def _schedule(self, seconds: float) -> None:
        if self._waiting and not self._scheduled:
            self._scheduled = True
            asyncio.get_running_loop().call_later(seconds, self._send_next)

    def _send_next(self) -> None:
        self._scheduled = False
        with self._cells.turn:
            if self._waiting and not self._cells.running:
                self._send(self._waiting.popleft())
        self._schedule(RETRY_SECONDS if self._cells.running else BREATH_SECONDS)
