"""What the viewport works on: a renderer, and the user's changes to it. It needs no window."""

import logging
import math
from dataclasses import replace
from typing import Any

from core import DeviceError, Renderer, RenderSettings, Scene, SceneError
from core.scene import Camera, Environment
from ui.fly_camera import Controls, FlyCamera
from ui.job import Job
from ui.viewport.pacing import HURRIED_SECONDS, RESTING_SECONDS, Pacer

log = logging.getLogger(__name__)


class Session:
    """Every edit passes through here to the renderer, which decides whether to start the image again."""

    def __init__(self, job: Job, resolution: tuple[int, int]) -> None:
        settings = replace(job.scene.settings, resolution=resolution)
        self.job = job
        self.renderer = Renderer(job.scene, settings, arch=job.flags.arch, profile=bool(job.outputs.timing))
        self.fly_camera = _fly_camera(job.scene)
        self.revision = 0  # Counts whatever may have changed the picture.
        self._window_size = resolution
        self._pacer = Pacer()
        self._seconds_traced = 0.0

    @property
    def scene(self) -> Scene:
        return self.renderer.scene

    @property
    def settings(self) -> RenderSettings:
        return self.renderer.settings

    @property
    def finished(self) -> bool:
        """Whether the image has reached the sample limit or used up `--time`."""
        out_of_time = self._seconds_traced >= (self.job.time_limit or math.inf)
        return self.renderer.done or (out_of_time and self.renderer.samples > 0)

    def trace(self, *, hurried: bool = False) -> None:
        """Add one frame's worth of samples. The first frame of an image is always hurried."""
        if self.renderer.progress == 0:
            self._seconds_traced, hurried = 0.0, True
        if not self.finished:
            budget = HURRIED_SECONDS if hurried else RESTING_SECONDS
            self._seconds_traced += self._pacer.trace(self.renderer, budget)
            self.revision += 1

    def resize(self, size: tuple[int, int]) -> None:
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
            self._update(replace(self.scene, camera=camera), self.settings)

    def set_environment(self, environment: Environment) -> None:
        if environment != self.scene.environment:
            self._update(replace(self.scene, environment=environment), self.settings)

    def change_settings(self, **changes: Any) -> None:
        if any(value != getattr(self.settings, name) for name, value in changes.items()):
            self._update(self.scene, replace(self.settings, **changes))

    def open(self, source: str) -> None:
        """Switch to another scene, with its own depth and sample limit. On an error the old one stays."""
        try:
            job = self.job.with_scene(source)
        except SceneError as error:
            log.error("%s", error)
            return
        wanted = job.scene.settings
        if self._update(job.scene, replace(self.settings, depth=wanted.depth, spp=wanted.spp)):
            self.job, self.fly_camera = job, _fly_camera(job.scene)

    def _update(self, scene: Scene, settings: RenderSettings) -> bool:
        """Returns whether the renderer took the change. If not, it goes on as it was."""
        try:
            self.renderer.update(scene=scene, settings=settings)
        except (SceneError, DeviceError) as error:
            log.error("%s", error)
            return False
        self.revision += 1
        return True


def _fly_camera(scene: Scene) -> FlyCamera:
    return FlyCamera(scene.camera, scene_size=math.dist(*scene.bounds()))
