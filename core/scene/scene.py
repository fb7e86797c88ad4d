"""A whole scene."""

from dataclasses import dataclass, field

import numpy as np

from core.scene.arrays import Floats
from core.scene.camera import Camera
from core.scene.environment import Environment
from core.scene.shapes import Mesh, SceneObject
from core.settings import RenderSettings


@dataclass(frozen=True, eq=False, kw_only=True)
class Scene:
    """Objects, a camera and an environment. Change one with `dataclasses.replace`."""

    objects: tuple[SceneObject, ...]
    camera: Camera
    environment: Environment = field(default_factory=Environment)
    settings: RenderSettings = field(default_factory=RenderSettings)  # What its file asks for.
    cameras: tuple[Camera, ...] = ()  # All that its file defines, to choose from.
    name: str = "scene"
    output_name: str = ""  # What saved images are called, if not `name`.

    @property
    def triangle_count(self) -> int:
        """Triangles as drawn: a shared mesh counts each time it is used."""
        return sum(len(o.shape.triangles) for o in self.objects if isinstance(o.shape, Mesh))

    def bounds(self) -> tuple[Floats, Floats]:
        """The corners of the box around all objects; a unit box if there are none."""
        if not self.objects:
            return np.full(3, -0.5), np.full(3, 0.5)
        corners = np.array([o.bounds() for o in self.objects])
        return corners[:, 0].min(axis=0), corners[:, 1].max(axis=0)
