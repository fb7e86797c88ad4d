"""An edge-avoiding à-trous wavelet filter, steered by variance as in SVGF (Schied et al. 2017).

Each pass is a 3×3 blur whose taps lie twice as far apart as the last one's. A tap counts less where its
normal, its plane or its luminance differs. The filter blurs demodulated light, so textures stay sharp.
"""

from core.device import Array, func, kernel
from core.device.intrinsics import sqrt
from core.device.language import select, static, vec3, vec4
from core.device.math import dot
from core.realtime.accumulation import Accumulation, LightHistory, LightPixel
from core.realtime.frame import Frame
from core.realtime.motion import Motion
from core.realtime.splats import Splats
from core.scene.arrays import LUMINANCE

STEPS = (1, 2, 4, 8)
LUMINANCE_SIGMAS = 4.0  # A tap this many standard deviations away has a quarter of its weight.
MEDIUM_SIGMAS = 8.0  # The same without normals, as in a medium, whose noise has a long tail.
BRIGHTEST = 1e12  # Its square is still finite.
NEIGHBORS = [(across, down) for down in (-1, 0, 1) for across in (-1, 0, 1) if across or down]


def atrous_filter(
    frame: Frame, history: LightHistory, splats: Splats, motion: Motion, params: Accumulation
) -> Array[vec3]:
    """Give the denoised radiance of a frame."""
    count = frame.grid.width * frame.grid.height
    source, target = Array[vec4].empty(count), Array[vec4].empty(count)  # Light, and its variance.
    _estimate_variance(source, history)
    for step in STEPS:
        _blur(target, source, history, motion, step, params.demodulates)
        source, target = target, source
    denoised = Array[vec3].empty(count)
    _remodulate(denoised, source, frame, splats, params)
    return denoised


@kernel
def _estimate_variance(target: Array[vec4], history: LightHistory) -> None:
    """Estimate the variance of each pixel's mean from its neighbours, whose noise is independent."""
    for index in range(history.grid.count()):
        column, row = history.grid.coordinates(index)
        light = history.pixels[index].light
        total = _luminance(light)
        squares = total * total
        for across, down in static(NEIGHBORS):
            other = history.grid.index(column + across, row + down)
            luminance = _luminance(history.pixels[other].light)
            total += luminance
            squares += luminance * luminance
        variance = max(squares - total * total / 9.0, 0.0) / 8.0

        # A few samples may all have missed the light, so a young pixel is taken to be noisy anyway.
        target[index] = vec4(light, variance + (total / 9.0 / history.pixels[index].samples) ** 2)


@kernel
def _blur(
    target: Array[vec4],
    source: Array[vec4],
    history: LightHistory,
    motion: Motion,
    step: int,
    has_normals: bool,
) -> None:
    for index in range(history.grid.count()):
        column, row = history.grid.coordinates(index)
        center = source[index]
        surface = history.pixels[index]

        # Work out how far this surface's own slope may take a tap's distance.
        slope = motion.slope(
            history.grid.center(index), surface.normal, surface.distance, history.grid.height
        )
        tolerance = min(2.0 * step * slope, 0.5 * surface.distance)

        # Add up the taps. The variance of a weighted mean goes with the squares of its weights.
        total = center
        weights = 1.0
        for across, down in static(NEIGHBORS):
            other = history.grid.index(column + across * step, row + down * step)
            tap = source[other]
            weight = 0.5 ** (abs(across) + abs(down))
            weight *= _same_surface(surface, history.pixels[other], tolerance, has_normals)
            sigma = select(has_normals, LUMINANCE_SIGMAS, MEDIUM_SIGMAS) * sqrt(0.5 * (center.w + tap.w))
            weight *= _falloff(_luminance(tap.xyz) - _luminance(center.xyz), sigma)
            total += tap * vec4(vec3(weight), weight * weight)
            weights += weight
        target[index] = total / vec4(vec3(weights), weights * weights)


@kernel
def _remodulate(
    denoised: Array[vec3], source: Array[vec4], frame: Frame, splats: Splats, params: Accumulation
) -> None:
    for index in range(frame.grid.count()):
        denoised[index] = source[index].xyz * params.modulation(frame.first_hits[index]) + splats.at(index)


@func
def _same_surface(center: LightPixel, tap: LightPixel, tolerance: float, has_normals: bool) -> float:
    """Give a tap's edge-stopping weight. A distance is missing where a real lens has blocked the ray."""
    turn = tap.normal - center.normal
    by_normal = select(has_normals, _falloff(sqrt(dot(turn, turn)), 0.3), 1.0)
    by_distance = _falloff(tap.distance - center.distance, tolerance)
    return by_normal * select(min(tap.distance, center.distance) > 0.0, by_distance, 1.0)


@func
def _falloff(difference: float, scale: float) -> float:
    """A bell curve that is a quarter at `scale`, and is cheaper than a Gaussian."""
    ratio = min(abs(difference) / max(scale, 1e-18), 1e6)
    bell = 1.0 / (1.0 + ratio * ratio)
    return bell * bell


@func
def _luminance(light: vec3) -> float:
    return min(dot(light, vec3(LUMINANCE)), BRIGHTEST)
