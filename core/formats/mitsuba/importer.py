"""From the plugins of a Mitsuba scene to its description."""

from pathlib import PureWindowsPath

from core.errors import SceneError
from core.formats.description import shaders
from core.formats.description.description import Description, Part
from core.formats.description.entity import Translations
from core.formats.description.importer import DescriptionImporter
from core.formats.description.patterns import Pattern
from core.formats.description.shaders import SurfaceShader
from core.formats.mitsuba.document import Document, Plugin
from core.formats.mitsuba.emitters import add_emitter
from core.formats.mitsuba.materials import DEFAULT, Materials
from core.formats.mitsuba.media import Media
from core.formats.mitsuba.sensors import add_sensor, path_depth
from core.formats.mitsuba.shapes import Shapes
from core.formats.mitsuba.textures import Textures

BLACK = shaders.diffuse(0.0)  # What an emitter's shape reflects by default.


class MitsubaImporter(DescriptionImporter):
    format_name = "this Mitsuba scene"

    def describe(self, description: Description) -> None:
        _Reader(Document(description.sources), description).read()


class _Reader:
    def __init__(self, document: Document, description: Description) -> None:
        self._scene = document.scene
        self._description = description
        self._notes = description.notes
        self._textures = Textures(description, document.is_legacy)
        self._materials = Materials(self._textures, description)
        self._media = Media(self._textures, description)
        self._shapes = Shapes(description)
        self._groups = Translations(self._group, description.notes)
        self._exteriors: set[Plugin] = set()
        self._emitting: dict[tuple[SurfaceShader, Pattern], SurfaceShader] = {}

    def read(self) -> None:
        scene, description = self._scene, self._description
        for shape in scene.all_nested("shape"):
            self._add_shape(shape, description.parts)
        for emitter in scene.all_nested("emitter"):
            if not (emitter.type == "area" and emitter.identifier):  # A shape refers to that.
                with emitter.reading(self._notes):
                    add_emitter(emitter, self._textures, description)
        depth = path_depth(scene.nested("integrator"), self._notes)
        for sensor in scene.all_nested("sensor"):
            with sensor.reading(self._notes):
                if (medium := sensor.nested("medium")) and not description.views:
                    description.surround_with(self._media.volume(medium))
                add_sensor(sensor, depth, description)
        if not all(description.has(self._media.volume(medium)) for medium in self._exteriors):
            self._notes.ignore("media that are only the exterior of shapes")

    def _add_shape(self, shape: Plugin, parts: list[Part]) -> None:
        is_top_level = parts is self._description.parts
        if shape.type == "shapegroup" and is_top_level:
            return
        with shape.reading(self._notes):
            if shape.type not in ("instance", "shapegroup", "merge"):
                if part := self._part(shape):
                    self._description.add(part, parts)
            elif not is_top_level:
                raise SceneError(f"{shape} cannot be part of a group")
            elif shape.type == "merge":
                parts += self._group(shape)
            elif (group := shape.nested("shape")) and group.type == "shapegroup":
                self._description.instances.append((self._groups[group], shape.transform()))
            else:
                raise SceneError("an instance must refer to a shapegroup")

    def _group(self, group: Plugin) -> list[Part]:
        parts: list[Part] = []
        for shape in group.all_nested("shape"):
            self._add_shape(shape, parts)
        return parts

    def _part(self, shape: Plugin) -> Part | None:
        shader = self._shader(shape)
        if (placed := self._shapes.shape(shape, shader.has_vertex_colors)) is None:
            return None
        interior, exterior = (shape.named(name, "medium") for name in ("interior", "exterior"))
        if exterior:
            self._exteriors.add(exterior)
        volume = None if interior is exterior else self._media.volume(interior)
        name = shape.identifier or PureWindowsPath(shape.text("filename", "")).stem or shape.type
        is_reversed = placed.is_reversed != shape.flag("flip_normals")
        return Part(placed.shape, placed.transform, shader, name, volume, is_reversed)

    def _shader(self, shape: Plugin) -> SurfaceShader:
        bsdf, emitter = shape.nested("bsdf"), shape.nested("emitter")
        shader = self._materials.shader(bsdf) if bsdf else BLACK if emitter else DEFAULT
        if emitter is None:
            return shader
        with emitter.reading(self._notes):
            if emitter.type != "area":
                emitter.drop(self._notes)
                return shader
            emitter.skip("sampling_weight")
            radiance = self._textures.radiance(emitter, "radiance")
        if (shader, radiance) not in self._emitting:
            self._emitting[shader, radiance] = shaders.emitting(shader, radiance, self._notes)
        return self._emitting[shader, radiance]
