"""All that a render keeps on the device, held within the memory budget as the scene and settings change."""

import sys
import traceback
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Protocol

from core.budget import sizes
from core.budget.plan import MemoryPlan
from core.bvh.build.builders import REFINED, refined_kernels
from core.device import Array
from core.device.backend import driver
from core.device.compile_jobs import CompileJob
from core.device.together import compiling_beside
from core.film.film import Film, film_format
from core.integrator.integrator import Integrator, TraceSetup
from core.integrator.state.buffers import needs_of
from core.integrator.state.wave import ALL_PIXELS, ActivePixel, Wave
from core.render.device_scene import DeviceScene
from core.render.queue_memory import GUIDING_OWNERS, PHOTON_OWNERS, QueueMemory
from core.render.shutter import Shutter
from core.render.tracers.choice import NO_ROOM, TracerChoice, optix_bytes
from core.render.tracers.verdict import Case, Verdict
from core.render.wave_sizing import FIRST_WAVE, WaveSizer, next_wave, wave_limit
from core.scene import Scene
from core.scene.catchers import catches_in_open_shutter
from core.scene.change import Change
from core.settings import DEPTHS, RenderSettings
from core.shading.camera.camera import DeviceCamera
from core.upload.camera import upload_camera


class GivesWay(Protocol):
    def release_log(self) -> None: ...

    def forget(self) -> None: ...


class RenderResources:
    """The scene on the device, the film and the queues."""

    camera: DeviceCamera  # Of the film and of previews. The renderer uploads it whenever the image restarts.

    def __init__(self, scene: Scene, settings: RenderSettings) -> None:
        self.scene = scene
        self._shown = scene  # On the device. Under motion blur, it is `scene` at the time of a sample.
        self.settings = settings
        self.plan = MemoryPlan(scene, settings)
        self.tracers = TracerChoice()
        with compiling_beside(self._kernels_of_builder, self.plan.spare):
            device_scene = DeviceScene(scene, settings, self.plan, tracers=self.tracers)
        self._device_scene: DeviceScene | None = device_scene
        self.film = Film(*film_format(settings))
        self.wave_sizer = self._new_wave_sizer()
        self.queues = QueueMemory(self.plan.paths, optix_bytes(device_scene.tracer, settings, self.plan))
        self.guiding: Callable[[], GivesWay | None] = lambda: None  # A weak reference, as it refers to this.
        self._shutter = Shutter()
        driver().trim()

    def __del__(self, is_exiting: Callable[[], bool] = sys.is_finalizing) -> None:
        if not is_exiting():
            vars(self).clear()
            driver().trim()

    @property
    def device_scene(self) -> DeviceScene:
        """If the device has failed with a new scene and then with the old, this tries the old again."""
        if self._device_scene is None:
            self._device_scene = DeviceScene(self._shown, self.settings, self.plan, tracers=self.tracers)
        return self._device_scene

    @property
    def integrator(self) -> Integrator:
        return self.queues.integrator

    @property
    def waves_are_small(self) -> bool:
        """Whether it is the budget that limits their size."""
        wanted = min(self._wave_limit(), FIRST_WAVE, len(self.film.pixels) * self.settings.spp)
        return self.plan.paths < wanted

    @property
    def max_wave(self) -> int:
        """The most paths that the next wave may have."""
        return min(self.queues.capacity_within(self._wave_limit()), self.wave_sizer.max_paths)

    def spare_bytes(self, settings: RenderSettings) -> float:
        """The memory that this scene would leave for queues and passes with the film of those settings."""
        plan = self.plan
        photons = plan.contents.casters + sizes.photon_bytes(settings) if plan.photon_bytes else 0
        larger_film = sizes.film_bytes(settings) - sizes.film_bytes(self.settings)
        return plan.budget - plan.resident - larger_film - photons

    def trace_setup(self, camera: DeviceCamera, settings: RenderSettings) -> TraceSetup:
        """Settings that name the software tree get it, if OptiX has one beside it."""
        scene = self.device_scene
        tracer = scene.tracer.in_software() if settings.tracer == "software" else scene.tracer
        return TraceSetup(scene.world, tracer, camera, settings, catchers=scene.uploaded.catchers)

    @property
    def catches_shadows(self) -> bool:
        return self.device_scene.uploaded.catchers is not None

    def clear_film(self) -> None:
        """Drop its samples, and give it the sums that the scene needs. Raises `OutOfDeviceMemoryError`."""
        catches = self.catches_shadows or catches_in_open_shutter(self.scene, self.settings)
        self.reserve("catchers", sizes.catcher_bytes(self.settings) * catches)
        self.film.clear(catches)

    def counting_tests(self, setup: TraceSetup) -> TraceSetup:
        """Give the same setup with a software tree, which OptiX may not have needed so far."""
        if setup.tracer.name != "optix" or self.tracers.counts_tests:
            return setup
        self.tracers.counts_tests = True
        self._reload()
        return replace(setup, world=self.device_scene.world, tracer=self.device_scene.tracer)

    def rebuild_tracer(self) -> None:
        """Follow a new verdict of `tracers`. A build may need the queues' room."""
        if self.device_scene.tracer.name != "optix":
            self.queues.free()
        self._reload()
        driver().trim()
        driver().free_stacks()

    @property
    def may_give_up_optix(self) -> bool:
        return bool(self.queues.reserved["optix"]) and self.settings.tracer == "auto"

    def give_up_optix(self, cause: str) -> None:
        self.tracers.settle(Case.of(self.device_scene.uploaded), Verdict(fault=cause))
        self.queues.free()
        self.rebuild_tracer()

    def apply(self, change: Change, denoiser_holds: int, free_photons: Callable[[], None]) -> Change:
        """Upload what differs, and return the change with what the budget has added to it.

        Photons give way whenever the queues do. After a failure the old scene is back, though the film may be
        a blank one.
        """
        self.show_sample(None, free_photons)
        change = self._apply(change, denoiser_holds, free_photons)
        self.scene = self._shown
        self._take_from_guiding(lambda: -self.queues.spare_bytes, 0)
        return change

    def show_sample(self, number: int | None, free_photons: Callable[[], None] = lambda: None) -> Scene:
        """Move the device's scene to the time of a sample, or with None back to `scene`, and give that scene.

        Without motion blur this does nothing. With it, it may free the queues.
        """
        settings = self.settings
        wanted = self._shutter.seen_by(self.scene, number, settings.seed)
        if wanted is not self._shown:
            self._apply(Change(self._shown, wanted, settings, settings), 0, free_photons)
        return wanted

    def camera_of_sample(self, number: int, free_photons: Callable[[], None]) -> DeviceCamera:
        """As `show_sample`, but it gives the camera at that time."""
        if not self.scene.has_motion_blur:
            return self.camera
        return upload_camera(self.show_sample(number, free_photons).camera, self.settings)

    def _apply(self, change: Change, denoiser_holds: int, free_photons: Callable[[], None]) -> Change:
        if not (
            change.is_edit or change.settings or self.device_scene.uploaded.depends_on(change.after.camera)
        ):
            self._shown = change.after
            self.settings = change.settings_after
            return change

        if not change.settings.isdisjoint({*DEPTHS, "scheduler"}):
            self.wave_sizer = self._new_wave_sizer()
        if "tracer" in change.settings:
            self.queues.free()
        if self.plan.holds_after(change):
            self._load(change, self.plan)
            return change

        plan = self._plan_after(change, denoiser_holds, free_photons)
        if plan.fits_beside_previous:
            self._load(change, plan)
        else:
            self._free_and_load(change, plan)
        self.queues.paths_that_fit = plan.paths
        if not (plan.keeps_storage and change.after.moment):  # An animation's frames all cost about the same.
            self.wave_sizer = self._new_wave_sizer()
        if not plan.keeps_storage:  # Edits and previews come in every frame, and reuse what they free.
            driver().trim()
        return replace(change, refits_textures=True) if plan.refits_textures else change

    def reserve(self, owner: str, size: int) -> None:
        """Keep that many bytes from the queues, as `QueueMemory.reserve` does. OptiX gives way for them.

        So does guiding, but not for photons: the least that they need is always left, and more is only speed.
        """
        shortfall = partial(self.queues.shortfall, owner, size, self.plan)
        of_optix = self.queues.reserved["optix"] if self.may_give_up_optix else 0
        of_guiding = sum(self.queues.reserved.get(name, 0) for name in GUIDING_OWNERS)
        if owner not in GUIDING_OWNERS + PHOTON_OWNERS and shortfall() <= of_optix + of_guiding:
            self._take_from_guiding(shortfall, of_optix)
        if 0 < shortfall() <= of_optix:
            self.give_up_optix(NO_ROOM)
        self.queues.reserve(owner, size, self.plan)

    def prepare_wave(
        self, paths_done: int, max_samples: float, active: Array[ActivePixel] = ALL_PIXELS
    ) -> Wave:
        """The next wave, for which `integrator` then has queues. If they do not fit, waves get smaller."""
        while True:
            wave = next_wave(self.settings, active, paths_done, max_samples, self.max_wave)
            if self.prepare_queues(wave.paths) >= wave.paths:
                return wave

    def prepare_queues(self, paths: int) -> int:
        """Give `integrator` queues for that many paths, or as many as fit, and return its capacity."""
        needs = needs_of(self.device_scene.world.features, self.settings, self.catches_shadows)
        return self.queues.allocate(paths, needs, self._wave_limit())

    def _take_from_guiding(self, shortfall: Callable[[], float], found_elsewhere: int) -> None:
        """Its log goes first, which changes no sample. What it forgets it learns again, as far as fits."""
        if shortfall() > 0 and (guiding := self.guiding()):
            guiding.release_log()
            if shortfall() > found_elsewhere:
                guiding.forget()

    def _plan_after(
        self, change: Change, denoiser_holds: int, free_photons: Callable[[], None]
    ) -> MemoryPlan:
        """A drag edits in every frame, so an edit keeps the queues, unless it needs their room."""
        if not (change.is_structural or change.settings):
            held = self.queues.reserved_bytes + self.integrator.capacity * sizes.PATH
            plan = self.plan.after(change, denoiser_holds, held)
            if plan.fits_beside_previous:
                return plan
        self.queues.free()
        free_photons()
        return self.plan.after(change, denoiser_holds, self.queues.reserved_bytes)

    def _kernels_of_builder(self) -> list[CompileJob]:
        is_refined = self.settings.bvh == REFINED and self.settings.tracer != "optix"
        return refined_kernels(bool(self.plan.contents.storage.shared)) if is_refined else []

    def _new_wave_sizer(self) -> WaveSizer:
        features = self.device_scene.world.features
        return WaveSizer(takes_steps=features.media or features.subsurface)

    def _wave_limit(self) -> int:
        return wave_limit(self.settings, self.plan.contents.storage.primitives)

    def _load(self, change: Change, plan: MemoryPlan) -> None:
        """Allocate what is new, and only then let go of the old."""
        scene, settings = change.after, change.settings_after
        film = self.film if self.film.format == film_format(settings) else Film(*film_format(settings))
        self._device_scene = DeviceScene(scene, settings, plan, change, self._device_scene, self.tracers)
        had_optix = self.queues.reserved["optix"]
        self.queues.reserved["optix"] = optix_bytes(self._device_scene.tracer, settings, plan)
        self._shown = scene
        self.settings = settings
        self.plan = plan
        self.film = film
        if had_optix and not self.queues.reserved["optix"]:
            driver().free_stacks()

    def _reload(self) -> None:
        self._load(Change(self._shown, self._shown, self.settings, self.settings), self.plan)

    def _free_and_load(self, change: Change, plan: MemoryPlan) -> None:
        """Free the old first, since the budget has no room for both. After a failure the old comes back."""
        if self.film.format != film_format(change.settings_after):
            self.film = Film((1, 1))
        if plan.alters_device_scene:
            self._device_scene = None
        try:
            self._load(change, plan)
        except BaseException as error:
            traceback.clear_frames(error.__traceback__)  # They hold what was uploaded so far.
            self._reload()
            raise
