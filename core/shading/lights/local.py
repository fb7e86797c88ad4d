"""The lights that have a place in the scene: emissive triangles and spheres, and lamps."""

from core.device import Array, Record, func
from core.device.language import select, u32, vec2, vec3
from core.device.math import ROUNDING, TINY, length
from core.shading.lights.area import primitive_pdf, sample_primitive
from core.shading.lights.lamp import Lamp
from core.shading.lights.sample import LightSample, LightSampleContext
from core.shading.lights.tree import LightTree
from core.shading.material import Materials
from core.shading.sampling.alias import AliasTable
from core.shading.sampling.sampler import ReusedSample
from core.shading.shapes import Shapes
from core.shading.surface import Surface

NONE = -1


class Emitter(Record):
    primitive: int  # Or `NONE`, for a lamp without a radius.
    instance: int
    lamp: int  # Or `NONE`.
    share: float  # Of its group's power.
    group: int  # An index into `LocalLights.groups`.


class LightGroup(Record):
    """The emitters of one link group. Each has its own tree, so no walk can end at a light that is masked."""

    tree: LightTree
    by_power: AliasTable
    first: int  # Its emitters are consecutive.
    number: int  # Its bit in a mask.
    padding: float


class LocalLights(Record):
    emitters: Array[Emitter]
    lamps: Array[Lamp]
    groups: Array[LightGroup]
    uses_tree: bool

    @func
    def pick(
        self, group_index: int, context: LightSampleContext, reused: ReusedSample, bits: u32
    ) -> tuple[int, float]:
        """An emitter of a group, and the chance that it had."""
        group, light, probability = self.groups[group_index], 0, 0.0
        if self.uses_tree:
            light, probability = group.tree.sample(context, reused)
        else:
            light = group.by_power.sample(bits, reused.u)
            probability = self.emitters[group.first + light].share
        return group.first + light, probability

    @func
    def sample(
        self, light: int, shapes: Shapes, materials: Materials, to: LightSampleContext, u: vec2
    ) -> LightSample:
        emitter, origin, result = self.emitters[light], to.position, LightSample.zero()
        if emitter.primitive == NONE:
            result = self.lamps[emitter.lamp].sample(origin)
        else:
            surface, pdf = sample_primitive(shapes, emitter.primitive, emitter.instance, origin, u)
            distance = length(surface.position - origin)
            wi = (surface.position - origin) / max(distance, TINY)
            # The far end of a ray is less certain than the point that it aims at.
            end = surface.offset_origin(-wi, 16 * ROUNDING * distance)
            radiance = self._emitted(to, materials, surface, -wi) * materials.coverage(surface)
            result = LightSample(wi, radiance, pdf, False, end, True)
        return result

    @func
    def emitted_to(
        self, context: LightSampleContext, materials: Materials, surface: Surface, wo: vec3
    ) -> vec3:
        """The radiance that a ray from the receiver finds on an emitter."""
        radiance = self._emitted(context, materials, surface, wo)
        group = self.groups[self.emitters[surface.light].group]
        return select(context.is_linked_to(group.number), radiance, 0.0)

    @func
    def pdf(self, shapes: Shapes, context: LightSampleContext, surface: Surface) -> float:
        """Of `pick` and then `sample` giving this point of an emitter."""
        emitter = self.emitters[surface.light]
        probability = emitter.share
        if self.uses_tree:
            group = self.groups[emitter.group]
            probability = group.tree.probability(context, surface.light - group.first)
        return probability * primitive_pdf(shapes, context.position, surface)

    @func
    def _emitted(self, context: LightSampleContext, materials: Materials, surface: Surface, wo: vec3) -> vec3:
        radiance, lamp = materials.emitted(surface, wo), self.emitters[surface.light].lamp
        if lamp != NONE:
            radiance *= self.lamps[lamp].on_bulb(context, surface, wo)
        return radiance
