"""A scene as a reader leaves it: in the file's own space, and with no image read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from core.formats import limits
from core.formats.description import surfaces
from core.formats.description.lighting import EnvironmentLight
from core.formats.description.shaders import SurfaceShader
from core.formats.description.sources import Sources
from core.formats.description.views import View
from core.formats.description.volumes import Volume, filled
from core.formats.notes import Notes
from core.scene import Light, Medium, Mesh
from core.scene.arrays import Floats
from core.scene.shapes import Shape
from core.scene.transforms import is_invertible, transform_points
from core.settings import RenderSettings


@dataclass(frozen=True, eq=False)
class Part:
    shape: Shape
    transform: Floats
    shader: SurfaceShader
    name: str
    volume: Volume | None = None  # Behind its front.
    is_reversed: bool = False  # Whether its front is the shape's back.


class Description:
    def __init__(self, path: Path) -> None:
        self.sources = Sources(path)
        self.notes = Notes(path, gathers=True)
        self.parts: list[Part] = []  # Those that are no instance's.
        self.instances: list[tuple[Sequence[Part], Floats]] = []
        self.lights: list[Light] = []
        self.environments: list[EnvironmentLight] = []
        self.views: list[View] = []
        self.medium: Medium | None = None
        self.settings = RenderSettings()
        self._meshes: set[Mesh] = set()
        self._turned_over: dict[Shape, Mesh] = {}
        self._held: set[Volume] = set()
        self._triangle_count = 0

    @property
    def size(self) -> limits.Size:
        objects = len(self.parts) + sum(len(parts) for parts, _ in self.instances)
        infinite = sum(light.is_infinite for light in self.lights)
        return limits.Size(objects, self._triangle_count, len(self.lights), infinite)

    def add(self, part: Part, group: list[Part]) -> None:
        """Add a part to `parts`, or to a group that instances place, unless nothing of it can be seen."""
        if not is_invertible(part.transform):
            if np.linalg.matrix_rank(np.nan_to_num(part.transform[:3, :3])) < 2:
                self.notes.ignore("shapes with a scale of zero")
                return
            mesh = surfaces.as_mesh(part.shape)
            flat = replace(mesh, positions=transform_points(mesh.positions, part.transform), normals=None)
            part = replace(part, shape=flat, transform=np.eye(4))
        if (volume := part.volume) and (part.shader.is_surfaceless or part.shader.is_solid_glass):
            shader = filled(part.shader, volume, part.shape.box, part.transform, self.notes)
            part = replace(part, shader=shader)
            self._held.add(volume)
        elif part.shader.is_surfaceless:
            return
        elif (
            part.volume and {"transmission", "diffuse_transmission", "opacity"} & part.shader.patterns.keys()
        ):
            self.notes.ignore("media behind thin walls")
        if part.is_reversed and part.shader.has_a_front:
            if part.shape not in self._turned_over:
                self._turned_over[part.shape] = surfaces.turned_over(part.shape)
            part = replace(part, shape=self._turned_over[part.shape])
        if isinstance(part.shape, Mesh) and part.shape not in self._meshes:
            self._meshes.add(part.shape)
            self._triangle_count += len(part.shape.triangles)
            limits.TRIANGLES.check(self._triangle_count)
        group.append(part)

    def surround_with(self, volume: Volume | None) -> None:
        """Fill the scene with the camera's medium, unless one of the parts holds that."""
        if volume is None or volume in self._held:
            return
        if volume.medium.grid:
            self.notes.ignore("a density grid that no shape holds")
        else:
            self.medium = volume.medium
            self._held.add(volume)

    def has(self, volume: Volume | None) -> bool:
        """Whether a medium fills the scene or any part. One that is not supported counts."""
        return volume is None or volume in self._held
