"""What a render has cost."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Stats:
    arch: str  # "cuda" or "cpu".
    device: str
    spp: int  # Whole samples a pixel so far.
    triangles: int
    ms_per_sample: float  # Synchronised, without loading and compiling.
    render_s: float  # Likewise, for all samples so far but those resumed.
    rays: int  # Path segments and shadow rays, of those samples.
    rays_per_second: float
    photons_per_sample: int  # That the pilot has decided to emit. 0 if caustics need none.
    guiding_gain: float  # In variance × time, as training has measured it. 0 while paths are not guided.
    tracer: str  # The one in use: "software", "optix" or "brute force".
    trial_software_ms: float  # A sample's time with each, in the trial of `auto`. 0 if there was none.
    trial_optix_ms: float
    bvh_build_ms: float
    sah_cost: float
    load_s: float  # Packing and uploading the scene.
    compile_s: float  # In this process, reading the kernel cache included.
    device_memory_mb: float  # All of this process's arrays, in units of 2^20 bytes.
    non_finite_samples: int  # They are left out of the image.
    live_paths: tuple[int, ...]  # At each bounce of one sample: the mean of the whole ones so far.


@dataclass(frozen=True)
class StageTiming:
    """One stage at one bounce, summed over whole samples."""

    stage: str
    bounce: int | None  # None for the stages before and after the bounces.
    paths: int  # For connect, shadow rays, and for trace_photons, the photons emitted.
    ms: float


@dataclass(frozen=True)
class RayCosts:
    """What some rays tested on their way through the trees."""

    rays: int
    nodes: int
    primitives: int  # And instances.


@dataclass(frozen=True)
class WaveProfile:
    """What the latest waves took for one sample of every pixel."""

    paths: int
    ms: float  # On the device, from its first stage to its last.
    stages: tuple[StageTiming, ...]
    live_paths: tuple[int, ...]  # By bounce.
    shadow_rays: tuple[int, ...]
