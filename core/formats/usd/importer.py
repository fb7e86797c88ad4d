"""A USD file as objects and lights to place in a scene."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from core.errors import SceneError, located
from core.formats.hierarchy import NodesByPath
from core.formats.import_options import ImportOptions
from core.formats.limits import Size
from core.formats.parts import Part, PartsImporter
from core.formats.polygons import CREASE_ANGLE
from core.formats.polygons.surface import MAX_LEVELS, Surface
from core.formats.usd.animation_limits import UnplayableError
from core.formats.usd.contents import Contents
from core.formats.usd.domes import environment_at
from core.formats.usd.flipbooks import Flipbooks
from core.formats.usd.lights import placed
from core.formats.usd.rigging import UNFINISHED, Origin, Rigging
from core.formats.usd.stage import Stage, reported
from core.formats.usd.timeline import Timeline
from core.scene import Camera, Environment, Light, Material, Mesh, SceneObject
from core.scene.animation import Clip, ModelAnimation
from core.scene.arrays import Floats, as_vector
from core.scene.checks import check_positive
from core.scene.shapes import Shape
from core.scene.subject import subject_distance

SUBDIVISION_BUDGET = 8_000_000  # The triangles that subdivision may add to one file.


class UsdImporter(PartsImporter):
    """There is an object for each material of each gprim, which is named by its path.

    Its cameras and its environment are those of the variants that the file itself selects.
    """

    format_name = "USD"

    def read(self) -> None:
        self._contents: dict[str | None, Contents] = {}
        contents = self._contents_of(None)
        self.up_axis = contents.stage.up_axis
        self.meters_per_unit = contents.stage.meters_per_unit
        check_positive("metersPerUnit", self.meters_per_unit)
        self.variants = contents.stage.variants()
        self.size = _size(contents)

    def parts(self, crease_angle: float, variant: str | None) -> list[Part]:
        contents = self._contents_of(variant)
        _size(contents)  # This refuses a variant that is past the limits.
        levels = _most_levels(contents)
        shapes: dict[Surface | Shape, Mapping[int, Shape]] = {}
        nodes = NodesByPath()
        parts = []
        is_animated = contents.stage.may_be_animated
        for placement in contents.placements:
            name, (rest, looks) = placement.name, placement.geometry
            node = nodes.at(name)
            pieces: dict[int, Shape] = {}  # By their looks, as each is when it first has faces.
            for each in placement.shapes:
                if not isinstance(each, Surface):
                    shapes[each] = {0: each}
                elif each not in shapes:
                    lacking = [number for number in range(len(looks)) if number not in pieces]
                    if each is not rest and not (lacking and np.isin(each.parts, lacking).any()):
                        continue
                    with located(f"/{name}"):
                        shapes[each] = each.meshes(self.notes, crease_angle, levels)
                pieces |= {number: shape for number, shape in shapes[each].items() if number not in pieces}
            for number, shape in pieces.items():
                is_hidden = placement.is_hidden or number not in shapes[rest]
                for row, transform in enumerate(placement.transforms):
                    origin = Origin(placement, number, row, shapes[rest]) if is_animated else None
                    parts.append(Part(name, shape, looks[number], transform, node, origin, is_hidden))
        if levels < MAX_LEVELS:
            self.notes.notice(f"it has so many subdivision surfaces that they get at most {levels} levels")
        return parts

    def lights(self, transform: Floats, options: ImportOptions) -> list[Light]:
        brightness = 1.0 if options.light_scale is None else options.light_scale
        with located(self.path), np.errstate(all="ignore"):
            return [
                placed(light, transform, brightness) for light in self._contents_of(options.variant).lights
            ]

    def animation(
        self, objects: Sequence[SceneObject], space: Floats, override: Material | None, options: ImportOptions
    ) -> ModelAnimation | None:
        contents = self._contents_of(options.variant)
        if not contents.stage.may_be_animated:
            return None
        brightness = 1.0 if options.light_scale is None else options.light_scale
        if contents.refusal:
            return self._refused(contents.stage, contents.refusal)
        try:
            with np.errstate(all="ignore"), reported(self.notes):
                timeline = Timeline(contents.stage)
                levels = _most_levels(contents)
                crease_angle = CREASE_ANGLE if options.crease_angle is None else options.crease_angle
                materials = None if override else self._materials
                flipbooks = Flipbooks(contents, timeline, materials, crease_angle, levels)
                rigging = Rigging(contents, timeline, flipbooks, levels, space)
                drawn = list(zip(self.drawn, objects, strict=True))
                animation = rigging.animation(drawn, self.dormant, brightness)
            self._note_files(contents)
            return animation
        except UnplayableError as error:
            return self._refused(contents.stage, str(error))
        except SceneError as error:  # The model can still be seen at rest.
            self.notes.warn(f"{error}, so it is not animated")
            return None

    def cameras(self, bounds: tuple[Floats, Floats]) -> list[Camera]:
        cameras = []
        for camera in self._contents[None].cameras:
            eye = np.array(camera.eye)
            _, _, forward = camera.basis()
            distance = camera.focus or subject_distance(eye, forward, bounds)
            with located(self.path):
                cameras.append(replace(camera, look_at=as_vector(eye + distance * forward)))
        return cameras

    def environment(self) -> Environment | None:
        """As in glTF, a file with a camera and real lights is a finished scene, and gets no sky."""
        contents = self._contents[None]
        domes = contents.domes
        if not domes:
            return Environment() if contents.cameras and _has_real_lights(contents) else None
        if sum(not dome.is_hidden for dome in domes) > 1:
            self.notes.ignore("all dome lights but the first")
        with located(self.path), np.errstate(all="ignore"):
            environment = environment_at(contents.stage, domes)
        self._note_files(contents)
        return environment

    def _refused(self, stage: Stage, cause: str) -> ModelAnimation:
        message = f"its animation cannot be played: {cause}"
        self.notes.warn(message)
        rig = replace(UNFINISHED, clips=(Clip(self.path.stem, (), stage.duration or 1.0),))
        return ModelAnimation(rig=rig, refusal=f"{self.path}: {message}")

    def _contents_of(self, variant: str | None) -> Contents:
        if variant not in self._contents:
            with reported(self.notes):
                self._contents[variant] = Contents(Stage(self.path, self.notes, variant))
            self._note_files(self._contents[variant])
        return self._contents[variant]

    def _note_files(self, contents: Contents) -> None:
        self.files = tuple(dict.fromkeys(file.absolute() for file in (*self.files, *contents.stage.files)))


def _has_real_lights(contents: Contents) -> bool:
    looks = {look for each in contents.placements if not each.is_hidden for look in each.geometry.looks}
    has_emitters = any(max(look.fields.get("emission", (0,))) > 1 for look in looks)
    return has_emitters or any(any(light.color) for light in contents.lights)


def _surfaces(contents: Contents) -> set[Surface]:
    return {each.geometry.shape for each in contents.placements if isinstance(each.geometry.shape, Surface)}


def _most_levels(contents: Contents) -> int:
    surfaces = _surfaces(contents)
    counts = [sum(each.triangle_count(most) for each in surfaces) for most in range(MAX_LEVELS + 1)]
    return max(most for most, count in enumerate(counts) if count - counts[0] <= SUBDIVISION_BUDGET)


def _size(contents: Contents) -> Size:
    levels = _most_levels(contents)
    meshes = {each.geometry.shape for each in contents.placements if isinstance(each.geometry.shape, Mesh)}
    return Size(
        objects=sum(len(each.transforms) * len(each.geometry.looks) for each in contents.placements),
        triangles=sum(each.triangle_count(levels) for each in _surfaces(contents))
        + sum(len(mesh.triangles) for mesh in meshes),
        lights=len(contents.lights),
        directional_lights=sum(light.is_infinite for light in contents.lights),
    )
