"""The tracer that hands its queues to OptiX."""

from dataclasses import dataclass
from typing import ClassVar

from core.bvh.wide_tree import WideTree
from core.device.backend import driver
from core.device.compile_time import work_clock
from core.device.optix.abi import context
from core.device.optix.pipeline import Pipeline
from core.integrator.state.path_state import PathState
from core.integrator.state.queues import Hits, PathQueue, ShadowQueue
from core.integrator.tracing.optix.programs import PROGRAMS, PathLaunch, ShadowLaunch
from core.integrator.tracing.optix.trees import OptixTrees
from core.integrator.tracing.ray_query import Accelerator, RayQuery
from core.integrator.tracing.software import PathRays, ShadowRays
from core.integrator.tracing.tracer import Tracer, TracerBytes
from core.integrator.tracing.tracers import tracer_class
from core.settings import RenderSettings
from core.shading.shapes import Shapes
from core.upload.scene import UploadedScene

# Upper bounds on its memory, from an H200. Most of the first is a stack for each thread of the card.
RUNTIME_BYTES = 700 * 2**20
LEAF_BYTES = TracerBytes(resident=160, building=224)

_pipeline = Pipeline(PROGRAMS)


@dataclass
class OptixTracer:
    name: ClassVar[str] = "optix"
    can_overlap: ClassVar[bool] = False  # With two streams, launches have hung in the driver on a busy card.
    shapes: Shapes
    accelerator: Accelerator
    build_ms: float
    sah_cost: float
    trees: OptixTrees
    software: Tracer | None  # Only if something needs it.
    can_inline: bool = False

    @classmethod
    def build(
        cls,
        scene: UploadedScene,
        settings: RenderSettings,
        previous: Tracer | None,
        with_software: bool = False,
    ) -> Tracer:
        """`with_software` asks for a software tree in any case."""
        context()
        earlier = previous if isinstance(previous, OptixTracer) else None
        keeps_trees = earlier is not None and scene.keeps_placements

        # Build the software tree, if it is needed.
        software = None
        accelerator = Accelerator(WideTree.without_items(), unindexed=0)
        if with_software or _needs_software_tree(scene, settings):
            software = tracer_class(settings).build(scene, settings, previous and previous.in_software())
            accelerator = software.accelerator
            shapes = software.shapes
        elif earlier and keeps_trees and not (earlier.software or len(scene.rewritten)):
            shapes = earlier.shapes
        else:
            shapes = scene.shapes.with_instances()
        sah_cost = software.sah_cost if software else 0.0
        if earlier and keeps_trees:
            return cls(shapes, accelerator, earlier.build_ms, sah_cost, earlier.trees, software)

        # Build OptiX's.
        start = work_clock()
        trees = OptixTrees.build(scene, scene.world(shapes), earlier.trees if earlier else None)
        driver().synchronize()
        build_ms = 1e3 * (work_clock() - start)
        return cls(shapes, accelerator, build_ms, sah_cost, trees, software)

    def in_software(self) -> Tracer:
        return self.software or self

    @staticmethod
    def memory(leaves: int, settings: RenderSettings) -> TracerBytes:
        """Give what OptiX takes beside the software tree."""
        return TracerBytes(RUNTIME_BYTES + leaves * LEAF_BYTES.resident, leaves * LEAF_BYTES.building)

    @staticmethod
    def max_wave(primitives: int) -> float:
        return float("inf")

    # Only the device knows a queue's length, so each launch has a thread for every path of the wave.

    def closest(self, paths: PathQueue, hits: Hits, query: RayQuery) -> None:
        launch = PathLaunch(self.trees.top.handle, self.trees.twins, PathRays(paths, hits, query))
        _pipeline.launch(launch, query.wave.paths)

    def occlusion(self, shadow_rays: ShadowQueue, state: PathState, query: RayQuery) -> None:
        launch = ShadowLaunch(self.trees.top.handle, self.trees.twins, ShadowRays(shadow_rays, state, query))
        _pipeline.launch(launch, query.wave.paths)


def _needs_software_tree(scene: UploadedScene, settings: RenderSettings) -> bool:
    """Some stages call `RayQuery.closest`, sorting takes its bounds, and photons and training use it."""
    traces_in_kernels = scene.features.tracks_interior or scene.features.attenuates_shadow_rays
    sorts_rays = settings.sort and settings.sort_key == "ray"
    return traces_in_kernels or sorts_rays or settings.guiding or (settings.caustics and scene.has_caustics)
