"""Putting off Ctrl+C, since neither a wave nor an import may be abandoned halfway."""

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
