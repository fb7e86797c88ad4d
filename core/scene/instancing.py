"""Which meshes are stored once and drawn by instances, and which are baked into the world for every use.

A two-level BVH is slower to traverse, so a scene gets instances only when they save real memory.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from core.scene.arrays import Floats
from core.scene.shapes import Mesh, SceneObject
from core.settings import RenderSettings

MIN_SAVING = 2**21  # Triangles in a whole scene. They would take 400 MB.
MIN_MESH_SAVING = 2**14  # A mesh's own tree takes a millisecond or two, however small it is.
# Intersecting multiplies three lengths, and the product must fit in a float32.
SMALLEST_SPACE, FARTHEST_POINT = 1e-9, 1e10
MAX_ERROR_GROWTH = 1e3  # Beyond this, rays would have to start visibly far from an instance's surface.


def shared_meshes(objects: Sequence[SceneObject], settings: RenderSettings) -> list[Mesh]:
    """List the meshes to instance, in order of their first use. Brute force has no BVH, and so none."""
    if settings.instancing == "never" or not settings.has_bvh:
        return []
    uses = Counter(placed.shape for placed in objects if not placed.pose)
    least = MIN_MESH_SAVING if settings.instancing == "auto" else 1
    savings = {m: (count - 1) * len(m.triangles) for m, count in uses.items() if isinstance(m, Mesh)}
    shared = [mesh for mesh, saving in savings.items() if saving >= least and _can_be_traced(mesh)]
    is_worthwhile = settings.instancing == "always" or sum(map(savings.__getitem__, shared)) >= MIN_SAVING
    return shared if is_worthwhile else []


def _can_be_traced(mesh: Mesh) -> bool:
    """Whether a mesh can be intersected in its object space, in float32."""
    size = np.ptp(mesh.box, axis=0).max()
    reach = np.abs(mesh.box).max()
    return bool(size >= SMALLEST_SPACE and reach <= min(FARTHEST_POINT, MAX_ERROR_GROWTH * size))


def keeps_precision(transforms: Floats) -> NDArray[np.bool_]:
    """Tell for each transform whether a ray can go into object space and back.

    A non-uniform scale at a slant magnifies rounding.
    """
    linear = transforms[:, :3, :3]
    return np.asarray((abs(linear) @ abs(np.linalg.inv(linear))).max(axis=(1, 2)) <= MAX_ERROR_GROWTH)
