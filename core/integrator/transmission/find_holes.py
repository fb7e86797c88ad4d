"""Holes in solid glass: find where a path leaves a solid through a part that alpha has cut away.

A ray passes such a part unnoticed, and would then take the solid's absorption and index of refraction along.
So this stage makes the hole the path's hit, which `shade_surface` crosses without bending or using up depth.
"""

from core.bvh.ray import MISS, Hit, Ray
from core.device import Record, func
from core.device.math import dot
from core.integrator.stage import stage
from core.integrator.state.context import ShadeContext
from core.integrator.state.path import TERMINATED
from core.integrator.state.path_state import AT_HOLE, IN_SUBSURFACE
from core.integrator.state.queues import Hits, PathQueue
from core.integrator.tracing.ray_query import RayQuery
from core.shading.hit_filters import AlphaFilter
from core.shading.material_stack import MaterialStack
from core.shading.nested_dielectrics import any_has_holes


class HoleFilter(Record):
    """A `HitFilter` that accepts the ways out of some solids which the path's own ray has passed."""

    alpha_filter: AlphaFilter
    solids: MaterialStack

    @func
    def accepts(self, ray: Ray, hit: Hit) -> bool:
        shapes = self.alpha_filter.shapes
        materials = self.alpha_filter.materials
        material = shapes.geometry.at(hit).material
        accepts = False
        if materials.parameters[material].has_holes:
            others = self.solids
            is_inside = others.remove(material, materials.stack_codes)
            leaves = dot(ray.direction, shapes.surface_hit(ray, hit).normal) > 0.0
            accepts = is_inside and leaves and not self.alpha_filter.accepts(ray, hit)
        return accepts


@stage(overlaps=True)
def find_holes(paths: PathQueue, hits: Hits, context: ShadeContext, query: RayQuery) -> None:
    for slot in range(paths.count()):
        path = paths.load(slot)
        if path.id != TERMINATED:
            interior = context.state.load_interior(path.id)
            if any_has_holes(interior.solids, query.materials) and not interior.has(IN_SUBSURFACE):
                ray = Ray(path.origin, path.direction, hits.load(slot).t)
                hole = query.closest(ray, HoleFilter(query.alpha_filter(path.id), interior.solids))
                interior.flags &= ~AT_HOLE
                if hole.primitive != MISS:
                    interior.flags |= AT_HOLE
                    hits.store(slot, hole)
                context.state.store_interior(path.id, interior)
