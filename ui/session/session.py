"""What the viewport works on: a renderer, and the user's changes to it. It needs no window."""

import logging
import math
import time
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from core import DeviceError, Renderer, RenderSettings, Scene, SceneError
from core.errors import OutOfDeviceMemoryError
from core.formats.lenses import load_lens
from core.scene import Camera, Environment
from core.settings import OF_THE_JOB, SETTINGS
from ui.job.job import Job
from ui.session.fly_camera import Controls, FlyCamera
from ui.session.pacing import HURRIED_SECONDS, RESTING_SECONDS, Pacer
from ui.session.preview import SLOWEST_SAMPLE_SECONDS, TOLERANCE, PreviewSizer
from ui.session.sizing import Size

log = logging.getLogger(__name__)

SETTLING_SECONDS = 0.25  # A mouse pauses between its moves. Only a longer pause means that the view rests.

# The rest belong to the window and to the run.
SCENE_SETTINGS = tuple(name for name in SETTINGS if name not in ("resolution", *OF_THE_JOB))


class Session:
    """Every edit passes through here to the renderer, which decides whether to start the image again.

    An image that starts again is first a preview: the renderer works at a size that is whole within a
    frame. Once the view rests it returns to full size, which is the one that `settings` always holds.
    """

    def __init__(self, job: Job, resolution: Size) -> None:
        self.job = job
        self.settings = replace(job.scene.settings, resolution=resolution)
        profile = bool(job.outputs.timing)
        self.renderer = Renderer(job.scene, self.settings, arch=job.flags.arch, profile=profile)
        self.fly_camera = _fly_camera(job.scene)
        self.revision = 0  # Counts the edits.
        self.outlined: frozenset[int] = frozenset()  # The objects that the screen draws an outline around.
        self._window_size = resolution
        self._pacer, self._sizer = Pacer(), PreviewSizer()
        self._started_at = self._seconds_traced = 0.0  # Both are of the current image.
        self._out_of_memory = False

    @property
    def scene(self) -> Scene:
        return self.renderer.scene

    @property
    def previewing(self) -> bool:
        return self.renderer.settings.resolution != self.settings.resolution

    @property
    def is_resting(self) -> bool:
        """Whether the image is at full size, and has not begun again for a moment."""
        return not self.previewing and time.monotonic() - self._started_at >= SETTLING_SECONDS

    @property
    def progress(self) -> float:
        """The samples of the full-size image, with a fraction for one that only some pixels have."""
        return 0.0 if self.previewing else self.renderer.progress

    @property
    def samples(self) -> int:
        return math.floor(self.progress)

    @property
    def finished(self) -> bool:
        """Whether the image has reached the sample limit, used up `--time`, or cannot go on."""
        out_of_time = self._seconds_traced >= (self.job.time_limit or math.inf)
        is_done = self.renderer.done and not self.previewing
        return is_done or (out_of_time and self.samples > 0) or self._out_of_memory

    def trace(self, budget: float = RESTING_SECONDS) -> None:
        """Do one frame's work: a whole picture if the view has changed, or else `budget` seconds more."""
        if self.finished:
            return
        if self.renderer.progress == 0:
            self._start_image(self._sizer.choose(self.settings.resolution))
            self._add_samples(HURRIED_SECONDS, patience=SLOWEST_SAMPLE_SECONDS * TOLERANCE)
            self._started_at = time.monotonic()
            return
        if time.monotonic() - self._started_at >= SETTLING_SECONDS:
            self.end_preview()
        self._add_samples(min(budget, RESTING_SECONDS) if self.previewing else budget)

    def end_preview(self) -> None:
        """Return to full size. If the device has no room for that, the preview becomes the image."""
        if self.previewing:
            self._start_image(self.settings.resolution)
            self.settings = self.renderer.settings

    def resize(self, size: Size) -> None:
        """Follow the window, unless it is minimised. A size that the device refuses is tried only once."""
        if all(size) and size != self._window_size:
            self._window_size = size
            self.change_settings(resolution=size)

    def fly(self, controls: Controls) -> None:
        self.set_camera(self.fly_camera.move(self.scene.camera, controls))

    def reset_camera(self) -> None:
        self.set_camera(self.job.scene.camera)

    def set_camera(self, camera: Camera) -> None:
        if camera != self.scene.camera:
            self._edit(replace(self.scene, camera=camera), self.settings)

    def set_scene(self, scene: Scene) -> bool:
        """Show an edit of the same scene. Returns whether the renderer took it."""
        return self._edit(scene, self.settings)

    def set_environment(self, environment: Environment) -> None:
        if environment != self.scene.environment:
            self._edit(replace(self.scene, environment=environment), self.settings)

    def change_settings(self, **changes: Any) -> None:
        if any(value != getattr(self.settings, name) for name, value in changes.items()):
            self._edit(self.scene, replace(self.settings, **changes))

    def open(self, job: Job) -> bool:
        """Switch to another scene, with the settings that it states. On an error the old one stays."""
        names = SCENE_SETTINGS if job.states_settings else ("depth", "spp")
        if not self._adopt(job, job.scene, names):
            return False
        self.fly_camera = _fly_camera(job.scene)
        return True

    def reload(self, job: Job) -> bool:
        """Switch to a new version of the scene. The view stays, and so do settings that the file has kept."""
        old, new = self.job.scene.settings, job.scene.settings
        names = [name for name in SCENE_SETTINGS if getattr(old, name) != getattr(new, name)]
        return self._adopt(job, job.scene.seen_by(_with_lens_read_again(self.scene.camera)), names)

    def lend_renderer(self, **changes: Any) -> bool:
        """Start an image with other settings, for the caller to trace. Returns whether that worked."""
        settings = replace(self.settings, **changes)
        if settings.resolution == self.renderer.settings.resolution:
            self._start_image((1, 1))  # Or its samples would stay, and may be more than are wanted.
        if not self._update(self.scene, settings):
            self.take_renderer_back()
            return False
        return True

    def take_renderer_back(self) -> None:
        if self.renderer.settings != self.settings:
            self._update(self.scene, replace(self.settings, resolution=(1, 1)))
            self._start_image(self.settings.resolution)
        self.revision += 1

    def _adopt(self, job: Job, scene: Scene, setting_names: Iterable[str]) -> bool:
        stated = {name: getattr(job.scene.settings, name) for name in setting_names}
        if not self._edit(scene, replace(self.settings, **stated)):
            return False
        self.job, self._pacer, self._sizer = job, Pacer(), PreviewSizer()
        return True

    def _edit(self, scene: Scene, settings: RenderSettings) -> bool:
        """Returns whether the renderer took the change."""
        old = self.settings
        # A new full size is tried at once, while a refusal still leaves the old image.
        resized = settings.resolution != old.resolution
        size = settings.resolution if resized else self.renderer.settings.resolution
        if not self._update(scene, replace(settings, resolution=size)):
            return False
        self.settings, self._out_of_memory = settings, False
        self.revision += 1
        if settings.bvh != old.bvh:  # Like another scene, that can change costs a thousandfold.
            self._pacer, self._sizer = Pacer(), PreviewSizer()
        elif (settings.depth, settings.scheduler) != (old.depth, old.scheduler):
            self._pacer = Pacer()
        return True

    def _start_image(self, size: Size) -> None:
        self._seconds_traced = 0.0
        if size != self.renderer.settings.resolution:
            self._update(self.scene, replace(self.settings, resolution=size))

    def _update(self, scene: Scene, settings: RenderSettings) -> bool:
        """Returns whether it worked. If not, the user is told, and the renderer goes on as it was."""
        try:
            self.renderer.update(scene=scene, settings=settings)
        except (SceneError, DeviceError) as error:
            log.error("%s", error)
            return False
        return True

    def _add_samples(self, budget: float, patience: float = 0.0) -> None:
        pixels, before = math.prod(self.renderer.settings.resolution), self.renderer.progress
        try:
            seconds = self._pacer.trace(self.renderer, pixels, budget, patience)
        except OutOfDeviceMemoryError as error:
            log.error("%s", error)
            self._out_of_memory = True
            return
        self._seconds_traced += seconds
        # A strip of a slow sample may be all sky, so only an attempt at a whole one tells what it costs.
        if patience or self.renderer.progress - before >= 1:
            self._sizer.record((self.renderer.progress - before) * pixels, seconds - self._pacer.overhead)


def _with_lens_read_again(camera: Camera) -> Camera:
    try:
        return camera.with_lens(load_lens(*camera.files)) if camera.files else camera
    except SceneError as error:
        log.error("%s", error)
        return camera


def _fly_camera(scene: Scene) -> FlyCamera:
    """Distant hills or an endless floor must not set the speed, so the subject's distance limits the size."""
    camera = scene.camera
    return FlyCamera(camera, min(math.dist(*scene.bounds()), 3 * math.dist(camera.eye, camera.look_at)))
