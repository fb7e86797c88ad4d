"""A whole scene."""

from dataclasses import dataclass, field

from core.scene.arrays import Floats
from core.scene.camera import Camera
from core.scene.environment import Environment
from core.scene.lights import Light
from core.scene.shapes import Mesh, SceneObject, bounds_of
from core.settings import RenderSettings


@dataclass(frozen=True, eq=False, kw_only=True)
class Scene:
    """Objects, lights, a camera and an environment. Change one with `dataclasses.replace`."""

    objects: tuple[SceneObject, ...]
    camera: Camera
    lights: tuple[Light, ...] = ()  # Beside the objects that emit.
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
        return bounds_of(self.objects)
