"""How a scene's time is cut into frames."""

from dataclasses import dataclass, replace
from typing import Any

from core.errors import SceneError
from core.scene.checks import check_number, check_type

FRAME_RATES = (0.01, 1000.0)
MAX_FRAMES = 1_000_000  # Numbers run from 0 to one below this.


@dataclass(frozen=True, kw_only=True)
class Timing:
    """Frame n shows the time n / `fps`."""

    fps: float = 24.0
    frames: range | None = None  # Those of a sequence. With None, it lasts as long as the animation.
    shutter: float = 0.0  # The share of a frame, from its start, over which motion blurs.

    def __post_init__(self) -> None:
        check_number("the frame rate", self.fps, *FRAME_RATES)
        check_number("the shutter's share of a frame", self.shutter, 0, 1)
        check_type("the frames", self.frames, range | None, "a range")
        if (frames := self.frames) is not None:
            if not frames:
                raise SceneError(f"there are no frames from {frames.start} to {frames.stop - 1}")
            if frames.step != 1 or frames.start < 0 or frames.stop > MAX_FRAMES:
                raise SceneError(f"frames must follow each other, within 0 to {MAX_FRAMES - 1:,}")

    @property
    def shutter_seconds(self) -> float:
        return self.shutter / self.fps

    def overridden(
        self, fps: float | None = None, frames: range | None = None, shutter: float | None = None
    ) -> "Timing":
        """Replace what is given. With another rate, the frames that it had cover the same time."""
        given: dict[str, Any] = {"fps": fps, "frames": frames, "shutter": shutter}
        timing = replace(self, **{name: value for name, value in given.items() if value is not None})
        if frames is not None or self.frames is None:
            return timing
        first, end = (round(n * timing.fps / self.fps) for n in (self.frames.start, self.frames.stop))
        return replace(timing, frames=range(first, max(end, first + 1)))
