"""Transmit: finish the shadow rays that have only panes in their way, with what each pane lets through."""

from core.bvh.ray import MISS, Hit, Ray
from core.bvh.traversal import closest_hit
from core.device import Record, func, kernel
from core.device.language import select, vec3
from core.device.math import ROUNDING, dot, largest, length, normalize
from core.integrator.brute_force import intersect_all
from core.integrator.obstacles import Obstacles
from core.integrator.queues import MAX_PASSES, PathRadiance, ShadowQueue, ShadowRay
from core.integrator.touch import TOUCHING
from core.shading.lobes.albedo import Albedos
from core.shading.material import Materials
from core.shading.scattering import Scattering
from core.shading.surface import Surface
from core.shading.visibility import Visibility


class Beyond(Record):
    """A `Sieve`: the surfaces that a ray has yet to pass."""

    visibility: Visibility
    first_bulb: int
    passed: int  # The object of the last pane.
    own_t: float  # Where the ray has left that pane.
    others_t: float  # Further on, since objects that touch are one pane, as they are for paths.

    @func
    def stops(self, ray: Ray, hit: Hit) -> bool:
        is_own = self.visibility.shapes.geometry.at(hit).object == self.passed
        is_ahead = hit.t > select(is_own, self.own_t, self.others_t)
        return is_ahead and hit.primitive < self.first_bulb and self.visibility.stops(ray, hit)


@kernel
def transmit(
    queue: ShadowQueue, radiance: PathRadiance, obstacles: Obstacles, albedos: Albedos, without_tree: int
) -> None:
    """`without_tree` is the number of primitives to test by brute force."""
    for slot in range(queue.length[0]):
        shadow_ray = queue.rays[slot]
        if shadow_ray.awaits_panes:
            pass_panes(shadow_ray, radiance, obstacles, albedos, without_tree)


@func
def pass_panes(
    shadow_ray: ShadowRay, radiance: PathRadiance, obstacles: Obstacles, albedos: Albedos, without_tree: int
) -> None:
    ray = shadow_ray.ray()
    sieve = Beyond(obstacles.sieve(shadow_ray.path), obstacles.first_bulb, -1, 0.0, 0.0)
    for _ in range(MAX_PASSES + 1):
        hit = closest_hit(obstacles.tree, obstacles.shapes.geometry, ray, sieve)
        intersect_all(obstacles.shapes.geometry, 0, without_tree, ray, sieve, hit)
        if hit.primitive == MISS:
            radiance.add(shadow_ray.path, shadow_ray.radiance)
            break
        surface = obstacles.shapes.surface_hit(ray, hit)
        shadow_ray.radiance *= _passed(surface, -normalize(ray.direction), obstacles.materials, albedos)
        if largest(shadow_ray.radiance) == 0.0:
            break
        speed = max(abs(dot(ray.direction, surface.normal)), ROUNDING**0.5 * length(ray.direction))
        sieve.passed, sieve.own_t = surface.object, hit.t + surface.error / speed
        sieve.others_t = hit.t + TOUCHING * surface.error / speed


@func
def _passed(surface: Surface, wo: vec3, materials: Materials, albedos: Albedos) -> vec3:
    material = materials.at(surface)
    bsdf = Scattering.at(surface, material, wo, material.ior, albedos, materials.traits).bsdf
    return bsdf.glass.straight_through(bsdf.wo)
