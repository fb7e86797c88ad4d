"""What the rays of one stage can run into."""

from dataclasses import replace

from core.bvh.ray import MISS, Hit, HitFilter, Ray
from core.bvh.traversal import closest_hit
from core.bvh.wide_tree import WideTree
from core.device import Record, Static, func
from core.device.language import static
from core.integrator.state.wave import Wave
from core.shading.hit_filters import Opacity, Visibility
from core.shading.material import Materials
from core.shading.sampling.sampler import Stream
from core.shading.shapes import Shapes
from core.shading.world import World


class Obstacles(Record):
    tree: WideTree
    shapes: Shapes
    materials: Materials
    first_bulb: int
    without_tree: int  # The primitives to test by brute force: all of them with `--bvh none`, or else 0.
    wave: Wave
    dimension: int  # Of the random numbers that decide about partly covered surfaces, and media.
    culls: Static[bool]

    @staticmethod
    def of(world: World, without_tree: int, wave: Wave, dimension: int, culls: bool) -> "Obstacles":
        scene = world.tree, world.shapes, world.materials, world.first_bulb
        return Obstacles(*scene, without_tree, wave, dimension, culls)

    @func
    def for_shadows(self, dimension: int) -> "Obstacles":
        return replace(self, dimension=dimension, culls=False)

    @func
    def nearest(self, ray: Ray, sieve: HitFilter) -> Hit:
        """For a stage that traces rays of its own."""
        hit = closest_hit(self.tree, self.shapes.geometry, ray, sieve)
        self.shapes.geometry.intersect_all(0, self.without_tree, ray, sieve, hit)
        return hit

    @func
    def is_glass(self, hit: Hit) -> bool:
        return self.materials.parameters[self.shapes.geometry.at(hit).material].transmission > 0.0

    @func
    def is_boundary(self, hit: Hit) -> bool:
        """Whether it is on an object that only bounds a medium."""
        is_boundary = False
        if static(self.materials.features.media):  # noqa: SIM102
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
