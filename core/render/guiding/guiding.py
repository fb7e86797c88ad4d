"""The guiding fields that the waves of the film sample with."""

import math
import weakref
from collections.abc import Callable
from dataclasses import replace

from core.device import Array
from core.device.backend import driver
from core.errors import OutOfDeviceMemoryError
from core.guiding.field import GuidingField
from core.guiding.log import NO_LOG
from core.guiding.moments import Sums
from core.guiding.partition import Grid, Partition, Site
from core.guiding.readout import learnt_directions
from core.integrator.estimator.guide import NO_GUIDE, Guide
from core.integrator.profiler import Profiler
from core.integrator.state.wave import Wave
from core.render.caustics.photon_mapper import PhotonMapper
from core.render.guiding.passes import MIN_SITE_PATHS, TrainingPasses
from core.render.guiding.trainer import Epoch, Trainer, blank_field
from core.render.resources import RenderResources
from core.scene.change import Change
from core.util.text import logger

log = logger(__name__)

# A step may train with this many paths, however small its own wave is. Fewer would be mostly overhead.
MIN_STEP = {"cuda": 2**20, "cpu": 2**13}


class Guiding:
    """The film's guiding fields, which are trained anew whenever the image has begun again."""

    def __init__(self, resources: RenderResources, caustics: PhotonMapper) -> None:
        self.field: GuidingField | None = None  # Of the latest wave.
        self.gain = 0.0  # Of that field, or 0 without one.
        # The window goes on unguided while another process compiles the kernels.
        self.is_compiled: Callable[[], bool] = lambda: True
        self._resources = resources
        self._caustics = caustics
        self._trainer: Trainer | None = None
        self._has_lacked_room = False  # That is said once, and not for each frame or view.
        resources.guiding = weakref.ref(self)

    def follow(self, change: Change) -> None:
        if change.restarts_image:
            self.forget()

    def forget(self) -> None:
        self.field = None
        self.gain = 0.0
        self._trainer = None
        self._resources.reserve("guiding", 0)
        self._resources.reserve("training", 0)

    def release_log(self) -> None:
        """Give back the room that training keeps between its waves."""
        if self._trainer:
            self._trainer.release_log()

    def epoch_of(self, sample: int) -> tuple[Epoch, float] | None:
        """Give that sample's epoch and the first sample of the next, or None if nothing trains."""
        return self._trainer.epoch_of(sample) if self._trainer else None

    def compile(self) -> None:
        """Launch every kernel of training, and those of a guided wave with the present scheduler."""
        resources = self._resources
        field = blank_field(Grid.unit())
        sums = Sums.over(field.partition)
        passes = TrainingPasses(resources, self._caustics)
        for _ in passes.trace(MIN_SITE_PATHS, field, sums, 1.0):
            pass
        passes.release_log()
        Partition.balanced(Grid.unit(), Array[Site].zeros(1), 1)
        learnt_directions(field, (0, 0, 0), (0, 0, 1))
        setup = resources.trace_setup(resources.camera, resources.settings)
        setup = replace(
            setup, gathering=self._caustics.without_photons, guide=Guide(field, NO_LOG, is_on=True)
        )
        empty = replace(Wave.of_image(*resources.settings.resolution), pixels=0)
        resources.integrator.trace(empty, setup, None, Profiler(False))

    def prepare(self, sample: float, wanted_samples: float) -> tuple[Guide, float] | None:
        """Give that sample's guide, and the first sample that has another.

        It trains with about as many paths as the wanted wave has. If those are too few, it gives None.
        """
        settings = self._resources.settings
        pixels = math.prod(settings.resolution)
        # A catcher is traced again without the objects, where a field learnt with them would mislead.
        if not settings.guiding or self._resources.film.catches_shadows or not self.is_compiled():
            return NO_GUIDE, math.inf
        if self._trainer is None:
            passes = TrainingPasses(self._resources, self._caustics)
            self._trainer = Trainer(passes, pixels, self._caustics.variance)

        last_sample = max(settings.first_sample + settings.spp - 1, int(sample))
        max_paths = max(min(wanted_samples * pixels, self._resources.max_wave), MIN_STEP[driver().arch])
        try:
            if not self._trainer.keep_up(sample, last_sample, int(max_paths)):
                return None
        except OutOfDeviceMemoryError:
            if not self._has_lacked_room:
                log.info("Device memory has no room for path guiding to learn more. That costs speed alone.")
            self._has_lacked_room = True
            self._trainer.end()
        except BaseException:
            self.forget()
            raise
        epoch, end = self._trainer.epoch_of(int(sample))
        self.field = epoch.field
        self.gain = epoch.gain if epoch.field else 0.0
        return Guide(epoch.field, NO_LOG, is_on=True) if epoch.field else NO_GUIDE, end
