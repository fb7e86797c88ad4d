"""A sequence as tasks of one frame each."""

from collections.abc import Iterable

from core.cluster.connection import Workers
from core.cluster.tasks import Tasks
from core.cluster.worker import render_frame
from core.sequence.frame_image import FrameImage
from core.sequence.sequence import Sequence


class ClusterFrames:
    """A `FrameSource` that needs a cluster that is `connected`. Frames arrive in any order."""

    progress = 0.0

    def __init__(self, sequence: Sequence, workers: Workers, frames: Iterable[int]) -> None:
        self._tasks = Tasks(render_frame, sequence, workers, frames)

    def step(self) -> list[FrameImage]:
        results = self._tasks.collect()
        for _, notices in results:
            self._tasks.log(notices)
        return [image for image, _ in results]
