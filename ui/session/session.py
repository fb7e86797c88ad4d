"""What the viewport works on: a live render, and the user's changes to it. It needs no window."""

import logging
import math
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from core import RenderSettings, Scene, SceneError
from core.formats.lenses import load_lens
from core.kernel_cache.background import BackgroundCompiler
from core.scene import Camera, Environment
from core.scene.arrays import Floats
from core.settings import DEPTHS, OF_THE_JOB, SETTINGS
from ui.job.job import Job
from ui.session.fly_camera import Controls, FlyCamera
from ui.session.live_render import LiveRender
from ui.session.playhead import Playhead
from ui.session.sizing import Size

log = logging.getLogger(__name__)

# A denoiser would hide what these do, so changing one shows the raw samples.
NOISE_SETTINGS = (
    "nee",
    "caustics",
    "guiding",
    "roulette",
    "env_nee",
    "env_compensation",
    "light_picking",
    "sampler",
    "clamp",
)

VIEW_FIELDS = frozenset({"eye", "look_at", "up", "fov_y", "focal_length", "view_height", "focus"})

# The rest belong to the window and to the run.
SCENE_SETTINGS = tuple(name for name in SETTINGS if name not in ("resolution", *OF_THE_JOB))


class Session(LiveRender):
    """It turns what the user does into edits: of the camera, the scene, the settings, or the whole job.

    Its scene's document always flattens to that scene's objects and lights.
    """

    def __init__(self, job: Job, resolution: Size) -> None:
        job = _with_current_document(job)
        super().__init__(job, resolution)
        self.outlined: frozenset[int] = frozenset()  # The objects that the screen draws an outline around.
        self.kernels = BackgroundCompiler()  # Nothing waits for it, unless a viewport keeps it going.
        self.renderer.guiding.is_compiled = partial(self.kernels.is_ready, "guiding")
        self.fly_camera = _fly_camera(job.scene)
        self._window_size = resolution

    def show_raw(self, is_raw: bool) -> None:
        if is_raw != self.shows_raw:
            self._edit(self.scene, self.settings, is_raw)

    def resize(self, size: Size) -> None:
        """Follow the window, unless it is minimised. A size that the device refuses is tried only once."""
        if all(size) and size != self._window_size:
            self._window_size = size
            self.change_settings(resolution=size)

    def fly(self, controls: Controls) -> None:
        self.set_camera(self.fly_camera.move(self.camera, controls))

    def reset_camera(self) -> None:
        self.set_camera(self.job.scene.camera)

    def show_new(self, center: Floats, size: float) -> None:
        """Frame something that may be of quite another size than the rest, and fly at its pace."""
        width, height = self.settings.resolution
        camera = self.camera
        self.set_camera(FlyCamera(camera, size).frame(camera, center, size / 2, width / height))
        self.fly_camera = _fly_camera(self.scene)

    def set_camera(self, camera: Camera) -> None:
        """Another view leaves an animated camera behind. Another aperture does not."""
        if camera == self.camera:
            return
        changes = {name: value for name, value in vars(camera).items() if value != getattr(self.camera, name)}
        if self.playhead.time is not None and not VIEW_FIELDS.isdisjoint(changes):
            self.set_playhead(replace(self.playhead, follows_camera=False), camera)
        else:
            is_animated = self.camera != self.scene.camera
            self.set_playhead(self.playhead, replace(self.scene.camera, **changes) if is_animated else camera)

    def set_playhead(self, playhead: Playhead, camera: Camera | None = None) -> bool:
        """Go to another moment, and perhaps give the scene at rest a camera. Returns whether that worked."""
        if playhead == self.playhead and camera is None:
            return True
        old, self.playhead = self.playhead, playhead
        scene = replace(self.scene, camera=camera) if camera else self.scene
        is_shown = self._edit(scene, self.settings, self.shows_raw and self.shows_film)
        self.playhead = playhead if is_shown else old
        return is_shown

    def set_scene(self, scene: Scene) -> bool:
        """Show an edit of the same scene. Returns whether the renderer took it."""
        return self._edit(_documented(scene), self.settings)

    def set_environment(self, environment: Environment) -> None:
        if environment != self.scene.environment:
            self._edit(replace(self.scene, environment=environment), self.settings)

    def change_settings(self, **changes: Any) -> None:
        """Another scheduler, or OptiX, takes over only once its kernels are ready."""
        tracer = changes.pop("tracer", self.settings.tracer)
        scheduler = changes.pop("scheduler", self.settings.scheduler)
        self._change_settings(**changes)
        if scheduler != self.settings.scheduler:
            switch = partial(self._change_settings, scheduler=scheduler)
            self.kernels.when_ready(scheduler, switch, topic="scheduler")
        if tracer != self.settings.tracer:
            self.kernels.when_ready(tracer, partial(self._change_settings, tracer=tracer), topic="tracer")

    def _change_settings(self, **changes: Any) -> None:
        changed = {name for name, value in changes.items() if value != getattr(self.settings, name)}
        if changed:
            is_raw = "denoise" not in changed and (self.shows_raw or not changed.isdisjoint(NOISE_SETTINGS))
            self._edit(self.scene, self.settings.adjusted(**changes), is_raw)

    def open(self, job: Job) -> bool:
        """Switch to another scene, with the settings that it has headless. On an error the old one stays.

        A user's JSON file brings them all. Any other scene leaves the user's toggles, unless it states them.
        """
        kept = set() if job.states_settings else self._toggled() - _stated(job)
        names = [name for name in SCENE_SETTINGS if name not in kept]
        playhead, self.playhead = self.playhead, Playhead()
        if not self._adopt(job, job.scene, names):
            self.playhead = playhead
            return False
        self.kernels.cancel("playhead")
        self.fly_camera = _fly_camera(job.scene)
        return True

    def reload(self, job: Job) -> bool:
        """Switch to a new version of the scene. The view stays, and so do settings that the file has kept."""
        names = _differing(self.job.scene.settings, job.scene.settings)
        if not names.isdisjoint(DEPTHS):
            names.update(DEPTHS)
        return self._adopt(job, job.scene.seen_by(_with_lens_read_again(self.scene.camera)), names)

    def _toggled(self) -> set[str]:
        """Name the settings that the user has changed in the window."""
        return _differing(self.job.scene.settings, self.settings)

    def _adopt(self, job: Job, scene: Scene, setting_names: Iterable[str]) -> bool:
        stated = {name: getattr(job.scene.settings, name) for name in setting_names}
        self.renderer.realtime.forget()  # Its history holds on to the old scene.
        if not self._edit(scene, replace(self.settings, **stated), self.shows_raw and self.shows_film, job):
            return False
        self._forget_costs()
        return True


def _differing(old: RenderSettings, new: RenderSettings) -> set[str]:
    return {name for name in SCENE_SETTINGS if getattr(old, name) != getattr(new, name)}


def _stated(job: Job) -> set[str]:
    """Name the settings that a model or a built-in scene asks for."""
    return {*DEPTHS, "spp", *_differing(RenderSettings(), job.stated.settings)}


def _documented(scene: Scene) -> Scene:
    """Code may have made the scene, or replaced its tuples."""
    document = scene.current_document()
    return scene if document is scene.document else scene.with_document(document)


def _with_current_document(job: Job) -> Job:
    scene = _documented(job.scene)
    return job if scene is job.scene else replace(job, scene=scene)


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
