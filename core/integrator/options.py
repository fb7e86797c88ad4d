"""Which of the loop's optional stages a wave runs, and at which of its bounces."""

from dataclasses import dataclass
from typing import NamedTuple

from core.device.language import vec2
from core.device.radix_sort import RadixSort
from core.guiding.log import LOGGED_BOUNCES, TrainingLog
from core.integrator.caustics.gather_photons import Gathering
from core.integrator.caustics.photon_state import PhotonWork
from core.integrator.estimator.guide import NO_GUIDE, Guide
from core.integrator.passes.catching import CATCHER_BOUNCES, Catching
from core.integrator.passes.first_hits import GBUFFER_BOUNCES, FrameTarget
from core.integrator.passes.gbuffer import GBufferParams
from core.integrator.passes.training import Training
from core.integrator.passes.traversal_stats import TestCounters
from core.realtime.radiance_cache import CACHE_BOUNCES
from core.scene.features import SceneFeatures


class Sort(NamedTuple):
    key: str  # One of the choices of `--sort-key`.
    sorter: RadixSort


@dataclass(frozen=True)
class BouncePasses:
    """What one bounce fills beside its paths' radiance. A plain render has none of these."""

    test_counters: TestCounters | None = None  # The node and primitive tests, for the profiler and the views.
    gbuffer: GBufferParams | None = None  # It is filled in place of shading.
    catching: Catching | None = None  # Which paths start on a shadow catcher.
    cache: FrameTarget | None = None  # A changing view, in whose radiance cache paths may end.
    first_hits: FrameTarget | None = None  # A changing view, which is denoised and reprojected by them.
    training_log: TrainingLog | None = None  # What the paths that train path guiding have found.


NO_PASSES = BouncePasses()


@dataclass(frozen=True)
class Options:
    """The optional stages of one wave. Each record is the argument of those that it turns on."""

    features: SceneFeatures
    nee: bool = True
    sort: Sort | None = None
    is_megakernel: bool = False
    guide: Guide = NO_GUIDE
    gathering: Gathering | None = None  # The photon maps that the paths gather from.
    photons: PhotonWork | None = None  # If the wave's paths are photons themselves.
    bounces: int = 0  # As in `TraceSetup`.
    jitter: "vec2 | None" = None  # In a changing view, where in its pixel every camera ray lies.
    catching: Catching | None = None
    test_counters: TestCounters | None = None

    # A wave may fill one of these in place of the film.
    gbuffer: GBufferParams | None = None
    training: Training | None = None
    frame: FrameTarget | None = None  # Of a changing view.

    def passes_at(self, bounce: int) -> BouncePasses:
        catcher_bounces = CATCHER_BOUNCES if self.features.tracks_interior else 1
        has_cache = self.frame and self.frame.cache.is_on
        return BouncePasses(
            test_counters=self.test_counters,
            gbuffer=self.gbuffer,
            catching=self.catching if bounce < catcher_bounces else None,
            cache=self.frame if has_cache and bounce in CACHE_BOUNCES else None,
            first_hits=self.frame if bounce < GBUFFER_BOUNCES else None,
            training_log=self.guide.log if self.training and bounce < LOGGED_BOUNCES else None,
        )

    def is_inlined(self, bounce: int) -> bool:
        """Whether a megakernel traces that bounce. It has no code to record first hits or catchers."""
        if not self.is_megakernel:
            return False
        passes = self.passes_at(bounce)
        return not (passes.first_hits or passes.catching)
