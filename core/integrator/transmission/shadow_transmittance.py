"""Transmit: finish the shadow rays that have only panes and media in their way, with what gets through."""

from core.bvh.ray import MISS, Hit
from core.device import func, kernel
from core.device.language import static, vec3
from core.device.math import largest, normalize
from core.integrator.state.queues import MAX_PASSES, MEETS_PANES, SETTLED, PathMemory, ShadowQueue, ShadowRay
from core.integrator.tracing.boundary_cursor import MAX_CROSSINGS, Beyond
from core.integrator.tracing.ray_query import Obstacles
from core.integrator.volume.volume_stack import Whereabouts
from core.shading.sampling.sampler import Stream
from core.shading.scattering import Scattering
from core.shading.surface import Surface
from core.shading.world import World


@kernel
def transmit(queue: ShadowQueue, memory: PathMemory, world: World, obstacles: Obstacles) -> None:
    for slot in range(queue.length[0]):
        shadow_ray = queue.rays[slot]
        if shadow_ray.way != SETTLED:
            pass_through(shadow_ray, memory, world, obstacles)


@func
def pass_through(shadow_ray: ShadowRay, memory: PathMemory, world: World, obstacles: Obstacles) -> None:
    ray, sieve = shadow_ray.ray(), Beyond.origin(obstacles.sieve(shadow_ray.path), obstacles.first_bulb)
    whereabouts, stream = Whereabouts.zero(), Stream.zero()
    if static(world.materials.features.media):
        around = memory.surroundings[shadow_ray.path]
        whereabouts, stream = Whereabouts(around.solid, around.volumes), obstacles.stream(shadow_ray.path)

    for _ in range(1 + MAX_PASSES + MAX_CROSSINGS * world.materials.features.media):
        hit = Hit.none(ray.t_max)
        if shadow_ray.way == MEETS_PANES:
            hit = obstacles.nearest(ray, sieve)
        if static(world.materials.features.media):
            stretch = whereabouts.stretch(world.media, ray, sieve.own_t, hit.t)
            shadow_ray.radiance *= stretch.mixture.transmittance(stretch.ray, stream)
        if hit.primitive == MISS:
            memory.radiance.add(shadow_ray.path, shadow_ray.radiance)
            break
        surface = obstacles.shapes.surface_hit(ray, hit)
        if obstacles.is_boundary(hit):
            whereabouts.cross(ray, surface)
            sieve.pass_boundary(ray, hit, surface)
        else:
            shadow_ray.radiance *= _passed(surface, -normalize(ray.direction), world)
            sieve.pass_pane(ray, hit, surface)
        if largest(shadow_ray.radiance) == 0.0:
            break


@func
def _passed(surface: Surface, wo: vec3, world: World) -> vec3:
    passed = vec3(0.0)
    if static(world.materials.features.transparent_shadows):
        material = world.materials.at(surface)
        bsdf = Scattering.at(
            surface, material, wo, material.ior, world.albedos, world.materials.features
        ).bsdf
        passed = bsdf.glass.straight_through(bsdf.wo)
    return passed
