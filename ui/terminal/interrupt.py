"""Putting off Ctrl+C and other signals, since neither a wave nor an import may be abandoned halfway."""

import ctypes
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from threading import Event

from ui.terminal.console import console

CONSOLE_ENDINGS = (2, 5, 6)  # Windows' CTRL_CLOSE_EVENT, CTRL_LOGOFF_EVENT and CTRL_SHUTDOWN_EVENT.


class Terminated(Exception):  # noqa: N818 (It is no error.)
    """A signal other than Ctrl+C has ended the work before it was done. What there was has been saved."""

    def __init__(self, number: int) -> None:
        super().__init__(f"terminated by {signal.Signals(number).name}")
        self.status = 128 + number  # As a shell reports a process that the signal has killed.


class Interruption(Event):
    """It is set once the process has been asked to stop."""

    terminator: int | None = None  # The first signal that was not the user's own Ctrl+C.

    def terminate(self, number: int) -> None:
        self.terminator = self.terminator or number
        self.set()

    def raise_if_terminated(self) -> None:
        if self.terminator:
            raise Terminated(self.terminator)


@contextmanager
def deferred_interrupt() -> Iterator[Interruption]:
    """Ctrl+C, SIGTERM and a lost terminal set the event.

    A second Ctrl+C raises `KeyboardInterrupt` as usual. A second SIGTERM does not, since schedulers send one
    to the process and one to its group.
    """
    interrupted = Interruption()

    def on_interrupt(_: int) -> None:
        interrupted.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    def on_lost_terminal(number: int) -> None:
        console.quiet = True
        interrupted.terminate(number)

    with ExitStack() as handlers:
        handlers.enter_context(_handling(signal.SIGINT, on_interrupt))
        handlers.enter_context(_handling(signal.SIGTERM, interrupted.terminate))
        if sys.platform == "win32":
            handlers.enter_context(_handling(signal.SIGBREAK, interrupted.terminate))
            handlers.enter_context(_holding_console(partial(on_lost_terminal, signal.SIGTERM)))
        elif signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # Under nohup it is ignored.
            handlers.enter_context(_handling(signal.SIGHUP, on_lost_terminal))
        yield interrupted


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold back any Ctrl+C until the block has ended, and raise it then.

    Large libraries need this while they are imported: they swallow it, or turn it into an `ImportError`.
    """
    interrupted = Event()
    try:
        with _handling(signal.SIGINT, lambda _: interrupted.set()):
            yield
    finally:
        if interrupted.is_set():
            raise KeyboardInterrupt


@contextmanager
def _handling(number: int, handler: Callable[[int], None]) -> Iterator[None]:
    previous = signal.signal(number, lambda number, _: handler(number))
    try:
        yield
    finally:
        signal.signal(number, previous or signal.SIG_DFL)  # It is None if a library has set it from C.


if sys.platform == "win32":
    _CALLBACKS: list[object] = []  # Windows' thread may still be inside one after its block has ended.

    @contextmanager
    def _holding_console(on_close: Callable[[], None]) -> Iterator[None]:
        """Windows ends the process as soon as a closed console's handler returns, or after five seconds.

        The handler has a thread of its own, so it can wait for the block to save.
        """
        ended = Event()

        def on_event(event: int) -> bool:
            if event not in CONSOLE_ENDINGS:
                return False  # Ctrl+C and Ctrl+Break go on to the signals' handlers.
            on_close()
            ended.wait()
            return True

        callback = ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_uint)(on_event)
        _CALLBACKS.append(callback)
        ctypes.windll.kernel32.SetConsoleCtrlHandler(callback, True)
        try:
            yield
        finally:
            ended.set()  # First, since removing a handler waits for one that is running.
            ctypes.windll.kernel32.SetConsoleCtrlHandler(callback, False)
