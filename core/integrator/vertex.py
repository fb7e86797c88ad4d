"""Where a path has met a surface: the geometry, the material, and the solids on either side."""

from core.bvh.ray import Hit
from core.device import Record, func
from core.device.language import select, static, vec3
from core.device.math import dot
from core.integrator.queues import Journey, Path
from core.shading.lights.sample import Receiver
from core.shading.material import Parameters
from core.shading.scattering import Scattering
from core.shading.surface import Surface
from core.shading.volumes import Crossing, transmittance
from core.shading.world import World


class Vertex(Record):
    surface: Surface
    material: Parameters
    journey: Journey
    crossing: Crossing  # Only in a glassy scene. In any other, all that is not the one solid is air.
    eta: float  # The index of refraction beyond the surface, over that before it.

    @staticmethod
    @func
    def reached(path: Path, hit: Hit, journey: Journey, world: World) -> "Vertex":
        """This also takes from the path what was absorbed on the way."""
        surface = world.shapes.surface_hit(path.ray(), hit)
        material = world.materials.at(surface)
        from_front = dot(path.direction, surface.normal) < 0.0
        crossing, eta = Crossing.zero(), select(from_front, material.ior, 1.0 / material.ior)
        if static(world.materials.traits.glassy):
            solid = material.is_solid_glass
            crossing = Crossing.of(journey.inside, surface.material, solid, from_front, journey.touching)
            eta = crossing.eta(world.materials)
            path.throughput *= transmittance(world.materials, crossing.here, hit.t)
            surface.error += journey.clearance
        return Vertex(surface, material, journey, crossing, eta)

    @func
    def is_unlit(self, world: World) -> bool:
        return world.materials.traits.layered and self.material.unlit

    @func
    def may_be_passed(self, world: World) -> bool:
        return world.materials.traits.glassy and self.material.transmission > 0.0

    @func
    def receiver(self, wo: vec3, scattering: Scattering, world: World) -> Receiver:
        position, mask = self.surface.just_off(wo, 0.0), world.lights.masks[self.surface.object]
        bsdf, normal = scattering.bsdf, scattering.to_local.z
        receiver = Receiver(position, mask, normal, bsdf.gloss(), wo, bsdf.specular.facets.alpha.x)
        if bsdf.glass.weight > 0.0:
            receiver = Receiver.anywhere(position, mask)
        return receiver

    @func
    def scattering(self, wo: vec3, world: World) -> Scattering:
        scattering = Scattering.at(
            self.surface, self.material, wo, self.eta, world.albedos, world.materials.traits
        )
        if static(world.materials.traits.glassy):  # noqa: SIM102
            if self.material.is_solid_glass and self.crossing.here == self.crossing.after.x:
                scattering.bsdf.glass.tint = vec3(1.0)  # A surface within one solid is no boundary.
        return scattering
