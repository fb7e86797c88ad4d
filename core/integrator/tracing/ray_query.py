"""All that tracing a ray needs: the acceleration structure, and the data of its any-hit filters."""

from dataclasses import replace

from core.bvh.ray import MISS, Hit, HitFilter, Ray
from core.bvh.traversal import closest_hit
from core.bvh.wide_tree import WideTree
from core.device import Array, Record, Static, func
from core.device.language import static
from core.integrator.state.path import TERMINATED
from core.integrator.state.path_state import SEEN_THROUGH_GLASS, InteriorState
from core.integrator.state.wave import RAY_DIMENSION, SHADOW_RAY_DIMENSION, Wave
from core.scene.features import SceneFeatures
from core.shading.hit_filters import AlphaFilter, ShadowFilter, SolidPanes
from core.shading.material import Materials
from core.shading.sampling.sampler import RandomStream
from core.shading.shapes import Shapes
from core.shading.world import World


class Accelerator(Record):
    """What a kernel can traverse by itself."""

    tree: WideTree
    unindexed: int  # The primitives, from the first on, that the tree lacks and that are tested one by one.


class Culling(Record):
    """Which of a bounce's rays pass hidden backs. `AlphaFilter` describes the switches."""

    interiors: Array[InteriorState]
    is_camera_ray: bool
    culls_all: bool


class RayQuery(Record):
    """The scene as the rays of one stage see it."""

    accelerator: Accelerator
    shapes: Shapes
    materials: Materials
    panes: SolidPanes
    first_bulb: int  # The objects from here on are the surfaces of lights, which cast no shadow.
    wave: Wave
    dimension: int  # Of the random numbers for alpha tests, and for tracking through media.
    is_for_shadow_rays: bool
    culling: Culling
    culls: Static[bool]  # Whether any of the rays may.

    @staticmethod
    def of(
        accelerator: Accelerator, world: World, wave: Wave, dimension: int, culling: Culling, culls: bool
    ) -> "RayQuery":
        scene = accelerator, world.shapes, world.materials, world.panes, world.first_bulb
        return RayQuery(*scene, wave, dimension, False, culling, culls)

    @property
    def features(self) -> SceneFeatures:
        return self.materials.features

    def without_culling(self) -> "RayQuery":
        return replace(self, culls=False)

    def for_shadow_rays(self) -> "RayQuery":
        """The query of the same bounce's shadow rays. It runs on the host and on the device."""
        dimension = self.dimension + (SHADOW_RAY_DIMENSION - RAY_DIMENSION)
        return replace(self, dimension=dimension, is_for_shadow_rays=True, culls=False)

    @func
    def closest(self, ray: Ray, hit_filter: HitFilter) -> Hit:
        """Trace one ray from within a stage's own kernel."""
        return self.closest_beyond(ray, 0.0, hit_filter)

    @func
    def closest_beyond(self, ray: Ray, t_min: float, hit_filter: HitFilter) -> Hit:
        """Do the same sooner, for a filter that rejects every hit before `t_min`."""
        hit = closest_hit(self.accelerator.tree, self.shapes.geometry, ray, t_min, hit_filter)
        self.shapes.geometry.intersect_all(0, self.accelerator.unindexed, ray, hit_filter, hit)
        return hit

    @func
    def alpha_filter(self, path: int) -> AlphaFilter:
        """The any-hit filter of the path with that id."""
        key = self.wave.sampler(path).key(self.dimension)
        culling = self.culling
        is_seen = culling.is_camera_ray
        if static(self.culls and self.features.tracks_interior):  # noqa: SIM102
            if not is_seen and path != TERMINATED:
                is_seen = culling.interiors[path].has(SEEN_THROUGH_GLASS)
        return AlphaFilter(
            self.shapes,
            self.materials,
            key,
            self.is_for_shadow_rays,
            culling.is_camera_ray,
            is_seen,
            culling.culls_all,
            self.culls,
        )

    @func
    def shadow_filter(self, path: int) -> ShadowFilter:
        """The any-hit filter of that path's shadow ray."""
        return ShadowFilter(self.alpha_filter(path), self.panes, self.first_bulb, False)

    @func
    def random_stream(self, path: int) -> RandomStream:
        return RandomStream(self.wave.sampler(path).bits(self.dimension))

    @func
    def is_glass(self, hit: Hit) -> bool:
        return self.materials.parameters[self.shapes.geometry.at(hit).material].transmission > 0.0

    @func
    def is_medium_boundary(self, hit: Hit) -> bool:
        """Whether the hit is on an object that has no surface, and only bounds a medium."""
        is_boundary = False
        if static(self.features.media):  # noqa: SIM102
            if hit.primitive != MISS:
                is_boundary = self.materials.parameters[self.shapes.geometry.at(hit).material].surfaceless
        return is_boundary
