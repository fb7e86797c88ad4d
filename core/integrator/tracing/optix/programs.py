"""The programs that OptiX runs for a queue of rays.

Its own triangle test rounds otherwise than ours, on which the offsets of rays rely, and it knows no filter
and no rule for ties. So `_consider` judges each hit that it reports, and the payload holds the best so far.

An opaque surface calls no any-hit program, which lets ray-tracing cores run undisturbed, and only the closest
one is considered. If that does not stand, as with a hidden back face or the surface that the ray leaves, it
is traced again, with the any-hit program on every surface.
"""

from typing import Any

from core.bvh.geometry import Geometry
from core.bvh.ray import BAKED, MISS, Hit, Ray
from core.bvh.triangle import ShearedRay, distance_to_plane, intersect_triangle
from core.device import Record, func
from core.device.language import select, static, u64
from core.device.optix import intrinsics as optix
from core.device.optix.pipeline import Programs
from core.integrator.tracing.optix.twins import Twins
from core.integrator.tracing.software import PathRays, ShadowRays

CONSIDER_ALL = optix.ENFORCE_ANY_HIT | optix.DISABLE_CLOSEST_HIT


class PathLaunch(Record):
    tree: u64
    twins: Twins
    rays: PathRays

    is_for_shadows = False


class ShadowLaunch(Record):
    tree: u64
    twins: Twins
    rays: ShadowRays

    is_for_shadows = True


Launch = PathLaunch | ShadowLaunch


class Payload(Record):
    hit: Hit  # The best that the filter has accepted.
    passed_surface: bool  # As in `ShadowFilter`.
    must_retrace: bool


@func
def generate_ray(launch: Launch) -> None:
    rays = launch.rays
    index = optix.launch_index()
    if index < rays.count():
        ray = rays.ray(index)
        ending = select(launch.is_for_shadows, optix.TERMINATE_ON_FIRST_HIT, 0)
        flags = 0
        payload = Payload(Hit.none(ray.t_max), False, ray.t_max > 0.0)
        while payload.must_retrace:
            blank = Payload(Hit.none(ray.t_max), False, False)
            payload = optix.trace(launch.tree, ray.origin, ray.direction, ray.t_max, flags | ending, blank)
            flags = CONSIDER_ALL

        hit_filter = _filter_of(launch, index)
        if static(launch.is_for_shadows):
            hit_filter.passed_surface = payload.passed_surface
        rays.finish(index, payload.hit, hit_filter)


@func
def any_hit(launch: Launch) -> None:
    payload = optix.get_payload(Payload)
    ends_ray = _consider(launch, payload)
    optix.set_payload(payload)
    if not ends_ray:
        optix.ignore_intersection()


@func
def closest_hit(launch: Launch) -> None:
    payload = optix.get_payload(Payload)
    if optix.primitive() != payload.hit.primitive or _instance() != payload.hit.instance:
        ends_ray = _consider(launch, payload)
        payload.must_retrace = not ends_ray
        optix.set_payload(payload)


@func
def intersect_sphere(launch: Launch) -> None:
    ray = launch.rays.ray(optix.launch_index())
    primitive = optix.primitive()
    no_hit = Hit.none(ray.t_max)
    launch.rays.query.shapes.geometry.sphere(primitive).intersect(ray, primitive, _Reporter(), no_hit)


PROGRAMS = Programs(generate_ray, any_hit, closest_hit, intersect_sphere)


class _Reporter:
    """A `HitFilter` that hands each hit to OptiX, and keeps none."""

    def accepts(self, ray: Ray, hit: Hit) -> bool:
        optix.report_intersection(hit.t)
        return False


@func
def _consider(launch: Launch, payload: Payload) -> bool:
    """Changes `payload` if OptiX's hit is a better one. Returns whether nothing from there on can beat it."""
    rays = launch.rays
    geometry = rays.query.shapes.geometry
    index = optix.launch_index()
    ray = rays.ray(index)
    hit_filter = _filter_of(launch, index)
    candidate = _candidate(geometry, ray)
    payload.hit.update_if_closer(candidate, geometry.wins_tie(candidate, payload.hit), ray, hit_filter)

    ends_ray = payload.hit.primitive != MISS and candidate.t >= payload.hit.t
    if static(launch.is_for_shadows):
        payload.passed_surface = payload.passed_surface or hit_filter.passed_surface
    elif ends_ray and candidate.t == payload.hit.t:
        # A ray goes on from a medium's boundary by our t, so it must know what lies against that.
        ends_ray = not (launch.twins.include(geometry, candidate) or rays.query.is_medium_boundary(candidate))
    return ends_ray


@func
def _candidate(geometry: Geometry, ray: Ray) -> Hit:
    """Give OptiX's hit as the software tree would compute it."""
    hit = Hit(optix.distance(), 0.0, 0.0, optix.primitive(), _instance())
    if geometry.is_triangle(hit.primitive):
        local = ray
        if static(geometry.instanced):  # noqa: SIM102
            if hit.instance != BAKED:
                local = geometry.instances[hit.instance].local_ray(ray)
        sheared = ShearedRay.of(local)
        triangle = geometry.primitives[hit.primitive]
        hit.t, hit.u, hit.v = intersect_triangle(sheared, triangle.a, triangle.b, triangle.c)

        # At an edge the two tests may differ. OptiX will not report the neighbour, so its hit must stand.
        if hit.t == 0.0:
            hit.t = distance_to_plane(sheared, triangle.a, triangle.b, triangle.c)
            hit.u, hit.v = optix.barycentrics()
    return hit


def _filter_of(launch: Launch, index: int) -> Any:
    """Give the ray's `AlphaFilter`, or its `ShadowFilter`."""
    return launch.rays.hit_filter(index)


@func
def _instance() -> int:
    return optix.instance_id() + BAKED
