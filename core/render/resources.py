"""All that a render keeps on the device, held within the memory budget as the scene and settings change."""

import sys
import traceback
from collections.abc import Callable
from dataclasses import replace

from core.budget import sizes
from core.budget.plan import MemoryPlan
from core.device import Array
from core.device.backend import driver
from core.errors import OutOfDeviceMemoryError
from core.film.film import Film, film_format
from core.integrator.state.buffers import Extras
from core.integrator.state.wave import ALL_PIXELS, ActivePixel, Wave
from core.integrator.wavefront import Wavefront
from core.render.wave_sizing import FIRST_WAVE, MIN_WAVE, WaveSizer, next_wave, wave_limit
from core.scene import Environment, Scene
from core.settings import RenderSettings
from core.upload.scene import UploadedScene


class RenderResources:
    def __init__(self, scene: Scene, settings: RenderSettings) -> None:
        self.scene, self.settings = scene, settings
        self.memory = MemoryPlan(scene, settings, previous=None)
        self.uploaded = _upload(scene, settings, self.memory, previous=None)
        self.film = Film(*film_format(settings))
        self.wavefront = Wavefront(1)
        self.wave_sizer = self._new_wave_sizer()
        self._paths_that_fit = self.memory.paths
        self._lent = 0
        driver().trim()

    def __del__(self, is_exiting: Callable[[], bool] = sys.is_finalizing) -> None:
        if not is_exiting():
            vars(self).clear()
            driver().trim()

    @property
    def waves_are_small(self) -> bool:
        """Whether it is the budget that limits them."""
        wanted = min(self._wave_limit(), FIRST_WAVE, len(self.film.pixels) * self.settings.spp)
        return self.memory.paths < wanted

    def change(self, scene: Scene, settings: RenderSettings, denoiser_holds: int) -> None:
        """Upload what differs. After a failure the old scene is back, though the film may be a blank one."""
        if (settings.depth, settings.scheduler) != (self.settings.depth, self.settings.scheduler):
            self.wave_sizer = self._new_wave_sizer()
        if self.memory.serves(scene, settings):
            self._load(scene, settings, self.memory)
            return
        self.free_queues()
        memory = MemoryPlan(scene, settings, self.memory, denoiser_holds)
        is_another_scene = memory.contents.storage is not self.memory.contents.storage
        if memory.fits_beside(self.memory):
            self._load(scene, settings, memory)
        else:
            self._free_and_load(scene, settings, memory)
        self._paths_that_fit, self.wave_sizer = memory.paths, self._new_wave_sizer()
        if is_another_scene:  # Edits and previews come in every frame, and reuse what they free.
            driver().trim()

    def free_queues(self) -> None:
        """Give their room to something else. The next wave gets new ones, as large as then fit."""
        self.wavefront = Wavefront(1)

    def lend(self, size: int) -> None:
        """Leave that many bytes in all of the queues' room to images beside the film."""
        if size > self._lent:
            if self.memory.paths - size / sizes.PATH < MIN_WAVE:
                wanted = f"{size / sizes.MB:,.0f} MB"
                raise OutOfDeviceMemoryError(f"the memory budget has no room for {wanted} of extra images")
            if self.wavefront.capacity > self._paths_that_fit - size / sizes.PATH:
                self.free_queues()
        self._lent = size

    def plan(self, paths_done: int, max_samples: float, picks: Array[ActivePixel] = ALL_PIXELS) -> Wave:
        """The next wave, with queues for it. If they do not fit on the device, waves get smaller."""
        extras = Extras.needed(self.uploaded.world, self.settings)
        while True:
            room = max(self._paths_that_fit - self._lent / sizes.PATH, min(self._paths_that_fit, MIN_WAVE))
            limit = int(min(self._wave_limit(), room))
            max_paths = min(limit, self.wave_sizer.max_paths)
            wave = next_wave(self.settings, picks, paths_done, max_samples, max_paths)
            if wave.paths <= self.wavefront.capacity <= limit and self.wavefront.extras == extras:
                return wave
            self.free_queues()
            try:
                self.wavefront = Wavefront(wave.paths, extras)
            except OutOfDeviceMemoryError:
                if wave.paths <= MIN_WAVE:
                    raise
                self._paths_that_fit = wave.paths // 2

    def _new_wave_sizer(self) -> WaveSizer:
        features = self.uploaded.world.materials.features
        return WaveSizer(takes_steps=features.media or features.subsurface)

    def _wave_limit(self) -> int:
        return wave_limit(self.settings, self.memory.contents.primitives)

    def _load(self, scene: Scene, settings: RenderSettings, memory: MemoryPlan) -> None:
        """Allocate what is new, and only then let go of the old."""
        film = self.film if self.film.format == film_format(settings) else Film(*film_format(settings))
        self.uploaded = _upload(scene, settings, memory, previous=self.uploaded)
        self.scene, self.settings, self.memory, self.film = scene, settings, memory, film

    def _free_and_load(self, scene: Scene, settings: RenderSettings, memory: MemoryPlan) -> None:
        """For a budget with no room for the old and the new together. After a failure the old comes back."""
        if self.film.format != film_format(settings):
            self.film = Film((1, 1))
        if not memory.same_upload(self.memory):
            nothing = replace(scene, objects=(), lights=(), environment=Environment(), medium=None)
            self.uploaded = UploadedScene(nothing, settings, (), previous=None)
        try:
            self._load(scene, settings, memory)
        except BaseException as error:
            traceback.clear_frames(error.__traceback__)  # They hold what was uploaded so far.
            self._load(self.scene, self.settings, self.memory)
            raise


def _upload(
    scene: Scene, settings: RenderSettings, memory: MemoryPlan, previous: UploadedScene | None
) -> UploadedScene:
    """As it fits on the device, which may be with smaller textures."""
    fitted = replace(scene, objects=memory.contents.objects)
    return UploadedScene(fitted, settings, memory.contents.storage.shared, previous)
