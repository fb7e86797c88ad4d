"""Where a path has met a surface: the geometry, the material, and the solids on either side."""

from core.bvh.geometry import NO_LIGHT
from core.bvh.ray import Hit
from core.device import Record, func
from core.device.language import maximum, select, static, vec3
from core.device.math import dot
from core.integrator.state.queues import SPECTRAL, SUBMERGED, Dive, Journey, Path
from core.integrator.state.wave import WAVELENGTH_DIMENSION, Wave
from core.integrator.transmission.resolve_coincident import TOUCHING
from core.shading.lights.sample import LightSampleContext
from core.shading.lobes.subsurface import single_scattering_albedo
from core.shading.material import Parameters
from core.shading.nested_dielectrics import Crossing, transmittance
from core.shading.scattering import Scattering
from core.shading.surface import Surface
from core.shading.world import World

# Of subsurface scattering, in rounding errors of the surface. A walk starts one error deep, which darkens a
# body with shorter steps. A greater limit would make one translucent that is far from the origin.
MIN_RADIUS = 32.0


class Vertex(Record):
    surface: Surface
    material: Parameters
    journey: Journey
    crossing: Crossing  # Only in a glassy scene. In any other, all that is not the one solid is air.
    eta: float  # The index of refraction beyond the surface, over that before it.

    @staticmethod
    @func
    def reached(path: Path, hit: Hit, journey: Journey, world: World, wave: Wave) -> "Vertex":
        """This also takes from the path what was absorbed on the way, and perhaps all but one wavelength."""
        surface = world.shapes.surface_hit(path.ray(), hit)
        material = world.materials.at(surface)
        if static(world.materials.features.subsurface):  # noqa: SIM102
            if journey.has(SUBMERGED):
                material, surface.light = _way_out(material), NO_LIGHT
                surface.error *= 1.0 + TOUCHING  # The next ray starts where `emerge` has looked.
        from_front = dot(path.direction, surface.normal) < 0.0
        crossing, eta = Crossing.zero(), select(from_front, material.ior, 1.0 / material.ior)
        if static(world.materials.features.tracks_interior):
            solid = material.is_solid_glass
            crossing = Crossing.of(journey.inside, surface.material, solid, from_front, journey.touching)
            shift = 0.0
            if static(world.materials.features.dispersive):  # noqa: SIM102
                if material.transmission > 0.0 and crossing.disperses(world.materials):
                    shift = _keep_one_wavelength(path, journey, world, wave)
            eta = crossing.eta(world.materials, shift)
            # `travel` has done this for a solid that the path was known to be in.
            if not (world.materials.features.media and crossing.here == journey.inside.x):
                path.throughput *= transmittance(world.materials, crossing.here, hit.t)
            surface.error += journey.clearance
        return Vertex(surface, material, journey, crossing, eta)

    @func
    def is_unlit(self, world: World) -> bool:
        return world.materials.features.layered and self.material.unlit

    @func
    def may_be_passed(self, world: World) -> bool:
        return world.materials.features.tracks_interior and self.material.transmission > 0.0

    @func
    def receiver(self, wo: vec3, scattering: Scattering, world: World) -> LightSampleContext:
        position, mask = self.surface.offset_origin(wo, 0.0), world.lights.masks[self.surface.object]
        bsdf, normal = scattering.bsdf, scattering.to_local.z
        receiver = LightSampleContext(position, mask, normal, bsdf.gloss(), wo, bsdf.specular.facets.alpha.x)
        if bsdf.transmits():
            receiver = LightSampleContext.anywhere(position, mask)
        return receiver

    @func
    def scattering(self, wo: vec3, world: World) -> Scattering:
        scattering = Scattering.at(
            self.surface, self.material, wo, self.eta, world.albedos, world.materials.features
        )
        if static(world.materials.features.tracks_interior):  # noqa: SIM102
            if self.material.is_solid_glass and self.crossing.here == self.crossing.after.x:
                scattering.bsdf.glass.tint = vec3(1.0)  # A surface within one solid is no boundary.
        return scattering

    @func
    def solid_towards(self, wi: vec3, scattering: Scattering) -> int:
        return select(scattering.crosses(wi), self.crossing.after.x, self.crossing.here)

    @func
    def dive(self, direction: vec3) -> Dive:
        albedo = vec3([single_scattering_albedo(channel) for channel in self.material.base_color])
        sigma_t = 1.0 / maximum(self.material.subsurface_radius, MIN_RADIUS * self.surface.error)
        side = select(dot(direction, self.surface.normal) < 0.0, 1.0, -1.0)
        way_in = self.surface.offset_origin(-direction, TOUCHING * self.surface.error)
        return Dive(albedo, self.surface.material, sigma_t, side, way_in, 0.0)


@func
def _way_out(material: Parameters) -> Parameters:
    """Light that has wandered below a surface leaves it as if white paint had reflected it."""
    paint = Parameters.zero()
    paint.base_color, paint.roughness, paint.ior, paint.normal = vec3(1.0), 1.0, 1.0, material.normal
    return paint


@func
def _keep_one_wavelength(path: Path, journey: Journey, world: World, wave: Wave) -> float:
    """Returns the wavelength's shift."""
    wavelength = world.spectrum.sample(wave.sampler(path.id).uniform(WAVELENGTH_DIMENSION).x)
    if not journey.has(SPECTRAL):
        path.throughput *= wavelength.color
        journey.flags |= SPECTRAL
    return wavelength.shift
