"""Putting off Ctrl+C and other signals, since neither a wave nor an import may be abandoned halfway."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event

from ui.console import console


@contextmanager
def deferred_interrupt() -> Iterator[Event]:
    """Ctrl+C, SIGTERM and a lost terminal set the event.

    A second Ctrl+C raises `KeyboardInterrupt` as usual. A second SIGTERM does not, since schedulers send one
    to the process and one to its group.
    """
    interrupted = Event()

    def on_interrupt(*_: object) -> None:
        interrupted.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    def on_hangup(*_: object) -> None:
        interrupted.set()
        console.quiet = True

    previous = {
        signal.SIGINT: signal.signal(signal.SIGINT, on_interrupt),
        signal.SIGTERM: signal.signal(signal.SIGTERM, lambda *_: interrupted.set()),
    }
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # As under nohup.
        previous[signal.SIGHUP] = signal.signal(signal.SIGHUP, on_hangup)
    try:
        yield interrupted
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler or signal.SIG_DFL)  # It is None if a library has set it from C.


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold back any Ctrl+C until the block has ended, and raise it then.

    Large libraries need this while they are imported: they swallow it, or turn it into an `ImportError`.
    """
    interrupted = Event()
    previous = signal.signal(signal.SIGINT, lambda *_: interrupted.set())
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
        if interrupted.is_set():
            raise KeyboardInterrupt
