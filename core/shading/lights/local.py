"""Local lights: emissive triangles and spheres, and the analytic lights that have a position."""

from core.device import Array, Record, func
from core.device.language import select, static, u32, vec2, vec3
from core.device.math import ROUNDING, TINY, length
from core.shading.lights.area import primitive_pdf, sample_primitive
from core.shading.lights.bvh import LightBvh
from core.shading.lights.kinds import LocalKinds
from core.shading.lights.sample import LightSample, LightSampleContext
from core.shading.material import Materials
from core.shading.sampling.alias import AliasTable
from core.shading.sampling.sampler import ReusedSample
from core.shading.shapes import Shapes
from core.shading.surface import Surface

NONE = -1


class Emitter(Record):
    """One local light: a primitive, an analytic light, or both if it is that light's bulb."""

    primitive: int  # Or `NONE`.
    instance: int
    analytic: int  # Its number in `LocalKinds`, or `NONE`.
    share: float  # Of its group's power, which is its pmf without the light BVH.
    group: int  # An index into `LocalLights.groups`.


class LightGroup(Record):
    """The emitters of one link group. Each group has its own BVH, so no walk ends at a masked light."""

    bvh: LightBvh
    by_power: AliasTable
    first: int  # Its first emitter. The others follow that.
    number: int  # Its bit in a mask.
    padding: float


class LocalLights(Record):
    emitters: Array[Emitter]
    analytic: LocalKinds
    groups: Array[LightGroup]
    uses_bvh: bool  # Or else emitters are chosen by their power alone.
    is_for_camera: bool  # Whether the receiver is the camera, to which hidden lights are dark.

    @func
    def pick(
        self, group_index: int, context: LightSampleContext, reused: ReusedSample, bits: u32
    ) -> tuple[int, float]:
        """Choose an emitter of a group, and return it with its pmf. Changes `reused`."""
        group = self.groups[group_index]
        light = 0
        pmf = 0.0
        if self.uses_bvh:
            light, pmf = group.bvh.sample(context, reused)
        else:
            light = group.by_power.sample(bits, reused.u)
            pmf = self.emitters[group.first + light].share
        return group.first + light, pmf

    @func
    def sample(
        self, light: int, shapes: Shapes, materials: Materials, context: LightSampleContext, u: vec2
    ) -> LightSample:
        """Choose a point of an emitter. The sample's pdf leaves out the pmf of `pick`."""
        emitter = self.emitters[light]
        origin = context.position
        result = LightSample.zero()
        if emitter.primitive == NONE:
            result = self.analytic.sample(emitter.analytic, context, u)
        else:
            surface, pdf = sample_primitive(shapes, emitter.primitive, emitter.instance, origin, u)
            distance = length(surface.position - origin)
            wi = (surface.position - origin) / max(distance, TINY)
            # The shadow ray stops short by its own rounding error, which grows with its length.
            end = surface.offset_origin(-wi, 16 * ROUNDING * distance)
            radiance = self._emitted(context, materials, surface, -wi) * materials.coverage(surface)
            result = LightSample(wi, radiance, pdf, False, end, True)
        return result

    @func
    def emitted_to(
        self, context: LightSampleContext, materials: Materials, surface: Surface, to_receiver: vec3
    ) -> vec3:
        """The radiance that a ray from the receiver finds on an emitter."""
        radiance = self._emitted(context, materials, surface, to_receiver)
        group = self.groups[self.emitters[surface.light].group]
        return select(context.is_linked_to(group.number), radiance, 0.0)

    @func
    def pdf(self, shapes: Shapes, context: LightSampleContext, surface: Surface) -> float:
        """The solid-angle pdf of `pick` and then `sample` giving this point of an emitter."""
        emitter = self.emitters[surface.light]
        pmf = emitter.share
        if self.uses_bvh:
            group = self.groups[emitter.group]
            pmf = group.bvh.pmf(context, surface.light - group.first)
        return pmf * primitive_pdf(shapes, context.position, surface)

    @func
    def _emitted(
        self, context: LightSampleContext, materials: Materials, surface: Surface, to_receiver: vec3
    ) -> vec3:
        radiance = materials.emitted(surface, to_receiver)
        analytic = self.emitters[surface.light].analytic
        if analytic != NONE:
            radiance *= self.analytic.on_bulb(analytic, context, surface, to_receiver)
        if static(materials.features.transparent_shadows):  # noqa: SIM102
            if self.is_for_camera and materials.parameters[surface.material].is_hidden:
                radiance = vec3(0.0)
        return radiance
