"""From what a pbrt scene declares to its description."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from pathlib import PureWindowsPath

import numpy as np

from core.errors import SceneError
from core.formats.description import shaders, surfaces
from core.formats.description.description import Description, Part
from core.formats.description.entity import Entity
from core.formats.description.importer import DescriptionImporter
from core.formats.description.patterns import Pattern, product
from core.formats.description.shaders import SurfaceShader
from core.formats.pbrt.cameras import read_options
from core.formats.pbrt.colors import Colors
from core.formats.pbrt.lights import add_light
from core.formats.pbrt.materials import Materials
from core.formats.pbrt.media import Media
from core.formats.pbrt.shapes import Shapes
from core.formats.pbrt.textures import Textures
from core.formats.pbrt.world import Declared, State, World
from core.formats.validation import excerpt
from core.scene import Mesh
from core.scene.arrays import Floats
from core.scene.shapes import Shape

TRIANGLES_IN_A_LIGHT = {"trianglemesh": 1, "plymesh": 1, "loopsubdiv": 1, "bilinearmesh": 2}


class PbrtImporter(DescriptionImporter):
    format_name = "this pbrt scene"

    def describe(self, description: Description) -> None:
        _Reader(World(description), description).read()


class _Reader:
    def __init__(self, world: World, description: Description) -> None:
        self._world = world
        self._description = description
        self._notes = description.notes
        self._colors = Colors(description)
        self._textures = Textures(world, self._colors, description)
        self._materials = Materials(world, self._colors, self._textures, description)
        self._media = Media(world, self._colors, description)
        self._shapes = Shapes(description)
        self._shaders: dict[tuple[SurfaceShader, Pattern, Entity | None, float], SurfaceShader] = {}
        # A medium that the camera or any shape's inside has is not taken for a filling from its outside.
        self._ambient = world.options["Camera"].state.outside if "Camera" in world.options else ""
        self._accounted_for = {"", self._ambient, *(state.inside for _, state in world.shapes)}

    def read(self) -> None:
        world, description = self._world, self._description
        if not (world.shapes or world.lights or world.options):
            raise SceneError("has no shapes, lights or camera")
        read_options(world.options, description)
        for source, state in world.lights:
            with source.reading(self._notes):
                add_light(source, state.transform, self._colors, description)

        groups: defaultdict[str | None, list[Part]] = defaultdict(list, {None: description.parts})
        for _, alike in groupby(world.shapes, _batch):
            entities, (state, *_) = zip(*alike, strict=True)
            self._add_shape(entities, state, groups[state.object_name])
        for name, transform, place in world.instances:
            if name not in world.object_names:
                raise SceneError(f"{place}: the object {excerpt(name)} is not defined")
            description.instances.append((groups[name], transform))
        description.surround_with(self._media.volume(self._ambient))

    def _add_shape(self, entities: Sequence[Entity], state: State, group: list[Part]) -> None:
        """Add one shape, or a batch of curves."""
        first = entities[0]
        with first.reading(self._notes):
            made = (
                (self._shapes.curves(entities), np.eye(4))
                if first.type == "curve"
                else self._shapes.shape(first)
            )
            if made:
                shape, to_object = made
                self._description.add(self._part(first, state, shape, state.transform @ to_object), group)

    def _part(self, entity: Entity, state: State, shape: Shape, transform: Floats) -> Part:
        shader = self._shader(entity, state, shape, transform)
        is_reversed, medium = state.is_reversed, state.inside
        if not medium and state.outside not in self._accounted_for:
            if shader.is_surfaceless or shader.is_solid_glass:
                is_reversed, medium = not is_reversed, state.outside
            else:
                self._notes.ignore("media before opaque surfaces")
        # The medium that is on both sides, or everywhere, is there without this shape.
        volume = None if state.inside == state.outside else self._media.volume(medium)
        name = PureWindowsPath(entity.text("filename", "")).stem or state.object_name or entity.type
        return Part(shape, transform, shader, name, volume, is_reversed)

    def _shader(self, entity: Entity, state: State, shape: Shape, transform: Floats) -> SurfaceShader:
        """Give the material with the shape's alpha and light. Shapes that agree in those share it."""
        material = self._materials.shader(state.material)
        alpha = self._textures.number(entity, "alpha", 1)
        light = state.area_light
        area = _area_of_one_light(entity, shape, transform) if light and "power" in light else 0.0
        if (key := (material, alpha, light, area)) not in self._shaders:
            shader = shaders.masked(material, alpha)
            self._shaders[key] = self._emitting(shader, light, area) if light else shader
        return self._shaders[key]

    def _emitting(self, shader: SurfaceShader, light: Entity, area: float) -> SurfaceShader:
        with light.reading(self._notes):
            if light.type != "diffuse":
                light.drop(self._notes)
                return shader
            is_two_sided = light.flag("twosided")
            radiance = self._textures.file(light, "filename") or self._colors.light(light, "L")
            scale = light.number("scale", 1)
            if (power := light.number("power", 0)) > 0 and area:
                scale *= power / (math.pi * area * (2 if is_two_sided else 1))
            return shaders.emitting(shader, product(radiance, scale), self._notes, is_two_sided)


def _batch(declared: Declared) -> object:
    """Give what is equal for neighbours that can be one mesh: curves in the same state."""
    return declared.state if declared.entity.type == "curve" else declared.entity


def _area_of_one_light(entity: Entity, shape: Shape, transform: Floats) -> float:
    """In pbrt each face of a mesh is a light of its own, with the whole of the stated power."""
    area = surfaces.area(shape, transform)
    if entity.type in TRIANGLES_IN_A_LIGHT and isinstance(shape, Mesh):
        return area * TRIANGLES_IN_A_LIGHT[entity.type] / len(shape.triangles)
    return area
