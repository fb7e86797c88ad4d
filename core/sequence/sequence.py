"""What a sequence shows, and all that its frames depend on."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from core.checkpoint.estimator import ESTIMATOR_VERSION
from core.checkpoint.hashes import animation_hash, scene_hashes
from core.errors import SceneError
from core.formats.checkpoints import is_checkpoint_file
from core.formats.video import is_video_file, require_encoder, video_size
from core.scene import Scene
from core.scene.animation.playing import Choice
from core.scene.change import SPEED_SETTINGS
from core.scene.checks import ROUNDING, check_number
from core.scene.timing import MAX_FRAMES, Timing
from core.sequence.frame_files import Pattern
from core.sequence.frame_image import Identity
from core.settings import SETTINGS, RenderSettings
from core.util.text import logger

log = logger(__name__)

IMAGE_SUFFIXES = (".png", ".exr")
QUICK_SAMPLES = 4  # At most, in a frame of the real-time pipeline.
CAMERA_PROBES = 7  # The times at which it is asked whether the camera has moved.


@dataclass(frozen=True, eq=False, kw_only=True)
class Sequence:
    """The frames of a scene, with its own settings and timing. Bad input raises `SceneError`."""

    scene: Scene
    path: Path  # A video, or numbered images such as `a.####.png`.
    start: float = 0.0  # The time of frame 0.
    animation: Choice = None
    is_quick: bool = False  # Whether the real-time pipeline makes the frames.
    may_flicker: bool = False  # Whether paths are guided even where that makes the frames flicker.

    def __post_init__(self) -> None:
        check_sequence_path(self.path)
        check_number("the time", self.start)
        if self.is_quick and self.is_linear:
            raise SceneError("quick frames are pictures for the screen, so they cannot be EXR files")
        self.scene.duration(self.animation)
        if not self.frames:
            what = "has ended by then" if self.scene.duration(self.animation) else "has no animation"
            raise SceneError(f"{self.scene.name} {what}, so there are no frames; give some, or a turntable")

    @property
    def timing(self) -> Timing:
        return self.scene.timing

    @property
    def is_video(self) -> bool:
        return is_video_file(self.path)

    @property
    def is_linear(self) -> bool:
        return is_checkpoint_file(self.path)

    @cached_property
    def frames(self) -> range:
        """Unless the timing says which, they are all that begin before the animation has ended."""
        seconds = self.scene.duration(self.animation) - self.start
        count = math.ceil(seconds * self.timing.fps * (1 - ROUNDING))  # Files round their times.
        if not self.timing.frames and count > MAX_FRAMES:
            raise SceneError(f"the animation has {count:,} frames; the limit is {MAX_FRAMES:,}")
        return self.timing.frames or range(count)

    @cached_property
    def settings(self) -> RenderSettings:
        """The scene's settings, as far as the frames' files have a use for them."""
        settings = self.scene.settings
        settings = replace(settings, aovs=settings.aovs and self.is_linear)
        if self.is_video:
            settings = replace(settings, resolution=video_size(settings.resolution))
        if self.is_quick:
            settings = replace(settings, spp=min(settings.spp, QUICK_SAMPLES), denoise=False)
        if settings.guiding and not self.may_flicker:
            # Each frame learns another field, which gives it other noise, and leaves a clamp other light.
            settings = replace(settings, guiding=not settings.clamp and self._camera_moves())
        return settings

    def _camera_moves(self) -> bool:
        duration = self.scene.duration(self.animation)
        times = (duration * probe / CAMERA_PROBES for probe in range(CAMERA_PROBES + 1))
        cameras = (self.scene.at(seconds, self.animation).camera for seconds in times)
        return any(earlier != later for earlier, later in pairwise(cameras))

    def scene_of(self, frame: int) -> Scene:
        shutter = 0.0 if self.is_quick else self.timing.shutter_seconds
        return self.scene.at(self.start + frame / self.timing.fps, self.animation, shutter)

    @cached_property
    def identity(self) -> Identity:
        """The range is no part of it, so several runs can share the frames of one job."""
        settings = self.settings
        names = [name for name in SETTINGS if name not in SPEED_SETTINGS]
        at_rest = self.scene.at_rest()
        seen = replace(at_rest, camera=self.scene_of(0).camera)  # A camera move may overrule the view.
        return {
            **scene_hashes(seen),
            "animation": animation_hash(at_rest, self.animation),
            **{name: str(getattr(settings, name)) for name in names},
            "fps": str(float(self.timing.fps)),
            "start": str(float(self.start)),
            "shutter": str(float(self.timing.shutter)),
            "quick": str(self.is_quick),
            "estimator": str(ESTIMATOR_VERSION),
        }

    def explain(self) -> None:
        """Say where the frames will differ from what was asked for."""
        asked = self.scene.settings
        if self.settings.resolution != asked.resolution:
            log.info("An MP4 needs even sides, so it is %dx%d.", *self.settings.resolution)
        if self.is_video and asked.transparent and not asked.background:
            log.warning("An MP4 has no alpha, so its background is black. Numbered images keep it.")
        if asked.aovs and not self.is_linear:
            log.warning("Only EXR files get AOVs.")
        if self.is_quick and self.timing.shutter:
            log.warning("Quick frames have no motion blur.")
        if not self.scene.is_animated:
            log.warning("Nothing moves in %s, so all frames are alike.", self.scene.name)


def check_sequence_path(path: Path) -> None:
    if is_video_file(path):
        require_encoder()
    elif path.suffix.lower() not in IMAGE_SUFFIXES or not Pattern.of(path):
        raise SceneError(f"{path}: a sequence goes to an .mp4, or to files such as a.####.png or a.####.exr")
