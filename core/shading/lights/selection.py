"""All the lights of a scene, as one distribution of directions for each receiver.

A shadow ray first chooses a source. The environment, the suns and the groups of local lights, in that order,
are the sources.
"""

from core.device import Array, Record, func
from core.device.language import select, u32, uvec4, vec3
from core.device.math import TINY, length
from core.shading.lights.cluster import NEAREST
from core.shading.lights.environment import EnvironmentLight
from core.shading.lights.local import NONE, LocalLights
from core.shading.lights.sample import LightSample, LightSampleContext
from core.shading.lights.sun import Sun
from core.shading.material import Materials
from core.shading.sampling.sampler import ReusedSample, to_unit_interval
from core.shading.shapes import Shapes
from core.shading.surface import Surface

ENVIRONMENT, FIRST_SUN = 0, 1
EVEN_SHARE = 0.2  # Of the samples, spread evenly over the sources, since a bright one may be hidden.


class Source(Record):
    place: vec3  # The centre of a group, or the direction towards a sun.
    strength: float  # A group's intensity, or else an irradiance.
    radius: float  # Of a group, or else the sine of an angular radius.
    is_local: bool
    group: int
    padding: float

    @func
    def weight(self, context: LightSampleContext) -> float:
        """A rough irradiance. Zero if it cannot light the receiver."""
        offset = self.place - select(self.is_local, context.position, 0.0)
        distance = select(self.is_local, max(length(offset), NEAREST), 1.0)
        cosine = context.cosine(offset / distance, self.radius / distance)
        weight = self.strength * cosine / max(distance, self.radius) ** 2
        return select(context.is_linked_to(self.group), weight, 0.0)

    @func
    def probability_alone(self, context: LightSampleContext) -> float:
        """In a scene without another, there is nothing to weigh."""
        return select(self.strength > 0.0 and context.is_linked_to(self.group), 1.0, 0.0)


class SourcePmf(Record):
    """Of all the sources that can light one receiver."""

    total: float
    count: int

    @func
    def probability(self, weight: float) -> float:
        probability = (1.0 - EVEN_SHARE) * weight / max(self.total, TINY) + EVEN_SHARE / max(self.count, 1)
        return select(weight > 0.0, probability, 0.0)


class Lights(Record):
    environment: EnvironmentLight
    suns: Array[Sun]
    local: LocalLights
    sources: Array[Source]
    first_lit: int  # The first source that is not black.
    first_group: int
    source_count: int
    masks: Array[u32]  # For each object.

    @func
    def sample(
        self, shapes: Shapes, materials: Materials, context: LightSampleContext, bits: uvec4
    ) -> LightSample:
        u, result = to_unit_interval(bits), LightSample.zero()
        reused = ReusedSample(u.z, bits.w)
        source, probability = self._pick_source(context, reused)
        if source >= self.first_group:
            light, light_probability = self.local.pick(source - self.first_group, context, reused, bits.w)
            probability *= light_probability
            if probability > 0.0:
                result = self.local.sample(light, shapes, materials, context, u.xy)
        elif source >= FIRST_SUN:
            result = self.suns[source - FIRST_SUN].sample(u.xy)
        elif source == ENVIRONMENT:
            result = self.environment.sample(bits)
        result.pdf *= probability
        return result

    @func
    def emitter_pdf(self, shapes: Shapes, context: LightSampleContext, surface: Surface) -> float:
        """Of `sample` giving this point of an emitter."""
        source = self.first_group + self.local.emitters[surface.light].group
        return self._probability(source, context) * self.local.pdf(shapes, context, surface)

    @func
    def has_infinite(self) -> bool:
        return self.first_lit < self.first_group

    @func
    def evaluate_infinite(self, source: int, context: LightSampleContext, wi: vec3) -> tuple[vec3, float]:
        """The radiance of the environment or a sun, and the pdf with which `sample` gives it."""
        radiance, pdf = vec3(0.0), 0.0
        if source == ENVIRONMENT:
            radiance, pdf = self.environment.towards(wi)
        elif context.is_linked_to(self.suns[source - FIRST_SUN].group):
            radiance, pdf = self.suns[source - FIRST_SUN].towards(wi)
        if pdf > 0.0:
            pdf *= self._probability(source, context)
        return radiance, pdf

    @func
    def _pick_source(self, context: LightSampleContext, reused: ReusedSample) -> tuple[int, float]:
        """A source or `NONE`, and the chance that it had."""
        picked, probability = NONE, 0.0
        if self._has_one_source():
            probability = self.sources[self.first_lit].probability_alone(context)
            picked = select(probability > 0.0, self.first_lit, NONE)
        else:
            pmf, remaining = self._pmf(context), 1.0
            for source in range(self.first_lit, self.source_count):
                probability = pmf.probability(self.sources[source].weight(context))
                if probability > 0.0:  # noqa: SIM102
                    if reused.chooses(probability, remaining - probability):
                        picked = source
                        break
                remaining -= probability
        return picked, probability

    @func
    def _probability(self, source: int, context: LightSampleContext) -> float:
        probability = self.sources[source].probability_alone(context)
        if not self._has_one_source():
            probability = self._pmf(context).probability(self.sources[source].weight(context))
        return probability

    @func
    def _has_one_source(self) -> bool:
        return self.source_count == self.first_lit + 1

    @func
    def _pmf(self, context: LightSampleContext) -> SourcePmf:
        pmf = SourcePmf.zero()
        for source in range(self.first_lit, self.source_count):
            weight = self.sources[source].weight(context)
            pmf.total += weight
            pmf.count += int(weight > 0.0)
        return pmf
