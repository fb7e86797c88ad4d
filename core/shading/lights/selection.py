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
from core.shading.lights.sample import LightSample, Receiver
from core.shading.lights.sun import Sun
from core.shading.material import Materials
from core.shading.sampler import Dice, to_unit_interval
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
    def weight(self, receiver: Receiver) -> float:
        """A rough irradiance. Zero if it cannot light the receiver."""
        offset = self.place - select(self.is_local, receiver.position, 0.0)
        distance = select(self.is_local, max(length(offset), NEAREST), 1.0)
        cosine = receiver.cosine(offset / distance, self.radius / distance)
        weight = self.strength * cosine / max(distance, self.radius) ** 2
        return select(receiver.is_linked_to(self.group), weight, 0.0)

    @func
    def chance_alone(self, receiver: Receiver) -> float:
        """In a scene without another, there is nothing to weigh."""
        return select(self.strength > 0.0 and receiver.is_linked_to(self.group), 1.0, 0.0)


class Odds(Record):
    """Of all the sources that can light one receiver."""

    total: float
    count: int

    @func
    def chance(self, weight: float) -> float:
        chance = (1.0 - EVEN_SHARE) * weight / max(self.total, TINY) + EVEN_SHARE / max(self.count, 1)
        return select(weight > 0.0, chance, 0.0)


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
    def sample(self, shapes: Shapes, materials: Materials, receiver: Receiver, bits: uvec4) -> LightSample:
        u, result = to_unit_interval(bits), LightSample.zero()
        dice = Dice(u.z, bits.w)
        source, chance = self._pick_source(receiver, dice)
        if source >= self.first_group:
            light, light_chance = self.local.pick(source - self.first_group, receiver, dice, bits.w)
            chance *= light_chance
            if chance > 0.0:
                result = self.local.sample(light, shapes, materials, receiver, u.xy)
        elif source >= FIRST_SUN:
            result = self.suns[source - FIRST_SUN].sample(u.xy)
        elif source == ENVIRONMENT:
            result = self.environment.sample(bits)
        result.pdf *= chance
        return result

    @func
    def emitter_pdf(self, shapes: Shapes, receiver: Receiver, surface: Surface) -> float:
        """Of `sample` giving this point of an emitter."""
        source = self.first_group + self.local.emitters[surface.light].group
        return self._chance(source, receiver) * self.local.pdf(shapes, receiver, surface)

    @func
    def shine_from_afar(self) -> bool:
        return self.first_lit < self.first_group

    @func
    def from_afar(self, source: int, receiver: Receiver, wi: vec3) -> tuple[vec3, float]:
        """The radiance of the environment or a sun, and the pdf with which `sample` gives it."""
        radiance, pdf = vec3(0.0), 0.0
        if source == ENVIRONMENT:
            radiance, pdf = self.environment.towards(wi)
        elif receiver.is_linked_to(self.suns[source - FIRST_SUN].group):
            radiance, pdf = self.suns[source - FIRST_SUN].towards(wi)
        if pdf > 0.0:
            pdf *= self._chance(source, receiver)
        return radiance, pdf

    @func
    def _pick_source(self, receiver: Receiver, dice: Dice) -> tuple[int, float]:
        """A source or `NONE`, and the chance that it had."""
        picked, chance = NONE, 0.0
        if self._has_one_source():
            chance = self.sources[self.first_lit].chance_alone(receiver)
            picked = select(chance > 0.0, self.first_lit, NONE)
        else:
            odds, remaining = self._odds(receiver), 1.0
            for source in range(self.first_lit, self.source_count):
                chance = odds.chance(self.sources[source].weight(receiver))
                if chance > 0.0:  # noqa: SIM102
                    if dice.chooses(chance, remaining - chance):
                        picked = source
                        break
                remaining -= chance
        return picked, chance

    @func
    def _chance(self, source: int, receiver: Receiver) -> float:
        chance = self.sources[source].chance_alone(receiver)
        if not self._has_one_source():
            chance = self._odds(receiver).chance(self.sources[source].weight(receiver))
        return chance

    @func
    def _has_one_source(self) -> bool:
        return self.source_count == self.first_lit + 1

    @func
    def _odds(self, receiver: Receiver) -> Odds:
        odds = Odds.zero()
        for source in range(self.first_lit, self.source_count):
            weight = self.sources[source].weight(receiver)
            odds.total += weight
            odds.count += int(weight > 0.0)
        return odds
