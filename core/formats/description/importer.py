"""A description as objects, lights and cameras to place in a scene."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from core.errors import located
from core.formats.colors import scaled
from core.formats.description import surfaces
from core.formats.description.baking import Baker, Chart
from core.formats.description.description import Description, Part
from core.formats.description.lighting import environment_of
from core.formats.description.nesting import with_absolute_indices
from core.formats.description.patterns import images_in, varies
from core.formats.description.placing import mirrors
from core.formats.description.shaders import SurfaceShader
from core.formats.import_options import Glass, ImportOptions
from core.formats.importers import Importer, to_scene_space
from core.formats.validation import excerpt
from core.scene import Camera, Environment, Light, Material, Medium, Mesh, SceneObject
from core.scene.arrays import Floats
from core.scene.shapes import Shape
from core.scene.transforms import is_invertible
from core.settings import RenderSettings


class DescriptionImporter(Importer):
    """An open pbrt or Mitsuba scene. Its meshes are read at once, and its images when they are needed."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._description = Description(path)
        with located(path), np.errstate(all="ignore"):
            self.describe(self._description)
            self.size = self._description.size
            views = self._description.views
            self._mirror = views[0].mirror if views else np.eye(4)
            self.up_axis = views[0].up_axis if views else "y"
        self.files = tuple(self._description.sources.files)

    @abstractmethod
    def describe(self, description: Description) -> None:
        """Read the description's main file into it."""

    def objects(
        self, transform: Floats, override: Material | None, options: ImportOptions
    ) -> list[SceneObject]:
        with self._reading():
            if options.up_axis not in (None, self.up_axis) and self._description.environments:
                self._description.notes.warn("its environment does not turn with another up axis")
            if override:
                looks = {part: (part.shape, override) for part in self._parts}
            else:
                looks = _with_glass(self._looks, options.glass)
            objects = [
                SceneObject(*looks[part], placement @ part.transform, part.name)
                for parts, placement in self._placements(transform @ self._mirror)
                for part in parts
            ]
            if not objects:
                self._description.notes.warn("has no shapes to draw")
            return with_absolute_indices(objects, self._description.notes)

    def lights(self, transform: Floats, options: ImportOptions) -> list[Light]:
        scale = 1.0 if options.light_scale is None else options.light_scale
        with self._reading():
            placed = [light.transformed(transform @ self._mirror) for light in self._description.lights]
            return [_brightened(light, scale) for light in placed]

    def cameras(self, bounds: tuple[Floats, Floats]) -> list[Camera]:
        description = self._description
        with self._reading():
            return [view.camera(self._mirror, bounds, description.notes) for view in description.views]

    def environment(self) -> Environment | None:
        """A scene with any light of its own gets no default sky."""
        description = self._description
        has_emitters = any("emission" in part.shader.patterns for part in self._parts)
        has_flames = any(part.volume and part.volume.medium.glows for part in self._parts)
        if not (description.environments or description.lights or has_emitters or has_flames):
            return None
        frame = to_scene_space(self, ImportOptions()) @ self._mirror
        with self._reading():
            return environment_of(description.environments, frame, self._path, description.notes)

    def medium(self) -> Medium | None:
        return self._description.medium

    def settings(self) -> RenderSettings:
        return self._description.settings

    @contextmanager
    def _reading(self) -> Iterator[None]:
        """Arithmetic on a file's numbers may overflow. numpy is kept quiet, since results are checked."""
        with located(self._path), np.errstate(all="ignore"):
            yield
        self._description.notes.say()

    def _placements(self, transform: Floats) -> Iterator[tuple[Sequence[Part], Floats]]:
        yield self._description.parts, transform
        for parts, placement in self._description.instances:
            if is_invertible(placement):
                yield parts, transform @ placement
            else:
                self._description.notes.ignore("instances with a scale of zero")

    @cached_property
    def _parts(self) -> list[Part]:
        """Each part that is drawn, once."""
        groups = {id(parts): parts for parts, _ in self._description.instances}
        return [part for parts in (self._description.parts, *groups.values()) for part in parts]

    @cached_property
    def _looks(self) -> dict[Part, tuple[Shape, Material]]:
        """Each part's shape with the attributes that its shader needs, and its material."""
        baker = Baker(self._path, dict.fromkeys(part.shader for part in self._parts), self._description.notes)
        materials: dict[tuple[SurfaceShader, Chart], Material] = {}
        looks = {}
        for part in self._parts:
            shape = self._mapped(part)
            if (key := (part.shader, _chart(part, shape))) not in materials:
                with located(excerpt(part.name)):
                    materials[key] = baker.material(*key)
            looks[part] = shape, materials[key]
        return looks

    def _mapped(self, part: Part) -> Shape:
        """Give the shape with any planar mapping as its second UVs."""
        notes = self._description.notes
        planes = dict.fromkeys(image.layout.plane for image in part.shader.images)
        if None in planes and isinstance(part.shape, Mesh) and part.shape.uvs is None:
            notes.approximate("textures on meshes without UVs as one colour")
        if not (projected := [plane for plane in planes if plane]):
            return part.shape
        if len(projected) > 1:
            notes.approximate("a material's planar mappings as its first")
        rows = np.array(projected[0]) @ part.transform
        mesh = surfaces.as_mesh(part.shape)
        return replace(mesh, second_uvs=mesh.positions @ rows[:, :3].T + rows[:, 3])


def _chart(part: Part, shape: Shape) -> Chart:
    if part.shader.normal_map:
        return Chart(
            is_mirrored=surfaces.has_mirrored_uvs(surfaces.as_mesh(shape)) != mirrors(part.transform)
        )
    if not varies(part.shader.height):
        return Chart()
    mesh = surfaces.as_mesh(shape)
    is_planar = any(image.layout.plane for image in images_in(part.shader.height))
    return Chart(surfaces.uv_length(mesh, mesh.second_uvs if is_planar else mesh.uvs, part.transform))


def _with_glass(
    looks: dict[Part, tuple[Shape, Material]], glass: Glass | None
) -> dict[Part, tuple[Shape, Material]]:
    if glass is None:
        return looks
    materials = {id(material): material for _, material in looks.values() if material.transmission}
    chosen = {key: replace(material, thin_walled=glass == "thin") for key, material in materials.items()}
    return {part: (shape, chosen.get(id(material), material)) for part, (shape, material) in looks.items()}


def _brightened(light: Light, scale: float) -> Light:
    strength = {"irradiance" if light.is_infinite else "intensity": scaled(light.color, scale)}
    return replace(light, **strength)  # type: ignore[arg-type]
