"""A scene and settings in, samples out."""

import math
import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.checkpoint import Checkpoint, Provenance
from core.checkpoint.hashes import fitting_hashes
from core.device import Array, backend
from core.device.language import vec3
from core.errors import DeviceError, SceneError, located
from core.film.film import Film
from core.film.tonemap import CLEAR
from core.formats.checkpoints import is_checkpoint_file, read_checkpoint, write_checkpoint
from core.formats.destination import Destination, Ending
from core.formats.images import require_image_suffix
from core.formats.inputs import require_not_an_input
from core.formats.old_defaults import scene_to_resume
from core.integrator.profiler import Profiler
from core.render.caustics.photon_mapper import PhotonMapper
from core.render.compiling import compile_stages
from core.render.film_samples import FilmSamples
from core.render.film_waves import next_film_wave
from core.render.guiding.guiding import Guiding
from core.render.meter import Meter
from core.render.notebook import ProgressLine, as_png
from core.render.notices import Notices
from core.render.on_device import DeviceImages
from core.render.passes.aovs import aov_channels, download_aovs
from core.render.passes.passes import RenderPasses
from core.render.passes.picking import Probe, probe
from core.render.pictures import save_picture
from core.render.preview import Preview, Quality
from core.render.resources import RenderResources
from core.render.statistics import gather_stats
from core.render.tracers.fallback import with_fallback
from core.render.tracers.trial import TracerTrial
from core.scene import Camera, Scene
from core.scene.change import Change
from core.scene.checks import check_type
from core.scene.features import SceneFeatures
from core.scene.scene import check_scene
from core.settings import MAX_SPP, RenderSettings
from core.stats import StageTiming, Stats
from core.upload.camera import upload_camera


class Renderer:
    """Renders a scene progressively. Use it from the thread that made it.

    `settings` default to the scene's own. `arch` is "cuda", "cpu" or "auto", and the first renderer of a
    process settles it for all. With `profile`, `timings` tells what each stage took.

    docs/python.md lists the members that are public. The others serve the viewport and the command line.
    """

    def __init__(
        self,
        scene: Scene,
        settings: RenderSettings | None = None,
        *,
        arch: str = "auto",
        profile: bool = False,
    ) -> None:
        _check_types(scene, settings)
        self._driver = backend.start(arch)
        self._resources = RenderResources(scene, settings or scene.settings)
        self.passes = RenderPasses(self._resources)
        self.on_device = DeviceImages(self._resources, self.passes)
        self.profiler = Profiler(profile)
        self._meter = Meter(self._resources, self.profiler)
        self.caustics = PhotonMapper(self._resources, self.profiler)
        self.guiding = Guiding(self._resources, self.caustics)
        self.realtime = Preview(self._resources, self._meter, self.caustics)
        self.trial = TracerTrial(self._resources)
        self._samples = FilmSamples(self._resources)
        self._notices = Notices(self._resources)
        self.restart()
        self.passes.allocate()
        self._compile()
        self._notices.log_new(is_new_scene=True)

    @property
    def scene(self) -> Scene:
        return self._resources.scene

    @property
    def settings(self) -> RenderSettings:
        return self._resources.settings

    @property
    def features(self) -> SceneFeatures:
        """What the scene's kernels are compiled for."""
        return self._resources.device_scene.world.features

    @property
    def texture_shrinking(self) -> str:
        """A hash of the sizes that the memory budget has given the textures, or "" if they are whole."""
        contents = self._resources.plan.contents
        return fitting_hashes(contents.objects)["texture_shrinking"] if contents.has_shrunk_textures else ""

    @property
    def culls(self) -> bool:
        """Whether camera rays pass back faces, for which they have kernels of their own."""
        return self.settings.cull_back_faces or self._resources.device_scene.world.materials.hides_backs

    @property
    def uses_optix(self) -> bool:
        return self._resources.device_scene.tracer.name == "optix"

    @property
    def film(self) -> Film:
        return self._resources.film

    @property
    def samples(self) -> int:
        """The samples that every pixel has. With a noise threshold, their mean."""
        return self._samples.scheduler.samples

    @property
    def progress(self) -> float:
        """The samples so far, with a fraction for one that only some pixels have."""
        return self._samples.scheduler.paths / len(self.film.pixels)

    @property
    def goal(self) -> float:
        """The `progress` at which it will be done. With a noise threshold, that is an estimate."""
        return self._samples.scheduler.goal

    @property
    def done(self) -> bool:
        return self._samples.done

    @property
    def is_mid_sample(self) -> bool:
        """Whether a sample has been begun that only some pixels have."""
        return self._samples.scheduler.is_mid_sample

    def update(self, *, scene: Scene | None = None, settings: RenderSettings | None = None) -> Change:
        """Change the scene or the settings, and return what has changed. Samples are kept if they can be.

        Only what differs is uploaded again, so a moved object or an edited material takes milliseconds. If
        that fails, the renderer keeps its scene and settings.
        """
        resources = self._resources
        scene = scene or self.scene
        settings = settings or self.settings
        _check_types(scene, settings)
        old_kernels = self._kernels
        old_film = self.film.identity
        change = Change(self.scene, scene, self.settings, settings)
        self.guiding.follow(change)  # Its memory may be needed.
        try:
            change = resources.apply(change, self.passes.denoiser_bytes, self.caustics.free)
        except BaseException:
            if self.film.identity is not old_film:
                self.restart()
            raise
        try:
            self._follow(change)
        except DeviceError:  # A lens's tables or an adaptive scheduler has found no room.
            undoing = Change(scene, change.before, settings, change.settings_before)
            resources.apply(undoing, self.passes.denoiser_bytes, self.caustics.free)
            self.restart()
            raise

        if not change.settings.isdisjoint({"scheduler", "tracer"}) or self._kernels != old_kernels:
            with_fallback(resources, self._compile)
        self._notices.log_new(is_new_scene=change.is_structural)
        return change

    def restart(self) -> None:
        """Drop all samples."""
        self.passes.restart()
        self._restart_film()

    def resume(self, path: str | os.PathLike[str]) -> None:
        """Replace the samples by those of an EXR that `save` wrote, and go on until there are `spp` in all.

        The new ones are the lowest that it lacks, from `first_sample` on. A file of another scene, or of
        settings that change the samples, raises `SceneError`. One of plain path tracing, as release 1.0's
        are, turns `caustics` off, and an unstated `glass_depth` to 0. A glTF goes back to that release's
        defaults, if the file was begun with them.
        """
        checkpoint = read_checkpoint(Path(path))
        with located(path):
            self.resume_from(checkpoint)

    def resume_from(self, checkpoint: Checkpoint) -> None:
        scene = self.scene
        wanted = self._samples.provenance
        if as_begun := scene_to_resume(scene, wanted, checkpoint.provenance):
            scene, wanted = as_begun
        self.update(scene=scene, settings=checkpoint.settings_to_resume(wanted))
        self.restart()
        self._samples.load(checkpoint)
        self.passes.film_shows_scene = not self._samples.of_another_scene
        self.passes.image_paths = self._samples.scheduler.paths

    def checkpoint(self) -> Checkpoint:
        """The raw samples so far."""
        return self._samples.checkpoint()

    def checkpoint_of(self, paths: range) -> Checkpoint:
        """Drop all samples, and take just these, which end with a whole sample."""
        self.restart()
        self._samples.take_only(paths)
        self.render()
        return self.checkpoint()

    def step(self, samples: float | None = None) -> None:
        """Trace one wave, of at most that many samples a pixel, and wait for it. Does nothing once `done`.

        A wave may be just a part of one sample, and `samples` may be a fraction. A render that begins at a
        late sample first spends some steps on training its path guiding.
        """
        if self.done:
            return
        self._samples.require_extendable()
        if self.trial.advance():
            self._meter.forget_speed()
        with_fallback(self._resources, partial(self._trace_wave, math.inf if samples is None else samples))
        self.passes.image_paths = self._samples.scheduler.paths
        if self.samples:
            self.trial.note_image()

    def render(self, progress: bool | Callable[["Renderer"], object] = False) -> None:
        """Take all the samples that the settings ask for.

        `progress` is True for a bar on standard error, or a function that gets the renderer after each wave.
        """
        if progress and not callable(progress):
            check_type("progress", progress, bool, "True or a function (the setting spp counts the samples)")
        report = ProgressLine(self) if progress is True else progress
        while not self.done:
            self.step()
            if report:
                report(self)

    def make_room(self) -> None:
        """Free the queues, so that a second renderer can plan with their memory."""
        self._resources.queues.free()
        self.caustics.free()
        self.guiding.release_log()

    def spare_bytes(self, settings: RenderSettings) -> float:
        """The memory that this scene would leave for queues and passes with the film of those settings."""
        return self._resources.spare_bytes(settings)

    def rest(self) -> None:
        """Give back the memory that only tracing and denoising need. They take it again when they go on."""
        self.make_room()
        self.realtime.forget()
        if self.passes.denoiser:
            self.passes.denoiser.rest()
        self._driver.trim()
        if self.uses_optix:
            self._driver.free_stacks()

    def image(self) -> NDArray[np.float32]:
        """Scene-linear radiance without exposure or denoising, as height × width × RGB. Row 0 is the top."""
        return self.film.linear()

    def denoised_image(self) -> NDArray[np.float32]:
        """`image` after denoising, for which the setting `denoise` must be on."""
        return np.ascontiguousarray(self.film.downloaded(self.passes.denoised())[..., :3])

    def display_image(self) -> NDArray[np.uint8]:
        """sRGB after denoising, exposure and the view transform, as height × width × RGBA.

        A pixel that has no sample yet is transparent black. Alpha is not premultiplied.
        """
        self.film.tonemap(self.settings, self._denoised_if_on(), CLEAR)
        return self.film.screen_image()

    def aovs(self) -> dict[str, NDArray[Any]]:
        """Trace `albedo`, `normal`, `alpha`, `depth` and `id`, as an EXR has them. They need no samples."""
        return download_aovs(self._resources)

    def _repr_png_(self) -> bytes | None:
        """A notebook shows this, once there is a sample."""
        return as_png(self.display_image()) if self.progress else None

    def preview(self, samples: int = 1) -> NDArray[np.uint8]:
        """Trace one frame of a changing view, and give it as `display_image` does, but always denoised.

        It uses the earlier previews as far as they still hold, and leaves the film's samples alone.
        """
        if not (isinstance(samples, Integral) and 1 <= samples <= MAX_SPP):
            raise SceneError(f"samples must be a whole number from 1 to {MAX_SPP:,}, not {samples!r}")
        width, height = self.settings.resolution
        self.realtime.advance(Quality((width, height), int(samples)))
        return self.realtime.paint(CLEAR).to_numpy().view(np.uint8).reshape(height, width, 4)

    def probe(
        self, x: float, y: float, *, through_media: bool = False, camera: Camera | None = None
    ) -> Probe | None:
        """What is at a point of the image, from (0, 0) at the top left to (1, 1). None is the background.

        With `through_media`, an object that only bounds a medium counts only if nothing is behind it.
        With `camera`, the image is that camera's, and not that of the scene's own.
        """
        return probe(self._resources, camera or self.scene.camera, x, y, through_media)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a scene-linear `.exr` or `.hdr`, or a `.png` or `.jpg` as it is displayed.

        The settings go into its metadata, and an EXR can be resumed. A denoised one also has `image`, in the
        layer `raw`. An EXR that is there already, with samples of this frame that this one lacks, is renamed
        and kept. A file that the scene reads raises `SceneError`.
        """
        path = Path(path)
        require_image_suffix(path)
        require_not_an_input(path, self.scene)
        path.parent.mkdir(parents=True, exist_ok=True)
        Destination(path).save(self._write, Ending.FINISHED)

    def stats(self) -> Stats:
        """Counts are since the last restart, and speeds since the last change that could affect them."""
        return gather_stats(
            self._resources, self.samples, self._meter, self.caustics, self.guiding, self.trial.verdict
        )

    def timings(self) -> list[StageTiming]:
        """The time of each stage and bounce, in the whole samples since a restart. It needs `profile`."""
        return self.profiler.timings()

    def _trace_wave(self, max_samples: float) -> None:
        scheduler = self._samples.scheduler
        with self._meter.counting_time(Film):
            ready = next_film_wave(self._resources, scheduler, self.caustics, self.guiding, max_samples)
        if ready:
            wave, setup = ready
            self._meter.trace(wave, setup, self.film, then=scheduler.advance)

    def _follow(self, change: Change) -> None:
        self.passes.follow(change)
        self.caustics.follow(change)
        self.guiding.follow(change)
        if change.restarts_image:
            self._samples.forget_hashes()
            self._restart_film()
            return
        if not change.settings.isdisjoint({"spp", "noise_threshold"}):
            self._samples.scheduler.reconsider()
        if change.alters_speed:
            self._meter.forget_speed()

    def _restart_film(self) -> None:
        self._resources.clear_film()
        if self.caustics.is_draft:
            self.guiding.forget()
        self.caustics.end_draft()
        self._resources.camera = upload_camera(self.scene.camera, self.settings)
        self._meter.restart()
        self._samples.restart()
        self.passes.image_paths = 0

    def _write(self, path: Path) -> None:
        settings = self.settings
        other = self._samples.of_another_scene
        if is_checkpoint_file(path):
            checkpoint = self.checkpoint()
            if settings.aovs:
                checkpoint = replace(checkpoint, aovs=other.aovs if other else aov_channels(self.aovs()))
            denoised = self._denoised_if_on()
            write_checkpoint(path, checkpoint, self.film.downloaded(denoised) if denoised else None)
        else:
            provenance = Provenance.of_picture(self.scene, settings)
            if other:
                provenance = replace(provenance, camera=other.provenance.camera)
            save_picture(path, self.film, provenance, self.samples, self._denoised_if_on())

    def _denoised_if_on(self) -> Array[vec3] | None:
        return self.passes.denoised() if self.settings.denoise else None

    @property
    def _kernels(self) -> tuple[object, ...]:
        """What decides, beside the scheduler and the tracer, which kernels `_compile` launches."""
        return self.features, self.culls, self.caustics.may_be_on, self._resources.catches_shadows

    def _compile(self) -> None:
        compile_stages(self._resources, self.caustics)


def _check_types(scene: Scene, settings: RenderSettings | None) -> None:
    check_scene(scene)
    check_type("the settings", settings, RenderSettings | None, "RenderSettings")
