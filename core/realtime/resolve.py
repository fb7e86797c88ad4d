"""Temporal anti-aliasing and upscaling: blend denoised frames into a history at the size of the screen.

Each frame is jittered within its pixels, so together they hold finer detail than any one. The G-buffer says
where each pixel was, and which samples belong to its surface. Whatever history is wrong all the same is
clamped to the colours around it (Salvi 2016). Yang, Liu and Salvi 2020 survey the technique.
"""

from math import tau

from core.device import Array, Record, func, kernel
from core.device.intrinsics import sqrt
from core.device.language import exp, floor, maximum, minimum, select, static, u32, vec2, vec3, vec4
from core.device.math import HUGE, TINY, clamp
from core.film.gbuffer import NO_OBJECT
from core.film.tonemap import DisplayParams
from core.realtime.frame import FAR, Frame, Grid
from core.realtime.motion import Affine, Motion, Reprojected
from core.realtime.splats import Splats

# Colours are blended after a Reinhard curve, or one bright sample would outweigh many frames.
COMPRESSION = 0.4  # By exposed radiance.

SAMPLE_SIGMA = 0.35  # Of the Gaussian that weighs a sample, in the history's pixels. Upscaling widens it.
WIDE_SIGMA = 0.5  # Of the one that fills the gaps between samples, in the frame's pixels.
MIN_WIDE_WEIGHT = 0.02
CUBIC_SHARPNESS = 0.7  # Catmull-Rom's is 0.5, which blurs a history that is resampled in every frame.

# The history may differ from its neighbourhood's mean by so many standard deviations.
LOOSE_CLAMP = 4.0  # Where everything around moves alike.
TIGHT_CLAMP = 0.6  # Where surfaces slide past each other, and after an edit.

# The error that a history gains in a frame, where that of one new sample is 1.
BASE_ERROR = 0.25
RESAMPLING_ERROR = 0.2
DISOCCLUSION_ERROR = 4.0  # By the square of the pixels that another surface has moved over this one.
SLIDING_ERROR = 0.03  # By the pixels that its neighbours slide past it.
GLOSS_ERROR = 0.3


class Confidence(Record):
    weight: float  # Of the samples in a pixel's colour.
    distance: float  # Of the surface that it moves with.


class ColorHistory(Record):
    grid: Grid
    colors: Array[vec4]  # Compressed, with alpha.
    confidence: Array[Confidence]
    exposure: float

    @func
    def compressed(self, radiance: vec3) -> vec3:
        exposed = radiance * self.exposure
        return exposed / (1.0 + COMPRESSION * exposed)

    @func
    def radiance(self, color: vec3) -> vec3:
        return color / maximum(1.0 - COMPRESSION * color, 1e-4) / self.exposure


class Neighborhood(Record):
    """What the 3×3 samples around a pixel say of it."""

    near: vec4  # The sum of the samples, each weighed by how close it is.
    near_weight: float
    wide: vec4  # The interpolation of those that are on the pixel's own surface.
    mean: vec4
    deviation: vec4
    nearest: float  # Of their distances. A pixel moves with that surface, so that edges keep their history.
    farthest: float
    object: int  # At the nearest,
    pixel: int  # which is this one of the frame.
    gloss: float


@kernel
def resolve(
    frame: Frame, denoised: Array[vec3], old: ColorHistory, new: ColorHistory, motion: Motion, is_edited: bool
) -> None:
    """Blend a frame into the history. `old` may be null, and with `is_edited` it counts as one sample."""
    for index in range(new.grid.count()):
        film = new.grid.center(index)
        around = _gather(frame, denoised, new, film)
        move = motion.of_pixel(around.pixel, around.object)
        before = motion.reproject(film, around.nearest, move)

        history = vec4(0.0)
        weight = 0.0
        if before.was_in_view and old.colors.address != 0:
            # Fetch the history, and measure in pixels how far surfaces have moved against each other here.
            at = before.film * old.grid.sides() - 0.5
            history = maximum(_bicubic(old, at), 0.0)
            weight, covered = _weight_and_disocclusion(old, at, film, around.nearest, before, motion, move)
            sliding = _pixels_apart(motion.reproject(film, around.farthest, move), before, old.grid)

            # Clamp it.
            trust = select(is_edited, 0.0, 1.0 / (1.0 + sliding * sliding))
            spread = (TIGHT_CLAMP + (LOOSE_CLAMP - TIGHT_CLAMP) * trust) * around.deviation
            history = minimum(maximum(history, around.mean - spread), around.mean + spread)

            # A weight is an inverse variance, so each source of error lowers it.
            between = at - floor(at)
            error = BASE_ERROR + RESAMPLING_ERROR * between.dot(1.0 - between)
            error += DISOCCLUSION_ERROR * covered * covered + SLIDING_ERROR * min(sliding, 4.0)
            error += GLOSS_ERROR * around.gloss * before.parallax
            weight /= 1.0 + weight * error * error
            if is_edited:
                weight = min(weight, (float(frame.grid.width) / new.grid.width) ** 2)

        # Blend. When upscaling, a pixel with little history is interpolated, or it would show as a block.
        upscaling = clamp(float(new.grid.width) / frame.grid.width - 1.0, 0.0, 1.0)
        wide_weight = MIN_WIDE_WEIGHT + 2.0 * upscaling * max(0.25 - weight, 0.0)
        near_share = 1.0 - upscaling * max(1.0 - 4.0 * weight, 0.0)
        total = history * weight + around.near * near_share + around.wide * wide_weight
        weight += around.near_weight * near_share + wide_weight
        new.colors[index] = total / weight
        new.confidence[index] = Confidence(weight, around.nearest)


@func
def _gather(frame: Frame, denoised: Array[vec3], new: ColorHistory, film: vec2) -> Neighborhood:
    at = film * frame.grid.sides() - frame.jitter
    center = floor(at + 0.5)
    scale = float(new.grid.width) / frame.grid.width
    sigma = SAMPLE_SIGMA * (0.25 + 0.75 * max(scale, 1.0))
    own_distance = frame.first_hits[frame.grid.index(int(center.x), int(center.y))].distance

    around = Neighborhood.zero()
    around.nearest = FAR
    around.object = NO_OBJECT
    around.pixel = frame.grid.index(int(center.x), int(center.y))
    wide_weight = 0.0
    squares = vec4(0.0)
    for down in static(range(-1, 2)):
        for across in static(range(-1, 2)):
            index = frame.grid.index(int(center.x) + across, int(center.y) + down)
            hit = frame.first_hits[index]
            color = vec4(new.compressed(denoised[index] + hit.emission), frame.radiance[index].w)
            offset = center + vec2(across, down) - at
            squared = offset.dot(offset)

            weight = exp(-0.5 * squared * (scale / sigma) ** 2) / (tau * sigma * sigma)
            around.near += weight * color
            around.near_weight += weight

            likeness = min(hit.distance, own_distance) / max(hit.distance, own_distance, TINY)
            weight = exp(-0.5 * squared / WIDE_SIGMA**2) * select(frame.is_sharp, 0.3 + likeness**4, 1.0)
            around.wide += weight * color
            wide_weight += weight

            around.mean += color * (1 / 9)
            squares += color * color * (1 / 9)
            around.gloss += hit.gloss * (1 / 9)
            around.farthest = max(around.farthest, hit.distance)
            if 0.0 < hit.distance < around.nearest:
                around.nearest = hit.distance
                around.object = hit.object
                around.pixel = index
    around.wide /= wide_weight
    around.deviation = vec4([sqrt(max(part, 0.0)) for part in squares - around.mean * around.mean])
    return around


@func
def _bicubic(history: ColorHistory, at: vec2) -> vec4:
    corner = floor(at)
    across = _cubic_weights(at.x - corner.x)
    down = _cubic_weights(at.y - corner.y)
    color = vec4(0.0)
    for row in static(range(4)):
        for column in static(range(4)):
            index = history.grid.index(int(corner.x) + column - 1, int(corner.y) + row - 1)
            color += history.colors[index] * (across[column] * down[row])
    return color


@func
def _cubic_weights(t: float) -> vec4:
    """Keys' cubic convolution, for four pixels and a point `t` of the way from the second to the third."""
    a = CUBIC_SHARPNESS
    s = 1.0 - t
    second = 1.0 + t * t * ((2.0 - a) * t - (3.0 - a))
    third = 1.0 + s * s * ((2.0 - a) * s - (3.0 - a))
    return vec4(-a * t * s * s, second, third, -a * s * t * t)


@func
def _weight_and_disocclusion(
    old: ColorHistory,
    at: vec2,
    film: vec2,
    distance: float,
    before: Reprojected,
    motion: Motion,
    move: Affine,
) -> tuple[float, float]:
    """The history's weight at a point, and how many pixels its surface has moved against today's there."""
    corner = floor(at)
    weight = 0.0
    covered = HUGE
    for across, down in static([(0, 0), (1, 0), (0, 1), (1, 1)]):
        known = old.confidence[old.grid.index(int(corner.x) + across, int(corner.y) + down)]
        share = 1.0 - abs(corner + vec2(across, down) - at)
        weight += known.weight * share.x * share.y
        other = motion.reproject(film, min(known.distance * (distance / before.distance), FAR), move)
        covered = min(covered, _pixels_apart(other, before, old.grid))
    return weight, covered


@func
def _pixels_apart(first: Reprojected, second: Reprojected, grid: Grid) -> float:
    offset = minimum(abs(first.film - second.film), 1.0) * grid.sides()
    return sqrt(offset.dot(offset))


@kernel
def paint(screen: Array[u32], history: ColorHistory, splats: Splats, display: DisplayParams) -> None:
    """Tone map the history, with the lamps that light tracing has drawn."""
    for index in range(history.grid.count()):
        color = history.colors[index]
        radiance = history.radiance(color.xyz) + splats.at(index)
        alpha = clamp(color.w, 0.0, 1.0)
        screen[index] = display.shown(radiance, alpha, index, history.grid.width, history.grid.height)
