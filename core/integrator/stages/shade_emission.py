"""Collect: add the light that paths have run into, from afar or on an emitter.

A light can be found in two ways: by next event estimation, and by a scattered ray that happens to hit it.
Both are used, and the power heuristic divides each contribution between them. So this stage works out the
chance that the other way had. In `shade`, whole warps would wait for the few threads that have to.
"""

from core.bvh.ray import MISS, Hit
from core.device import func, kernel_within
from core.device.language import vec3
from core.device.math import dot, largest
from core.integrator.state.context import Bounce
from core.integrator.state.queues import Find, FindQueue, Hits, Path, PathQueue, PathRadiance
from core.shading.bsdf import DELTA_PDF
from core.shading.lights.sample import LightSampleContext
from core.shading.sampling.warps import power_heuristic
from core.shading.world import World


@kernel_within(registers=64)
def collect(
    finds: FindQueue, queue: PathQueue, hits: Hits, radiance: PathRadiance, world: World, bounce: Bounce
) -> None:
    for position in range(finds.length[0]):
        find = finds.finds[position]
        path, receiver = queue.paths[find.slot], queue.receiver(find.slot).unpacked()
        add_find(find, path, hits.at(find.slot), receiver, radiance, world, bounce)


@func
def add_find(
    find: Find,
    path: Path,
    hit: Hit,
    receiver: LightSampleContext,
    radiance: PathRadiance,
    world: World,
    bounce: Bounce,
) -> None:
    """For a path as it was before it was shaded."""
    if bounce.transparent and hit.primitive == MISS and find.segments == 1:
        radiance.see_through(path.id, dot(find.throughput, vec3(1 / 3)))
    else:
        radiance.add(path.id, _found_light(find, path, hit, receiver, world, bounce))


@func
def _found_light(
    find: Find, path: Path, hit: Hit, receiver: LightSampleContext, world: World, bounce: Bounce
) -> vec3:
    lights, gain = world.lights, vec3(0.0)
    if hit.primitive == MISS:
        for source in range(lights.first_lit, lights.first_group):
            light, light_pdf = lights.evaluate_infinite(source, receiver, path.direction)
            gain += _gain(light, light_pdf, find, path, bounce)
    else:
        surface, light_pdf = world.shapes.surface_hit(path.ray(), hit), 0.0
        light = lights.local.emitted_to(receiver, world.materials, surface, -path.direction)
        if bounce.nee and path.pdf != DELTA_PDF and largest(light) > 0.0:
            light_pdf = lights.emitter_pdf(world.shapes, receiver, surface)
        gain = _gain(light, light_pdf, find, path, bounce)
    return gain


@func
def _gain(light: vec3, light_pdf: float, find: Find, path: Path, bounce: Bounce) -> vec3:
    gain = find.throughput * light
    if bounce.nee and path.pdf != DELTA_PDF:
        gain *= power_heuristic(path.pdf, light_pdf)
    return bounce.clamped(gain, find.segments)
