"""What the rays of one stage can run into."""

from core.bvh.ray import MISS, Hit
from core.bvh.wide_tree import WideTree
from core.device import Record, Static, func
from core.device.language import static
from core.integrator.wave import Wave
from core.shading.material import Materials
from core.shading.sampler import Stream
from core.shading.shapes import Shapes
from core.shading.visibility import Opacity, Visibility
from core.shading.world import World


class Obstacles(Record):
    tree: WideTree
    shapes: Shapes
    materials: Materials
    first_bulb: int
    wave: Wave
    dimension: int  # Of the random numbers that decide about partly covered surfaces, and media.
    culls: Static[bool]

    @staticmethod
    def of(world: World, wave: Wave, dimension: int, culls: bool = False) -> "Obstacles":
        return Obstacles(world.tree, world.shapes, world.materials, world.first_bulb, wave, dimension, culls)

    @func
    def for_shadows(self, dimension: int) -> "Obstacles":
        return Obstacles(self.tree, self.shapes, self.materials, self.first_bulb, self.wave, dimension, False)

    @func
    def is_glass(self, hit: Hit) -> bool:
        return self.materials.parameters[self.shapes.geometry.at(hit).material].transmission > 0.0

    @func
    def is_boundary(self, hit: Hit) -> bool:
        """Whether it is on an object that only bounds a medium."""
        is_boundary = False
        if static(self.materials.traits.misty):  # noqa: SIM102
            if hit.primitive != MISS:
                is_boundary = self.materials.parameters[self.shapes.geometry.at(hit).material].surfaceless
        return is_boundary

    @func
    def stream(self, path: int) -> Stream:
        return Stream(self.wave.sampler(path).bits(self.dimension))

    @func
    def sieve(self, path: int) -> Visibility:
        return Visibility(
            self.shapes, self.materials, self.wave.sampler(path).key(self.dimension), self.culls
        )

    @func
    def shadow_sieve(self, path: int) -> Opacity:
        return Opacity(self.sieve(path), self.first_bulb, False)
