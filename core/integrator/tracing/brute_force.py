"""The tracer of `--bvh none`, which builds nothing, and tests every ray against every primitive.

Each launch takes a limited span of primitives, since an operating system resets a GPU that stays busy.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from core.bvh.ray import MISS, Hit
from core.bvh.wide_tree import WideTree
from core.device import kernel
from core.device.backend import driver
from core.device.language import vec3
from core.device.math import HUGE
from core.errors import SceneError
from core.integrator.stages.connect import deliver_unoccluded
from core.integrator.state.path import TERMINATED, THROUGH_SURFACES
from core.integrator.state.path_state import PathState
from core.integrator.state.queues import Hits, PathQueue, ShadowQueue
from core.integrator.tracing.ray_query import Accelerator, RayQuery
from core.integrator.tracing.tracer import Tracer, TracerBytes
from core.settings import RenderSettings
from core.shading.shapes import Shapes
from core.upload.scene import UploadedScene

SPAN = 2**16  # Primitives a launch.
TESTS_PER_BOUNCE = {"cuda": 2**31, "cpu": 2**23}  # Waves shrink so that a bounce makes about this many,
MIN_WAVE = {"cuda": 2**13, "cpu": 2**9}  # but no further than this.
MAX_PRIMITIVES_WITH_SUBSURFACE = 2**13  # Each step of a random walk tests them all, within one launch.


@dataclass
class BruteForceTracer:
    name: ClassVar[str] = "brute force"
    can_overlap: ClassVar[bool] = True
    shapes: Shapes
    accelerator: Accelerator
    can_inline: bool = False  # A megakernel could not split its primitives into spans.
    build_ms: float = 0.0
    sah_cost: float = 0.0

    @classmethod
    def build(cls, scene: UploadedScene, settings: RenderSettings, previous: Tracer | None) -> Tracer:
        count = scene.shapes.storage.primitives
        if scene.features.subsurface and count > MAX_PRIMITIVES_WITH_SUBSURFACE:
            raise SceneError(
                f"{scene.name} has subsurface scattering and {count:,} primitives; "
                f"with --bvh none, the limit is {MAX_PRIMITIVES_WITH_SUBSURFACE:,}"
            )
        return cls(scene.shapes.without_instances, Accelerator(WideTree.without_items(), unindexed=count))

    def in_software(self) -> Tracer:
        return self

    @staticmethod
    def memory(leaves: int, settings: RenderSettings) -> TracerBytes:
        return TracerBytes(resident=0, building=0)

    @staticmethod
    def max_wave(primitives: int) -> float:
        arch = driver().arch
        return max(TESTS_PER_BOUNCE[arch] // max(primitives, 1), MIN_WAVE[arch])

    def closest(self, paths: PathQueue, hits: Hits, query: RayQuery) -> None:
        for start, end in self._spans():
            _closest_in_span(paths, hits, query, start, end)

    def occlusion(self, shadow_rays: ShadowQueue, state: PathState, query: RayQuery) -> None:
        for start, end in self._spans():
            _occlusion_in_span(shadow_rays, query, start, end)
        _deliver(shadow_rays, state, query)

    def _spans(self) -> Iterator[tuple[int, int]]:
        """There is always one, even if it is empty, since the first sets every hit."""
        count = self.accelerator.unindexed
        return ((start, min(start + SPAN, count)) for start in range(0, max(count, 1), SPAN))


@kernel
def _closest_in_span(paths: PathQueue, hits: Hits, query: RayQuery, start: int, end: int) -> None:
    for slot in range(paths.count()):
        path = paths.load(slot)
        hit = Hit.none(HUGE)
        if start > 0:
            hit = hits.load(slot)
        if path.id != TERMINATED:
            query.shapes.geometry.intersect_all(start, end, path.ray(), query.alpha_filter(path.id), hit)
        hits.store(slot, hit)


@kernel
def _occlusion_in_span(shadow_rays: ShadowQueue, query: RayQuery, start: int, end: int) -> None:
    """The ray itself carries the result to the next span: an occluded one has no radiance left."""
    for slot in range(shadow_rays.count()):
        shadow_ray = shadow_rays.load(slot)
        hit = Hit.none(shadow_ray.t_max)
        hit_filter = query.shadow_filter(shadow_ray.path)
        query.shapes.geometry.intersect_all(start, end, shadow_ray.ray(), hit_filter, hit)
        if hit.primitive != MISS:
            shadow_ray.radiance = vec3(0.0)
        if hit_filter.passed_surface:
            shadow_ray.mark(THROUGH_SURFACES)
        shadow_rays.store(slot, shadow_ray)


@kernel
def _deliver(shadow_rays: ShadowQueue, state: PathState, query: RayQuery) -> None:
    for slot in range(shadow_rays.count()):
        passed_surface = shadow_rays.load(slot).status() == THROUGH_SURFACES
        deliver_unoccluded(shadow_rays, slot, passed_surface, state, query.features)
