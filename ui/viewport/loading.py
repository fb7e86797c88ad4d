"""Reading a scene on another thread, so that the window stays alive. Taichi must not be used there."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from threading import Thread

from ui.job import Job


class Loading:
    """Runs `load`, which reads the file or built-in name `source`."""

    def __init__(self, source: str, load: Callable[[], Job]) -> None:
        self._name = Path(source).name
        self._start = time.monotonic()
        self._future: Future[Job] = Future()
        # An executor's threads are joined at exit, and quitting must not wait for a large file.
        Thread(target=self._run, args=[load], name="loading", daemon=True).start()

    @property
    def done(self) -> bool:
        return self._future.done()

    @property
    def status(self) -> str:
        return f"Loading {self._name}: {time.monotonic() - self._start:.0f} s"

    def result(self) -> Job:
        """Wait for the job. Raises whatever `load` raised."""
        return self._future.result()

    def _run(self, load: Callable[[], Job]) -> None:
        try:
            self._future.set_result(load())
        except Exception as error:
            self._future.set_exception(error)
