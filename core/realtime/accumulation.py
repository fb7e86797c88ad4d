"""Temporal accumulation: average each surface's light over the last few frames, before it is denoised.

Demodulation divides the light by the albedo, so that textures never enter the history and stay sharp.
A pixel takes the history of just one old pixel. Interpolating would correlate the noise of neighbours, and
Open Image Denoise keeps correlated noise, since it looks like detail.
"""

from core.device import Array, Record, func, kernel
from core.device.language import floor, select, static, vec2, vec3
from core.device.math import HUGE, TINY, dot
from core.realtime.frame import FirstHit, Frame, Grid
from core.realtime.motion import Motion, Reprojected
from core.realtime.splats import Splats

ALBEDO_FLOOR = 0.1  # A black surface still has highlights, which must not be divided by nearly nothing.
MIN_NORMAL_COSINE = 0.8
DISTANCE_TOLERANCE = 0.01  # Relative, beside what the slope of the surface allows.
MAX_GLOSS_CHANGE = 0.015  # The share of a glossy surface's look that may change while its history lasts.


class LightPixel(Record):
    """The mean of a surface's demodulated light, and enough to know that surface again."""

    light: vec3
    samples: float  # In that mean.
    normal: vec3
    distance: float


class LightHistory(Record):
    grid: Grid
    pixels: Array[LightPixel]


class Accumulation(Record):
    max_samples: float  # With 1, the history is not read.
    demodulates: bool
    dither: vec2  # Rounds the motion vectors, differently in each frame, so that no history drifts.

    @func
    def modulation(self, hit: FirstHit) -> vec3:
        return select(self.demodulates, hit.albedo + ALBEDO_FLOOR, 1.0)


@kernel
def accumulate_light(
    frame: Frame, old: LightHistory, new: LightHistory, motion: Motion, params: Accumulation
) -> None:
    for index in range(frame.grid.count()):
        hit = frame.first_hits[index]
        film = frame.grid.center(index)
        before = motion.reproject(film, hit.distance, motion.of_pixel(index, hit.object))

        # Find this surface in the last frame.
        history = LightPixel.zero()
        if before.was_in_view and params.max_samples > 1.0:
            slope = motion.slope(film, hit.normal, before.distance, old.grid.height)
            history = _find(old, hit, before, DISTANCE_TOLERANCE * before.distance + 2.0 * slope, params)

        # Blend. Reflections move otherwise than their surface, so a glossy one forgets as the eye moves.
        until_stale = MAX_GLOSS_CHANGE / max(hit.gloss * before.parallax, TINY)
        kept = min(history.samples, params.max_samples - 1.0, until_stale)
        light = (history.light * kept + frame.radiance[index].xyz / params.modulation(hit)) / (kept + 1.0)
        new.pixels[index] = LightPixel(light, kept + 1.0, hit.normal, hit.distance)


@func
def _find(
    old: LightHistory, hit: FirstHit, before: Reprojected, tolerance: float, params: Accumulation
) -> LightPixel:
    """Of the four old pixels around a point, choose the nearest one that shows the same surface."""
    at = before.film * old.grid.sides() - 0.5
    corner = floor(at)
    found = LightPixel.zero()
    nearest = HUGE
    for across, down in static([(0, 0), (1, 0), (0, 1), (1, 1)]):
        pixel = old.pixels[old.grid.index(int(corner.x) + across, int(corner.y) + down)]
        turn = pixel.normal - hit.normal
        faces_alike = dot(turn, turn) < 2.0 - 2.0 * MIN_NORMAL_COSINE
        is_same = abs(pixel.distance - before.distance) < tolerance and (
            faces_alike or not params.demodulates
        )
        offset = corner + vec2(across, down) - (at + params.dither)
        if is_same and offset.dot(offset) < nearest:
            nearest = offset.dot(offset)
            found = pixel
    return found


@kernel
def write_denoiser_inputs(
    inputs: Array[vec3], frame: Frame, history: LightHistory, splats: Splats, params: Accumulation
) -> None:
    """Write the images of colour, albedo and normals, one after another."""
    for index in range(frame.grid.count()):
        hit = frame.first_hits[index]
        inputs[index] = history.pixels[index].light * params.modulation(hit) + splats.at(index)
        inputs[frame.grid.count() + index] = hit.albedo
        inputs[2 * frame.grid.count() + index] = hit.normal
