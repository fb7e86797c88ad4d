"""A path's vertex on a surface: the geometry, the material, and the dielectrics on either side."""

from core.bvh.geometry import NO_LIGHT
from core.bvh.ray import Hit
from core.device import Record, Static, func
from core.device.language import select, static, vec3
from core.device.math import dot
from core.integrator.state.context import ShadeContext
from core.integrator.state.path import Path
from core.integrator.state.path_state import (
    AT_HOLE,
    BURIED,
    FLUSH,
    GLASS_BOUNCE,
    IN_SUBSURFACE,
    MAX_PASS_THROUGHS,
    SEEN_THROUGH_GLASS,
    SPECTRAL,
    InteriorState,
    SubsurfaceState,
)
from core.integrator.state.wave import WAVELENGTH_DIMENSION
from core.integrator.tracing.boundary_cursor import COINCIDENT
from core.scene.features import SceneFeatures
from core.scene.material import DELTA_ALPHA, SPECULAR_ALPHA
from core.scene.panes import NOT_A_PANE
from core.shading.bsdf import DELTA_PDF, BsdfSample
from core.shading.lights.sample import LightSampleContext
from core.shading.material import Parameters
from core.shading.material_stack import AIR
from core.shading.media.subsurface import SubsurfaceMedium
from core.shading.nested_dielectrics import Crossing, transmittance
from core.shading.scattering import Scattering
from core.shading.surface import Surface
from core.shading.world import World


class SurfaceVertex(Record):
    surface: Surface
    material: Parameters  # With its textures applied.
    interior: InteriorState
    crossing: Crossing  # Only with `tracks_interior`. In any other scene, all outside the one solid is air.
    eta: float  # The index of refraction beyond the surface, over that before it.
    delta_alpha: float  # As in `Ggx`.

    @staticmethod
    @func
    def arrive(path: Path, hit: Hit, interior: InteriorState, context: ShadeContext) -> "SurfaceVertex":
        """The vertex at a hit. Changes the throughput of `path` by absorption, and for dispersion."""
        world = context.world
        surface = world.shapes.surface_hit(path.ray(), hit)
        material = world.materials.at(surface)

        # The end of a random walk is shaded as an exit, and not with the surface's own material.
        if static(context.features.subsurface):  # noqa: SIM102
            if interior.has(IN_SUBSURFACE) and not interior.has(BURIED):
                material = _subsurface_exit_material(material)
                surface.light = NO_LIGHT

        # Find the relative index of refraction: against air, or against the nested dielectric that is there.
        from_front = dot(path.direction, surface.normal) < 0.0
        crossing = Crossing.zero()
        eta = select(from_front, material.ior, 1.0 / material.ior)
        if static(context.features.tracks_interior):
            solid = select(material.is_solid_glass, surface.material, AIR)
            crossing = Crossing.of(interior.solids, solid, from_front, interior.coincident, world.materials)
            shift = 0.0
            if static(context.features.dispersive):  # noqa: SIM102
                if material.transmission > 0.0 and crossing.disperses(world.materials):
                    shift = _keep_one_wavelength(path, interior, context)
            eta = crossing.eta(world.materials, shift)

            # A solid that alpha has cut into may be left through a hole.
            if static(context.features.alpha_tested):
                crossing.allow_for_holes(interior.solids, world.materials, shift)
                if interior.has(AT_HOLE) and material.has_holes and not from_front:
                    material = _hole_material()
                    crossing.gain = 1.0
                    surface.light = NO_LIGHT
                interior.flags &= ~AT_HOLE

            # Beer-Lambert absorption along the ray, unless `sample_distance` has applied it with the media.
            tracked = interior.solids.top(world.materials.stack_codes)
            if not (context.features.media and crossing.here == tracked) and crossing.absorbs:
                path.throughput *= transmittance(world.materials, crossing.here, hit.t)
            surface.error += interior.clearance

        # After a rough vertex, a nearly smooth lobe takes no light sample. Photons and shadow rays treat it
        # as specular, so the path must too. Where no photons are planned, a reflector keeps its sample.
        is_caster = material.casts_caustics and (
            context.bounce.photons_per_gather > 0.0 or material.is_solid_glass
        )
        is_specular = context.bounce.caustics and (is_caster or material.may_be_pane)
        delta_alpha = select(is_specular and path.pdf != DELTA_PDF, SPECULAR_ALPHA, DELTA_ALPHA)
        return SurfaceVertex(surface, material, interior, crossing, eta, delta_alpha)

    @func
    def leave(
        self, path: int, sample: BsdfSample, scattering: Scattering, panes: int, context: ShadeContext
    ) -> bool:
        """Changes and stores the interior state, for a path that follows the sample.

        `panes` becomes its count of entered panes. Returns whether it passes through, which uses up no depth:
        at a thin pane, at a false interface, and into or within a subsurface.
        """
        interior = self.interior
        is_transmitted = scattering.crosses(sample.wi)
        is_straight = is_transmitted and sample.pdf == DELTA_PDF and sample.eta == 1.0
        if self.material.thin_walled and not sample.enters_subsurface:
            is_straight = self.crosses_thin_pane(sample, scattering)
        stays_buried = self.stays_buried(sample.wi, scattering)
        passes_through = (is_straight or stays_buried) and interior.pass_throughs < MAX_PASS_THROUGHS
        if passes_through:
            interior.pass_throughs += 1
        else:
            interior.flags += GLASS_BOUNCE * (self.glass_bounces(context) - interior.glass_bounces())

        is_seen = context.bounce.index == 0 or interior.has(SEEN_THROUGH_GLASS)
        is_smooth_glass = self.material.transmission > 0.0 and self.material.roughness**2 <= SPECULAR_ALPHA
        crosses_glass = is_transmitted and is_smooth_glass and not sample.enters_subsurface
        interior.set_flag(SEEN_THROUGH_GLASS, is_seen and crosses_glass)
        interior.set_entered_panes(panes)

        interior.flags &= ~(IN_SUBSURFACE | BURIED | FLUSH)
        if stays_buried:
            interior.flags |= IN_SUBSURFACE
        elif sample.enters_subsurface:
            interior.flags |= IN_SUBSURFACE
            context.state.subsurface[path] = self.subsurface_state(sample.wi)
        elif is_transmitted:
            interior.solids = self.crossing.after

        # A reflection off anything but glass has changed nothing.
        has_changed = is_transmitted or passes_through or interior.flags != self.interior.flags
        if has_changed or self.material.transmission > 0.0:
            context.state.store_interior(path, interior)
        self.interior = interior
        return passes_through

    @func
    def glass_bounces(self, context: ShadeContext) -> int:
        """The path's bounces that the glass depth pays for, if it bounces here too."""
        count = self.interior.glass_bounces() + int(self.may_pass_through(context.features))
        return min(count, context.bounce.glass_depth)

    @func
    def crosses_thin_pane(self, sample: BsdfSample, scattering: Scattering) -> bool:
        return self.material.thin_walled and _crosses_clear_glass(sample, scattering)

    @func
    def crosses_solid_pane(self, sample: BsdfSample, scattering: Scattering, world: World) -> int:
        """Give the kind of solid pane whose face the sample goes through, or `NOT_A_PANE`.

        A face that is also the way out of other glass, such as an aquarium's water, stops shadow rays.
        """
        kind = NOT_A_PANE
        if static(world.features.transparent_shadows):
            is_pane_alone = self.interior.coincident == AIR or self.interior.entered_panes() > 0
            if self.material.is_solid_glass and is_pane_alone and _crosses_clear_glass(sample, scattering):
                kind = world.panes.kind(self.surface.object)
        return kind

    @func
    def panes_beyond(self, wi: vec3) -> int:
        """Count the path's entered panes once it has crossed this pane's face, which may touch another's."""
        enters = dot(wi, self.surface.normal) < 0.0
        step = select(enters, int(self.interior.coincident == AIR), -1)
        return self.interior.entered_panes() + select(self.material.thin_walled, 0, step)

    @func
    def is_unlit(self, features: Static[SceneFeatures]) -> bool:
        return features.layered and self.material.unlit

    @func
    def may_pass_through(self, features: Static[SceneFeatures]) -> bool:
        """Whether a path could go straight on, which it may do even at the full depth."""
        return features.tracks_interior and self.material.transmission > 0.0

    @func
    def scattering(self, wo: vec3, world: World) -> Scattering:
        """The BSDF here, in world space."""
        scattering = Scattering.at(
            self.surface, self.material, wo, self.eta, self.delta_alpha, world.albedos, world.features
        )
        if static(world.features.tracks_interior):
            if static(world.features.alpha_tested):
                scattering.bsdf.glass.tint *= self.crossing.gain
            if self.material.is_solid_glass and self.crossing.here == self.crossing.beyond:
                scattering.bsdf.glass.tint = vec3(1.0)  # A surface within one solid is a false interface.
        return scattering

    @func
    def light_context(self, wo: vec3, scattering: Scattering, world: World) -> LightSampleContext:
        """What light sampling gets to know of this vertex."""
        position = self.surface.offset_origin(wo, 0.0)
        mask = world.lights.masks[self.surface.object]
        bsdf = scattering.bsdf
        normal = scattering.to_local.z
        context = LightSampleContext(position, mask, normal, bsdf.gloss(), wo, bsdf.specular.facets.alpha.x)
        if bsdf.transmits():
            context = LightSampleContext.anywhere(position, mask)
        return context

    @func
    def solid_towards(self, wi: vec3, scattering: Scattering) -> int:
        """The glass, or `AIR`, that a ray in that direction starts in."""
        return select(scattering.crosses(wi), self.crossing.beyond, self.crossing.here)

    @func
    def stays_buried(self, wi: vec3, scattering: Scattering) -> bool:
        """Whether a ray in that direction starts below the surface of a body that a random walk is in."""
        gets_out = self.interior.has(FLUSH) and scattering.crosses(wi)
        return scattering.bsdf.features.subsurface and self.interior.has(BURIED) and not gets_out

    @func
    def subsurface_state(self, direction: vec3) -> SubsurfaceState:
        """The medium of a random walk that enters in that direction."""
        side = select(dot(direction, self.surface.normal) < 0.0, 1.0, -1.0)
        entry = self.surface.offset_origin(-direction, COINCIDENT * self.surface.error)
        medium = SubsurfaceMedium.below(self.surface, self.material, side)
        return SubsurfaceState(medium, self.surface.position, 1, entry, 0.0)


@func
def _crosses_clear_glass(sample: BsdfSample, scattering: Scattering) -> bool:
    is_glass = sample.pdf == DELTA_PDF and not sample.enters_subsurface
    return is_glass and scattering.crosses(sample.wi) and scattering.bsdf.glass.is_clear()


@func
def _subsurface_exit_material(material: Parameters) -> Parameters:
    """Light leaves a random walk as from a white Lambertian surface, which lets the exit sample a light."""
    lambert = Parameters.zero()
    lambert.base_color = vec3(1.0)
    lambert.roughness = 1.0
    lambert.ior = 1.0
    lambert.normal = material.normal
    return lambert


@func
def _hole_material() -> Parameters:
    """A hole is a pane that reflects nothing, since shadow rays pass it too."""
    clear = Parameters.zero()
    clear.base_color = vec3(1.0)
    clear.ior = 1.0
    clear.transmission = 1.0
    clear.thin_walled = True
    return clear


@func
def _keep_one_wavelength(path: Path, interior: InteriorState, context: ShadeContext) -> float:
    """Returns the shift of the path's wavelength. The first time, it tints `path` and flags `interior`."""
    wavelength = context.world.spectrum.sample(context.wave.sampler(path.id).uniform(WAVELENGTH_DIMENSION).x)
    if not interior.has(SPECTRAL):
        path.throughput *= wavelength.color
        interior.flags |= SPECTRAL
    return wavelength.shift
