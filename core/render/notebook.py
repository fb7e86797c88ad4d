"""What a script or a notebook sees of a render: a line of progress, and the picture."""

import io
import math
import sys
import time
from datetime import timedelta
from typing import Protocol

from core.scene.arrays import Bytes

SECONDS_BETWEEN_UPDATES = 0.25
BAR_WIDTH = 30
LINE_WIDTH = 72


class Progressing(Protocol):
    @property
    def progress(self) -> float: ...
    @property
    def goal(self) -> float: ...
    @property
    def done(self) -> bool: ...


class ProgressLine:
    """It rewrites one line of standard error, which terminals and notebooks both understand."""

    def __init__(self, render: Progressing, unit: str = "spp") -> None:
        self._unit = unit
        self._first = render.progress
        self._start = time.monotonic()
        self._shown_at = -math.inf

    def __call__(self, render: Progressing) -> None:
        now = time.monotonic()
        if not render.done and now < self._shown_at + SECONDS_BETWEEN_UPDATES:
            return
        self._shown_at = now
        share = 1.0 if render.done else min(render.progress / render.goal, 1.0)
        line = (
            f"[{'#' * int(share * BAR_WIDTH):{BAR_WIDTH}}] {share:4.0%}  {render.progress:,.0f} {self._unit}"
        )
        if render.done:
            line += f" in {timedelta(seconds=round(now - self._start))}"
        elif render.progress > self._first:
            left = (
                (now - self._start) * max(render.goal - render.progress, 0) / (render.progress - self._first)
            )
            line += f", {timedelta(seconds=round(left))} left"
        sys.stderr.write(f"\r{line:{LINE_WIDTH}}" + "\n" * render.done)
        sys.stderr.flush()


def as_png(pixels: Bytes) -> bytes:
    from PIL import Image

    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG")
    return file.getvalue()
