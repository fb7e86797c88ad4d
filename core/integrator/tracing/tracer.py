"""What the integrator, the memory budget and the renderer need of whatever finds hits."""

from dataclasses import dataclass
from typing import ClassVar, Protocol

from core.integrator.state.path_state import PathState
from core.integrator.state.queues import Hits, PathQueue, ShadowQueue
from core.integrator.tracing.ray_query import Accelerator, RayQuery
from core.settings import RenderSettings
from core.shading.shapes import Shapes
from core.upload.scene import UploadedScene


@dataclass(frozen=True)
class TracerBytes:
    """The device memory of an acceleration structure."""

    resident: int
    building: int  # What a build holds beside that, at its peak.


class QueueTracer(Protocol):
    """The part of a tracer that the loop calls. Both methods must apply the query's any-hit filters."""

    def closest(self, paths: PathQueue, hits: Hits, query: RayQuery) -> None:
        """Store the closest hit of each live path's ray that `query.alpha_filter` accepts."""

    def occlusion(self, shadow_rays: ShadowQueue, state: PathState, query: RayQuery) -> None:
        """Call `deliver_unoccluded` for each ray on which `query.shadow_filter` accepts no hit."""


class Tracer(QueueTracer, Protocol):
    """A tracer that is built for one state of a scene's geometry. `core/render/tracers` chooses it."""

    name: ClassVar[str]  # In the statistics.
    shapes: Shapes  # As every stage must see them, since an instance points to its mesh's structure.
    accelerator: Accelerator  # For stages that trace from within their own kernels.
    can_inline: bool  # Whether a megakernel may trace all its rays through `accelerator`.
    can_overlap: ClassVar[bool]  # Whether it may trace on two streams at once.
    build_ms: float
    sah_cost: float

    @classmethod
    def build(cls, scene: UploadedScene, settings: RenderSettings, previous: "Tracer | None") -> "Tracer":
        """Build what `previous` does not hold already, and leave that whole. Raises `SceneError`."""

    def in_software(self) -> "Tracer":
        """Give the tracer that OptiX has beside it, if any, and else this one."""

    @staticmethod
    def memory(leaves: int, settings: RenderSettings) -> TracerBytes:
        """What a structure over that many primitives and instances will take."""

    @staticmethod
    def max_wave(primitives: int) -> float:
        """The most paths for which a launch stays short."""
