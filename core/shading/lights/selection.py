"""All the lights of a scene, as one distribution of directions for each receiver.

A light sample takes up to three choices: a source, a light of that source, and a direction towards the light.
Its pdf is the product of two pmfs and a pdf by solid angle. The sources are numbered in this order: the
environment, each infinite light, and each link group of local lights.
"""

from core.device import Array, Record, func
from core.device.language import select, u32, uvec4, vec3
from core.device.math import TINY, length
from core.shading.lights.cluster import NEAREST
from core.shading.lights.environment import EnvironmentLight
from core.shading.lights.kinds import InfiniteKinds
from core.shading.lights.local import NONE, LocalLights
from core.shading.lights.sample import LightSample, LightSampleContext
from core.shading.material import Materials
from core.shading.sampling.sampler import ReusedSample, to_unit_interval
from core.shading.shapes import Shapes
from core.shading.surface import Surface

ENVIRONMENT = 0
FIRST_INFINITE = 1
UNIFORM_SHARE = 0.2  # Of the samples, spread uniformly over the sources, since a bright one may be hidden.


class Source(Record):
    """A sketch of a source, from which its pmf is worked out."""

    place: vec3  # The centre of a group, or the unit vector towards an infinite light.
    strength: float  # A group's intensity, or else an irradiance.
    radius: float  # Of a group, or else the sine of an angular radius.
    is_local: bool
    group: int  # Its bit in a receiver's mask.
    padding: float

    @func
    def weight(self, context: LightSampleContext) -> float:
        """An estimate of its irradiance, which is zero only if it cannot light the receiver."""
        offset = self.place - select(self.is_local, context.position, 0.0)
        distance = select(self.is_local, max(length(offset), NEAREST), 1.0)
        cosine = context.cosine(offset / distance, self.radius / distance)
        weight = self.strength * cosine / max(distance, self.radius) ** 2
        return select(context.may_sample(self.group), weight, 0.0)

    @func
    def probability_alone(self, context: LightSampleContext) -> float:
        """Its pmf as the scene's only source, when there is nothing to weigh."""
        return select(self.strength > 0.0 and context.may_sample(self.group), 1.0, 0.0)


class SourcePmf(Record):
    """The pmf over the sources that can light one receiver: a mixture of their weights and a uniform one."""

    total: float  # Of their weights.
    count: int

    @func
    def probability(self, weight: float) -> float:
        by_weight = (1.0 - UNIFORM_SHARE) * weight / max(self.total, TINY)
        uniform = UNIFORM_SHARE / max(self.count, 1)
        return select(weight > 0.0, by_weight + uniform, 0.0)


class Lights(Record):
    environment: EnvironmentLight
    infinite: InfiniteKinds
    local: LocalLights
    sources: Array[Source]
    first_lit: int  # The first source that is not black.
    first_group: int  # The first source that is a group of local lights.
    source_count: int
    masks: Array[u32]  # For each object, the link groups that light it.

    @func
    def sample(
        self, shapes: Shapes, materials: Materials, context: LightSampleContext, bits: uvec4
    ) -> LightSample:
        """Choose a light and a direction towards it. The sample's pdf covers all the choices."""
        result, _ = self.sample_with_group(shapes, materials, context, bits)
        return result

    @func
    def sample_with_group(
        self, shapes: Shapes, materials: Materials, context: LightSampleContext, bits: uvec4
    ) -> tuple[LightSample, int]:
        """Also returns the light's link group."""
        u = to_unit_interval(bits)
        result = LightSample.zero()

        # Choose a source.
        reused = ReusedSample(u.z, bits.w)
        source, pmf = self._pick_source(context, reused)

        # Sample it. A group must first choose one of its lights.
        if source >= self.first_group:
            light, light_pmf = self.local.pick(source - self.first_group, context, reused, bits.w)
            pmf *= light_pmf
            if pmf > 0.0:
                result = self.local.sample(light, shapes, materials, context, u.xy)
        elif source >= FIRST_INFINITE:
            result = self.infinite.sample(source - FIRST_INFINITE, u.xy)
        elif source == ENVIRONMENT:
            result = self.environment.sample(bits)
        result.pdf *= pmf
        return result, self.sources[max(source, 0)].group

    @func
    def emitter_pdf(self, shapes: Shapes, context: LightSampleContext, surface: Surface) -> float:
        """The solid-angle pdf of `sample` giving this point of an emitter."""
        source = self.first_group + self.local.emitters[surface.light].group
        return self._probability(source, context) * self.local.pdf(shapes, context, surface)

    @func
    def has_infinite(self) -> bool:
        """Whether a ray that leaves the scene may find any light."""
        return self.first_lit < self.first_group

    @func
    def evaluate_infinite(self, source: int, context: LightSampleContext, wi: vec3) -> tuple[vec3, float]:
        """The radiance of one source at infinity, and the solid-angle pdf with which `sample` gives it."""
        radiance = vec3(0.0)
        pdf = 0.0
        if source == ENVIRONMENT:
            radiance, pdf = self.environment.evaluate(wi)
        else:
            radiance, pdf = self.infinite.evaluate(source - FIRST_INFINITE, context, wi)
        if pdf > 0.0:
            pdf *= self._probability(source, context)
        return radiance, pdf

    @func
    def _pick_source(self, context: LightSampleContext, reused: ReusedSample) -> tuple[int, float]:
        """Choose a source or `NONE`, and return it with its probability. Changes `reused`."""
        picked = NONE
        probability = 0.0
        if self._has_one_source():
            probability = self.sources[self.first_lit].probability_alone(context)
            picked = select(probability > 0.0, self.first_lit, NONE)
        else:
            # Offer each source in turn, against all that come after it.
            pmf = self._pmf(context)
            remaining = 1.0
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
        """The probability of `_pick_source` giving this source."""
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
