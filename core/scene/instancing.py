"""Which meshes are stored once and drawn by instances, and which are baked into the world for every use.

A ray crosses one tree faster than two, so a scene gets instances only when they save real memory.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from core.scene.shapes import Mesh, SceneObject
from core.settings import RenderSettings

LEAST_SAVING = 2**21  # Triangles in a whole scene. They would take 400 MB.
LEAST_MESH_SAVING = 2**14  # A mesh's own tree takes a millisecond or two, however small it is.
# Intersecting multiplies three lengths, and the product must fit in a float32.
SMALLEST_SPACE, FARTHEST_POINT = 1e-9, 1e10


def shared_meshes(objects: Sequence[SceneObject], settings: RenderSettings) -> list[Mesh]:
    """In order of their first use. Brute force has no trees, and so no instances."""
    if settings.instancing == "never" or settings.bvh == "none":
        return []
    uses = Counter(placed.shape for placed in objects)
    least = LEAST_MESH_SAVING if settings.instancing == "auto" else 1
    savings = {m: (count - 1) * len(m.triangles) for m, count in uses.items() if isinstance(m, Mesh)}
    shared = [mesh for mesh, saving in savings.items() if saving >= least and _can_be_traced(mesh)]
    is_worthwhile = settings.instancing == "always" or sum(map(savings.__getitem__, shared)) >= LEAST_SAVING
    return shared if is_worthwhile else []


def _can_be_traced(mesh: Mesh) -> bool:
    """In its own space."""
    return bool(np.ptp(mesh.box, axis=0).max() >= SMALLEST_SPACE and np.abs(mesh.box).max() <= FARTHEST_POINT)
