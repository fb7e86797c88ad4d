"""Running a job's tasks on Ray, which places them, and runs a lost worker's again elsewhere."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any, Generic, TypeVar

import ray

import core
from core.checkpoint.estimator import ESTIMATOR_VERSION
from core.cluster.connection import Workers
from core.cluster.worker import Notice, Order
from core.errors import DeviceError, SceneError
from core.util.text import logger

log = logger(__name__)

Work = TypeVar("Work")
Result = TypeVar("Result")
QUEUED_A_WORKER = 4
RETRIES = 8  # A task that has killed this many workers is itself the cause.
PATIENCE = 0.2  # Seconds.


class Tasks(Generic[Work, Result]):
    """It calls `task` on a worker for each piece of work, and keeps only a few for each worker queued."""

    def __init__(
        self, task: Callable[[Order, Work], Result], scene: object, workers: Workers, work: Iterable[Work]
    ) -> None:
        order = Order(ray.put(scene), workers, core.__version__, ESTIMATOR_VERSION)
        remote = ray.remote(max_calls=0, max_retries=RETRIES, **workers.needs)(task)
        self._waiting = (remote.remote(order, piece) for piece in work)
        self._running: list[Any] = list(islice(self._waiting, QUEUED_A_WORKER * workers.count))
        self._logged: set[Notice] = set()

    @property
    def done(self) -> bool:
        return not self._running

    def collect(self) -> list[Result]:
        """Wait a moment, and give the results that have arrived. A worker's failure is raised here."""
        try:
            finished, self._running = ray.wait(self._running, timeout=PATIENCE)
            self._running += islice(self._waiting, len(finished))
            return list(ray.get(finished))
        except ray.exceptions.RayError as error:
            cause = getattr(error, "cause", error)
            kind = SceneError if isinstance(cause, SceneError) else DeviceError
            raise kind(f"a worker failed: {str(cause).strip().splitlines()[0]}") from error

    def log(self, notices: list[Notice]) -> None:
        """Log what a worker has logged, each text once."""
        for level, text in notices:
            if (level, text) not in self._logged:
                self._logged.add((level, text))
                log.log(level, "%s", text)
