"""Reading a file on another thread, so that the window stays alive. Taichi must not be used there."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Generic, TypeVar

from core.util.heap import limit_free_heap

Result = TypeVar("Result")

THREAD_NAME = "loading"


def wait_for_loading() -> None:
    """Wait until no file is being read."""
    for thread in threading.enumerate():
        if thread.name == THREAD_NAME:
            thread.join()


class Loading(Generic[Result]):
    """Runs `load`, which reads the file or built-in name `source`."""

    def __init__(self, source: str, load: Callable[[], Result]) -> None:
        self.source = source
        self._start = time.monotonic()
        self._future: Future[Result] = Future()
        limit_free_heap()  # Or else the thread's arena keeps the room of what `load` has freed.
        # An executor's threads are joined at exit, and quitting must not wait for a large file.
        threading.Thread(target=self._run, args=[load], name=THREAD_NAME, daemon=True).start()

    @property
    def done(self) -> bool:
        return self._future.done()

    @property
    def status(self) -> str:
        return f"Loading {Path(self.source).name}: {time.monotonic() - self._start:.0f} s"

    def result(self) -> Result:
        """Wait for it. Raises whatever `load` raised."""
        return self._future.result()

    def _run(self, load: Callable[[], Result]) -> None:
        try:
            self._future.set_result(load())
        except Exception as error:
            self._future.set_exception(error)
