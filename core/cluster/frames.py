"""A sequence as tasks of one frame each. Ray places them, and runs a lost worker's again elsewhere."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

import ray

import core
from core.checkpoint.estimator import ESTIMATOR_VERSION
from core.cluster.connection import Workers
from core.cluster.renderer import PATIENCE, QUEUED_A_WORKER, RETRIES, Notices, worker_failures
from core.cluster.worker import Order, render_frame
from core.sequence.frame_image import FrameImage
from core.sequence.sequence import Sequence


class ClusterFrames:
    """A `FrameSource` that needs a cluster that is `connected`. Frames arrive in any order."""

    progress = 0.0

    def __init__(self, sequence: Sequence, workers: Workers, frames: Iterable[int]) -> None:
        order = Order(ray.put(sequence), workers, core.__version__, ESTIMATOR_VERSION)
        task = ray.remote(max_calls=0, max_retries=RETRIES, **workers.needs)(render_frame)
        self._notices = Notices()
        self._waiting = (task.remote(order, number) for number in frames)
        self._running: list[Any] = list(islice(self._waiting, QUEUED_A_WORKER * workers.count))

    def step(self) -> list[FrameImage]:
        with worker_failures():
            finished, self._running = ray.wait(self._running, timeout=PATIENCE)
            self._running += islice(self._waiting, len(finished))
            results = ray.get(finished)
        for _, notices in results:
            self._notices.pass_on(notices)
        return [image for image, _ in results]
