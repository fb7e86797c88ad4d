"""Shadow catching: pair each path that has seen a catcher with its twin in the bare scene.

The wave is traced twice with the same random numbers, first with only the catchers and the lights. Where no
other object matters the twins find the very same light, so the catcher is clear without any noise.
"""

from core.device import Array, Record, func
from core.device.language import select, static, vec2, vec3, vec4
from core.device.math import TINY
from core.film.pixel import Sums, shown_through
from core.integrator.passes.first_hits import finite_radiance
from core.integrator.stage import stage
from core.integrator.state.context import ShadeContext
from core.integrator.state.path import TERMINATED
from core.integrator.state.path_state import IN_SUBSURFACE, BareContribution, PathContribution
from core.integrator.state.queues import Hits, PathQueue
from core.integrator.state.wave import Wave
from core.realtime.frame import CaughtSample, Frame

CATCHER_BOUNCES = 9  # The camera may see a catcher through one pane or bulb fewer than this.
FILTER_REACH = 2  # In pixels.


class Catching(Record):
    flags: Array[int]  # As in `Catchers`.
    bare: Array[BareContribution]  # By a path's id.


@stage(counted=None)
def keep_bare(contributions: Array[PathContribution], wave: Wave, catching: Catching) -> None:
    for path in range(wave.paths):
        catching.bare[path] = BareContribution(contributions[path].radiance, False, vec3(0.0), 0.0)


@stage()
def find_catchers(paths: PathQueue, hits: Hits, context: ShadeContext, catching: Catching) -> None:
    """Mark the paths whose first vertex is on a catcher, and note what that hides."""
    for slot in range(paths.count()):
        path = paths.load(slot)
        hit = hits.load(slot)
        if path.id != TERMINATED and hit.is_on_surface():
            bare = catching.bare[path.id]

            # Look past all objects. A pane on the way tints the full scene alone, and so is in the matte.
            if context.bounce.index == 0 and not context.bounce.transparent:
                environment, _ = context.world.lights.environment.evaluate(path.direction)
                bare.behind = finite_radiance(path.throughput * environment)

            interior = context.state.load_interior(path.id)
            is_first = context.bounce.segments(interior) == 1 and not interior.has(IN_SUBSURFACE)
            if is_first and catching.flags[context.world.shapes.geometry.at(hit).material] != 0:
                bare.is_caught = True
            catching.bare[path.id] = bare


@stage()
def accumulate_caught(
    contributions: Array[PathContribution], wave: Wave, sums: Sums, max_samples: int, catching: Catching
) -> None:
    """It runs before `accumulate`, and takes the same samples."""
    for index in range(wave.pixels):
        film_index = wave.film_index(wave.pixel(index).pixel)
        caught = sums.caught[film_index]
        for sample in range(min(wave.samples, max_samples - sums.pixels[film_index].samples)):
            path = index * wave.samples + sample
            bare = catching.bare[path]
            if bare.is_caught:  # noqa: SIM102
                if caught.full.add(contributions[path].radiance):
                    caught.bare.add(bare.radiance)
                    caught.behind.add(bare.behind)
        sums.caught[film_index] = caught


@stage()
def write_caught(
    contributions: Array[PathContribution], wave: Wave, samples: Array[CaughtSample], catching: Catching
) -> None:
    """It takes the place of `accumulate_caught` in a changing view."""
    for path in range(wave.paths):
        bare = catching.bare[path]
        full = finite_radiance(contributions[path].radiance)
        weight = select(bare.is_caught, 1.0, 0.0)
        sample = CaughtSample(full, weight, finite_radiance(bare.radiance), bare.behind, vec2(0.0))
        samples[wave.film_index(wave.first_pixel + path)] = sample


@stage()
def compose_frame(frame: Frame, samples: Array[CaughtSample]) -> None:
    """Leave a frame's catchers only what they have caught.

    A ratio of single samples would be noisy and biased, so both sides of it are filtered first (Heitz, Hill
    and McGuire 2018).
    """
    for index in range(frame.grid.count()):
        if samples[index].weight > 0.0:
            full, bare = _filtered(frame, samples, index)
            share = shown_through(full, bare, 1.0)

            # The environment that shows through is kept from the denoiser, as any emission is.
            behind = share * samples[index].behind
            kept_apart = select(frame.is_sharp, behind, 0.0)
            seen = frame.first_hits[index]
            seen.emission += kept_apart
            frame.first_hits[index] = seen
            frame.radiance[index] = vec4(full - share * bare + behind - kept_apart, 1.0 - share)


@func
def _filtered(frame: Frame, samples: Array[CaughtSample], index: int) -> tuple[vec3, vec3]:
    """The means of the full and of the bare light on the catchers around a pixel, under a tent."""
    column, row = frame.grid.coordinates(index)
    full = vec3(0.0)
    bare = vec3(0.0)
    total = TINY
    for down in range(-FILTER_REACH, FILTER_REACH + 1):
        for across in static(range(-FILTER_REACH, FILTER_REACH + 1)):
            sample = samples[frame.grid.index(column + across, row + down)]
            weight = sample.weight * (FILTER_REACH + 1 - abs(across)) * (FILTER_REACH + 1 - abs(down))
            full += weight * sample.full
            bare += weight * sample.bare
            total += weight
    return full / total, bare / total
