"""Ctrl+C as a request to stop, since a wave must not be abandoned halfway."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event


@contextmanager
def deferred_interrupt() -> Iterator[Event]:
    """The first Ctrl+C sets the event. A second one raises `KeyboardInterrupt` as usual."""
    interrupted = Event()

    def on_interrupt(*_: object) -> None:
        interrupted.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    previous = signal.signal(signal.SIGINT, on_interrupt)
    try:
        yield interrupted
    finally:
        signal.signal(signal.SIGINT, previous)
