"""The tracer that walks our own BVH, in two levels: a tree for each shared mesh, and one over the world."""

import math
from dataclasses import dataclass, replace
from typing import ClassVar

from core.bvh.build.builders import build_bytes, tree_bytes
from core.bvh.ray import MISS, Hit, Ray
from core.device import Record, Static, func, kernel_within, simd
from core.device.language import select, static
from core.device.math import HUGE
from core.integrator.stages.connect import deliver_unoccluded
from core.integrator.state.path import TERMINATED
from core.integrator.state.path_state import PathState
from core.integrator.state.queues import Hits, PathQueue, ShadowQueue
from core.integrator.tracing.interleaved import trace_interleaved
from core.integrator.tracing.persistent import (
    PersistentThreads,
    RayBatch,
    persistent_thread_count,
    trace_one,
    trace_persistently,
)
from core.integrator.tracing.ray_query import Accelerator, RayQuery
from core.integrator.tracing.software_trees import Halves, MeshTrees, build_mesh_trees, build_world_tree
from core.integrator.tracing.tracer import Tracer, TracerBytes
from core.settings import RenderSettings
from core.shading.hit_filters import AlphaFilter, ShadowFilter
from core.shading.shapes import Shapes
from core.upload.scene import UploadedScene


@dataclass
class SoftwareTracer:
    name: ClassVar[str] = "software"
    can_overlap: ClassVar[bool] = True
    shapes: Shapes
    accelerator: Accelerator
    build_ms: float
    sah_cost: float
    builder: str
    mesh_trees: MeshTrees
    is_persistent: bool
    halves: Halves | None
    can_inline: bool = True

    @classmethod
    def build(cls, scene: UploadedScene, settings: RenderSettings, previous: Tracer | None) -> Tracer:
        """An edit keeps the meshes' trees. A move builds the world's anew, or just its animated half."""
        is_persistent = settings.scheduler != "wavefront"
        known: MeshTrees = {}
        halves = None
        if isinstance(previous, SoftwareTracer) and previous.builder == settings.bvh:
            known = previous.mesh_trees
            halves = previous.halves if scene.keeps_meshes else None
            if scene.keeps_placements:
                shapes = previous.shapes
                if len(scene.rewritten):  # No tree holds a material or a light, but the instances do.
                    shapes = scene.shapes.with_instances([bvh.tree for bvh in known.values()])
                return replace(previous, shapes=shapes, is_persistent=is_persistent)
        mesh_trees = build_mesh_trees(scene.shapes, settings.bvh, known)
        mesh_ms = sum(bvh.build_ms for key, bvh in mesh_trees.items() if key not in known)
        shapes = scene.shapes.with_instances([bvh.tree for bvh in mesh_trees.values()])
        world, halves = build_world_tree(
            scene, shapes.geometry, list(mesh_trees.values()), settings.bvh, halves
        )
        accelerator = Accelerator(world.tree, unindexed=0)
        build_ms = mesh_ms + world.build_ms
        return cls(
            shapes, accelerator, build_ms, world.sah_cost, settings.bvh, mesh_trees, is_persistent, halves
        )

    def in_software(self) -> Tracer:
        return self

    @staticmethod
    def memory(leaves: int, settings: RenderSettings) -> TracerBytes:
        return TracerBytes(tree_bytes(leaves, settings.bvh), build_bytes(leaves, settings.bvh))

    @staticmethod
    def max_wave(primitives: int) -> float:
        return math.inf

    def closest(self, paths: PathQueue, hits: Hits, query: RayQuery) -> None:
        threads = PersistentThreads(paths.fetched, paths.from_camera, self.is_persistent)
        _trace_closest(PathRays(paths, hits, query), threads)

    def occlusion(self, shadow_rays: ShadowQueue, state: PathState, query: RayQuery) -> None:
        threads = PersistentThreads(shadow_rays.fetched, False, self.is_persistent)
        _trace_any(ShadowRays(shadow_rays, state, query), threads)


class PathRays(Record):
    """The `RayBatch` of a path queue, in its sorted order."""

    paths: PathQueue
    hits: Hits
    query: RayQuery

    @func
    def count(self) -> int:
        return self.paths.count()

    @func
    def ray(self, index: int) -> Ray:
        """A terminated path's ray has no length."""
        path = self.paths.load(self.paths.slot_at(index))
        return Ray(path.origin, path.direction, select(path.id == TERMINATED, -1.0, HUGE))

    @func
    def hit_filter(self, index: int) -> AlphaFilter:
        return self.query.alpha_filter(self.paths.load(self.paths.slot_at(index)).id)

    @func
    def finish(self, index: int, hit: Hit, hit_filter: AlphaFilter) -> None:
        self.hits.store(self.paths.slot_at(index), hit)


class ShadowRays(Record):
    """The `RayBatch` of a shadow queue."""

    shadow_rays: ShadowQueue
    state: PathState
    query: RayQuery

    @func
    def count(self) -> int:
        return self.shadow_rays.count()

    @func
    def ray(self, index: int) -> Ray:
        return self.shadow_rays.load(index).ray()

    @func
    def hit_filter(self, index: int) -> ShadowFilter:
        return self.query.shadow_filter(self.shadow_rays.load(index).path)

    @func
    def finish(self, index: int, hit: Hit, hit_filter: ShadowFilter) -> None:
        if hit.primitive == MISS:
            deliver_unoccluded(
                self.shadow_rays, index, hit_filter.passed_surface, self.state, self.query.features
            )


@func
def _trace_all(rays: RayBatch, threads: PersistentThreads, any_hit: Static[bool]) -> None:
    """Run one persistent thread. It has one ray under way on a card, and many on a CPU."""
    if static(simd.is_used()):
        trace_interleaved(rays, threads, any_hit)
    else:
        trace_persistently(rays, threads, any_hit)


def _registers(rays: RayBatch, _: PersistentThreads) -> int:
    """The fewest that keep traversal's loop from spilling. Instances and any-hit tests add to its state."""
    query = rays.query
    tests_hits = query.features.alpha_tested or (query.culls and query.features.tracks_interior)
    return 64 if query.shapes.geometry.instanced or tests_hits else 48


@kernel_within(registers=_registers)
def _trace_closest(rays: PathRays, threads: PersistentThreads) -> None:
    if static(threads.enabled):
        for _ in range(persistent_thread_count()):
            if rays.count() > 0:
                _trace_all(rays, threads, any_hit=False)
    else:
        for index in range(rays.count()):
            trace_one(rays, index, any_hit=False)


@kernel_within(registers=_registers)
def _trace_any(rays: ShadowRays, threads: PersistentThreads) -> None:
    if static(threads.enabled):
        for _ in range(persistent_thread_count()):
            if rays.count() > 0:
                _trace_all(rays, threads, any_hit=True)
    else:
        for index in range(rays.count()):
            trace_one(rays, index, any_hit=True)
