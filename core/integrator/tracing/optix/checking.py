"""Checking OptiX against the software tree, on the very same rays.

Two renders would not do: once rounding has parted two paths, all their later hits differ.
"""

from dataclasses import dataclass

import numpy as np

from core.bvh.triangle import RELATIVE_ERROR
from core.integrator.state.queues import Hits, PathQueue
from core.integrator.tracing.optix.tracer import OptixTracer
from core.integrator.tracing.ray_query import RayQuery

BARYCENTRIC_TOLERANCE = 0.1  # Rounding moves a hit far across a triangle that is tiny and distant.


@dataclass
class CheckingTracer(OptixTracer):
    """Paths go on from the software tree's hits. So OptiX's shadow rays alone can change their radiance."""

    rays: int = 0
    differing: int = 0

    def closest(self, paths: PathQueue, hits: Hits, query: RayQuery) -> None:
        assert self.software
        count = int(paths.length.to_numpy()[0])
        super().closest(paths, hits, query)
        ours = hits.hits.part(0, count).to_numpy()
        self.software.closest(paths, hits, query)
        expected = hits.hits.part(0, count).to_numpy()

        # Of two surfaces that touch, either is right.
        agrees = np.isclose(ours["t"], expected["t"], rtol=2 * RELATIVE_ERROR, atol=0)
        shift = np.hypot(ours["u"] - expected["u"], ours["v"] - expected["v"])
        agrees &= (ours["primitive"] != expected["primitive"]) | (shift < BARYCENTRIC_TOLERANCE)
        self.rays += count
        self.differing += count - int(agrees.sum())
