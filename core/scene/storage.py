"""Where each object's primitives are stored, in the numbering that `Geometry` describes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from core.errors import SceneError
from core.scene.bulbs import bulb_shape
from core.scene.instancing import keeps_precision, shared_meshes
from core.scene.scene import Scene
from core.scene.shapes import Mesh, SceneObject, Shape
from core.settings import RenderSettings

MAX_TRIANGLES = 200_000_000
BAKED, SPHERE = -1, -2  # In place of the number of a shared mesh.


class Storage:
    """The layout of a scene's primitives. Making one raises `SceneError` if there is too much to store.

    `mesh`, `count`, `first` and `emitters` have an element for each object, and then for each light that has
    a shape for rays to hit.
    """

    def __init__(
        self, objects: Sequence[SceneObject], shared: Sequence[Mesh], light_shapes: Sequence[Shape] = ()
    ) -> None:
        # Decide for each object whether it is an instance, baked, or a sphere.
        numbers = {mesh: number for number, mesh in enumerate(shared)}
        shapes = [*(placed.shape for placed in objects), *light_shapes]
        self.shared = shared
        self.mesh = np.array([numbers.get(s, BAKED) if isinstance(s, Mesh) else SPHERE for s in shapes], int)
        self.count = np.array([len(s.triangles) if isinstance(s, Mesh) else 1 for s in shapes], int)
        uses = np.flatnonzero(self.mesh >= 0)
        self.mesh[uses[~_can_be_instances(objects, uses.tolist())]] = BAKED
        # These hold the indices of the objects of each kind, in order.
        self.instances = np.flatnonzero(self.mesh >= 0)
        self.baked = np.flatnonzero(self.mesh == BAKED)
        self.spheres = np.flatnonzero(self.mesh == SPHERE)

        # Number the primitives: those of shared meshes, then the baked triangles, and then the spheres.
        runs = [[len(mesh.triangles) for mesh in shared], self.count[self.baked], self.count[self.spheres]]
        starts = np.cumsum(np.concatenate([[0], *runs]), dtype=int)
        self.mesh_starts = starts[: len(shared)]
        self.shared_triangles = int(starts[len(shared)])
        self.primitives = int(starts[-1])
        self.triangles = self.primitives - len(self.spheres)
        self.drawn_triangles = int(self.count[: len(objects)][self.mesh[: len(objects)] != SPHERE].sum())
        self.first = np.empty(len(shapes), int)
        self.first[self.instances] = self.mesh_starts[self.mesh[self.instances]]
        self.first[np.r_[self.baked, self.spheres]] = starts[len(shared) : -1]

        # Count the emitters. Each needs its own place in a light BVH, instanced or not, and a dark light may
        # be turned up later.
        emits = [any(placed.material.emission) and not placed.material.surfaceless for placed in objects]
        self.emitters = self.count * np.array(emits + [True] * len(light_shapes), bool)
        _check(self.triangles, "triangles to store, with every use of a mesh counted unless it is instanced")
        _check(self.emitters.sum(), "triangles that emit light, with every instance counted")

    @property
    def starts_by_mesh(self) -> dict[Mesh, int]:
        """The first primitive of each shared mesh."""
        return dict(zip(self.shared, self.mesh_starts.tolist(), strict=True))

    def is_same_layout(self, other: "Storage") -> bool:
        return self.shared == other.shared and np.array_equal(self.mesh, other.mesh)

    def serves(self, objects: Sequence[SceneObject], moved: Sequence[int]) -> bool:
        """Whether just the same objects would be instances, now that some have other transforms."""
        shared = set(self.shared)
        uses = [index for index in moved if objects[index].shape in shared]
        return np.array_equal(_can_be_instances(objects, uses), self.mesh[uses] >= 0)

    @staticmethod
    def of(scene: Scene, settings: RenderSettings) -> "Storage":
        bulbs = list(filter(None, map(bulb_shape, scene.lights)))
        return Storage(scene.objects, shared_meshes(scene.objects, settings), bulbs)


def _can_be_instances(objects: Sequence[SceneObject], which: Sequence[int]) -> NDArray[np.bool_]:
    is_rigid = np.array([objects[index].pose is None for index in which], bool)
    transforms = np.array([objects[index].transform for index in which]).reshape(-1, 4, 4)
    return np.asarray(is_rigid & keeps_precision(transforms))


def _check(count: int, what: str) -> None:
    if count > MAX_TRIANGLES:
        raise SceneError(f"the scene has {count:,} {what}; the limit is {MAX_TRIANGLES:,}")
