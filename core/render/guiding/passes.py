"""A training pass: a few samples each for a scattered subset of the image's pixels, which go to no film."""

from collections import Counter
from collections.abc import Generator
from dataclasses import dataclass, replace

from core.budget.sizes import MIN_WAVE
from core.device import Array, Record, kernel
from core.device.language import u32, uvec4, vec2
from core.device.layout import size_of
from core.device.math import divide, is_finite, safe_sqrt
from core.errors import OutOfDeviceMemoryError
from core.guiding.field import TILES, GuidingField
from core.guiding.log import LOG_BYTES_PER_PATH, LOGGED_BOUNCES, NO_LOG, TrainingLog
from core.guiding.moments import Sums
from core.guiding.partition import Site
from core.integrator.estimator.guide import Guide
from core.integrator.passes.training import Training
from core.integrator.profiler import Profiler
from core.integrator.state.wave import ActivePixel, Wave
from core.render.caustics.photon_mapper import PhotonMapper
from core.render.resources import RenderResources
from core.shading.camera.camera import DeviceCamera
from core.shading.sampling.sampler import hashed

MAX_PASS = 2**20  # Paths.
SAMPLES = 16  # Of a pixel. Its two halves tell the variance that stratification leaves.
# Some paths of a pass give their vertices, which shape the next partition.
SITE_STRIDE = 32
MIN_SITE_PATHS = 2**12
# A bounce with few paths costs as many launches as any, and teaches next to nothing.
PILOT_BOUNCES = 16
IDLE_SHARE = 1 / 500  # Of a pass's paths.
TRAINING_SEED = 0x9E3779B9
LARGEST = 1e18  # A float holds its square.
SITE_BYTES = MAX_PASS // SITE_STRIDE * (LOGGED_BOUNCES + 1) * size_of(Site)
PASS_BYTES = MAX_PASS * size_of(ActivePixel, vec2) + 2 * SITE_BYTES

# What a path and a shadow ray cost, in rays of a path.
PATH_COST = 0.3
SHADOW_RAY_COST = 0.5


class PixelEstimate(Record):
    halves: vec2  # The mean of each half of its samples.
    emitted: float  # The part of the mean that the camera sees directly.
    deviation: float  # Of its samples.
    tile: int


@dataclass(frozen=True)
class PassResult:
    pixels: Array[PixelEstimate]
    sites: Array[Site]
    cost: float  # Of a path, in rays.
    busy_bounces: int  # Those before the first with hardly any paths, or 0 if there was none.


class TrainingPasses:
    """The passes of one image. Each has its own pixels and random numbers, whatever the size of waves."""

    def __init__(self, resources: RenderResources, caustics: PhotonMapper) -> None:
        self.paths = 0  # So far.
        self.max_wave = MAX_PASS
        self.bounces = PILOT_BOUNCES  # Paths are cut off after these, unless it is 0.
        self._resources = resources
        self._caustics = caustics
        self._number = 0  # Of the pass. Under motion blur, it has the time of the sample of that number.
        self._seed = resources.settings.seed
        self._kept_bytes = 0  # Reserved for all but the log.
        self._log_paths = 0  # Those that the log has room for.

    def reserve(self, learnt_bytes: int) -> None:
        """Keep room for what is learnt, and for a pass. Raises `OutOfDeviceMemoryError`."""
        size = learnt_bytes + PASS_BYTES
        if size + MIN_WAVE * LOG_BYTES_PER_PATH > self._room():
            raise OutOfDeviceMemoryError("the memory budget has no room for more")
        self.keep_only(size)

    def keep_only(self, size: int) -> None:
        self.release_log()
        self._resources.reserve("guiding", size)
        self._kept_bytes = size

    def release_log(self) -> None:
        """Give its room back to the queues, until the next wave."""
        self._resources.reserve("training", 0)
        self._log_paths = 0

    def trace(
        self, paths: int, field: GuidingField, sums: Sums, brightness: float
    ) -> Generator[None, None, PassResult]:
        """Sample with `field`, and add to `sums`. It pauses before each wave."""
        resources = self._resources
        self._number += 1
        self._seed = (self._seed + TRAINING_SEED) % 2**32
        whole = replace(
            Wave.of_image(*resources.settings.resolution),
            pixels=paths,
            seed=self._seed,
            sobol=resources.settings.sampler == "sobol",
            active=Array[ActivePixel].empty(paths),
        )
        _choose_pixels(whole)
        estimates = Array[vec2].empty(paths)
        stride = min(SITE_STRIDE, paths // MIN_SITE_PATHS)
        sites = Array[Site].empty(paths // stride * (LOGGED_BOUNCES + 1))
        guides_distances = resources.device_scene.world.features.media and not resources.settings.has_alpha
        training = Training(NO_LOG, sums, brightness, sites, stride, estimates, guides_distances)

        live_paths: Counter[int] = Counter()
        shadow_rays = 0
        done = 0
        while done < paths:
            yield
            camera = resources.camera_of_sample(self._number, self._caustics.free)
            size = self._reserve_log(min(paths - done, self.max_wave, resources.max_wave))
            wave = replace(whole, first_pixel=done, pixels=min(size, resources.prepare_queues(size)))
            counts = self._trace_wave(wave, camera, field, training)
            live_paths.update(dict(enumerate(counts[0])))
            shadow_rays += sum(counts[1])
            done += wave.paths
            self.paths += wave.paths

        pixels = Array[PixelEstimate].empty(paths // SAMPLES)
        _estimate_pixels(pixels, estimates, whole)
        cost = PATH_COST + (live_paths.total() + SHADOW_RAY_COST * shadow_rays) / paths
        idle = (bounce for bounce in range(PILOT_BOUNCES + 1) if live_paths[bounce] < IDLE_SHARE * paths)
        return PassResult(pixels, sites, cost, next(idle, 0))

    def _room(self) -> float:
        """Guiding may take half of what the queues could have."""
        taken = self._kept_bytes + self._log_paths * LOG_BYTES_PER_PATH
        return (self._resources.queues.spare_bytes + taken) / 2

    def _reserve_log(self, paths: int) -> int:
        """Return how many of them fit. The room stays reserved between waves, or the queues would take it."""
        most = max((self._room() - self._kept_bytes) / LOG_BYTES_PER_PATH, MIN_WAVE)
        log_paths = int(min(max(paths, self._log_paths), most))
        self._resources.reserve("training", log_paths * LOG_BYTES_PER_PATH)
        self._log_paths = log_paths
        return min(paths, log_paths)

    def _trace_wave(
        self, wave: Wave, camera: DeviceCamera, field: GuidingField, training: Training
    ) -> tuple[list[int], list[int]]:
        # A megakernel or OptiX may round otherwise, and the field must depend on neither.
        resources = self._resources
        settings = replace(resources.settings, scheduler="persistent", sort=False, tracer="software")
        log = TrainingLog.empty(wave.paths)
        setup = resources.trace_setup(camera, settings)
        guide = Guide(field, log, is_on=True)
        setup = replace(setup, gathering=self._caustics.for_training, guide=guide, bounces=self.bounces)
        return resources.integrator.trace(wave, setup, replace(training, log=log), Profiler(False))


@kernel
def _choose_pixels(wave: Wave) -> None:
    """Take one pixel at random from each of some equal runs. In a small image, pixels come up again."""
    for path in range(wave.pixels):
        run, sample = divide(path, SAMPLES)
        pixels = wave.width * wave.height
        jitter = float(hashed(uvec4(u32(run), wave.seed, u32(0), u32(0))).x >> 8) * 2.0**-24
        pixel = min(int((run + jitter) * SAMPLES / wave.pixels * pixels), pixels - 1)
        wave.active[path] = ActivePixel(pixel, run * SAMPLES + sample)


@kernel
def _estimate_pixels(pixels: Array[PixelEstimate], estimates: Array[vec2], wave: Wave) -> None:
    for run in range(wave.pixels // SAMPLES):
        column, row = wave.coordinates(wave.active[run * SAMPLES].pixel)
        pixel = PixelEstimate.zero()
        pixel.tile = row * TILES // wave.height * TILES + column * TILES // wave.width
        mean_square = 0.0
        for sample in range(SAMPLES):
            found, emitted = estimates[run * SAMPLES + sample]
            if is_finite(found) and found < LARGEST:
                is_first = sample < SAMPLES // 2
                pixel.halves += found * (2 / SAMPLES) * vec2(float(is_first), float(not is_first))
                pixel.emitted += emitted / SAMPLES
                mean_square += found * found / SAMPLES
        pixel.deviation = safe_sqrt(mean_square - (0.5 * (pixel.halves.x + pixel.halves.y)) ** 2)
        pixels[run] = pixel
