"""Choosing a lamp for each camera ray, near which `sample_distance` will place more of its collisions.

Later rays carry too little to repay a light sample.
"""

from core.bvh.ray import MISS
from core.device.language import select, u32, uvec4
from core.integrator.stage import stage
from core.integrator.state.context import ShadeContext
from core.integrator.state.path import TERMINATED
from core.integrator.state.queues import Hits, PathQueue
from core.integrator.state.wave import LAMP_DIMENSION
from core.integrator.tracing.ray_query import RayQuery
from core.scene.links import ALL_GROUPS
from core.shading.lights.sample import LightSampleContext
from core.shading.sampling.sampler import hashed, to_unit_interval


@stage(registers=128)
def choose_lamp(paths: PathQueue, hits: Hits, context: ShadeContext, query: RayQuery) -> None:
    """Take a light sample at a random point of the ray, which favours the lamps that it passes closely."""
    for slot in range(paths.count()):
        path = paths.load(slot)
        if path.id != TERMINATED and context.bounce.index == 0:
            world = context.world
            hit = hits.load(slot)
            goes_on = hit.primitive == MISS or query.is_medium_boundary(hit)
            bits = context.wave.sampler(path.id).bits(LAMP_DIMENSION)
            t = to_unit_interval(bits).w * select(goes_on, world.diameter, hit.t)
            point = LightSampleContext.anywhere(path.origin + t * path.direction, u32(ALL_GROUPS))
            light = world.lights.sample(world.shapes, world.materials, point, uvec4(bits.xyz, hashed(bits).x))
            if light.pdf > 0.0 and not light.is_infinite:
                state = context.state.volumes[path.id]
                state.lamp = light.end
                context.state.volumes[path.id] = state
