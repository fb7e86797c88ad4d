"""Follows the statements of a scene with pbrt's graphics state, and collects what they declare."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from core.errors import SceneError, located
from core.formats.description import placing
from core.formats.description.description import Description
from core.formats.description.entity import Entity, Value
from core.formats.description.sources import Includes
from core.formats.pbrt.parser import NUMBERS, Statement, parse_file
from core.formats.validation import excerpt
from core.scene.arrays import Floats
from core.scene.transforms import scaling, translation

OPTIONS = ("Camera", "Film", "Sampler", "PixelFilter", "Integrator", "Accelerator")
# What `Attribute` calls the parameters of each directive.
TARGETS = {
    "Shape": "shape",
    "LightSource": "light",
    "AreaLightSource": "light",
    "Material": "material",
    "MakeNamedMaterial": "material",
    "MakeNamedMedium": "medium",
    "Texture": "texture",
}


@dataclass(frozen=True, eq=False)
class State:
    transform: Floats = field(default_factory=lambda: np.eye(4))
    material: Entity | str | None = None  # A name may be used before it is defined.
    area_light: Entity | None = None
    inside: str = ""  # The names of the media behind a shape's normal, and before it.
    outside: str = ""
    is_reversed: bool = False
    object_name: str | None = None  # Between ObjectBegin and ObjectEnd.
    defaults: Mapping[str, Mapping[str, Value]] = field(default_factory=dict)  # By target.
    moves_at_start: bool = True  # False while transforms apply only to the end of the shutter.


class Declared(NamedTuple):
    entity: Entity
    state: State


class World:
    def __init__(self, description: Description) -> None:
        self.options: dict[str, Declared] = {}  # By directive.
        self.shapes: list[Declared] = []
        self.lights: list[Declared] = []
        self.materials: dict[str, Entity] = {}
        self.textures: dict[tuple[str, str], Declared] = {}  # By "float" or "spectrum", and name.
        self.media: dict[str, Declared] = {}
        self.object_names: set[str] = set()
        self.instances: list[tuple[str, Floats, str]] = []  # Each has a name, a transform and a place.

        self._sources = description.sources
        self._notes = description.notes
        self._includes = Includes(parse_file)
        self._state = State()
        self._saved: list[tuple[str, State]] = []  # With the kind of block that saved it.
        self._spaces: dict[str, Floats] = {}
        self._read(self._sources.main, "")

    def _read(self, path: Path, prefix: str) -> None:
        """`prefix` names an included file in the places of its entities."""
        with self._includes.opened(path) as statements:
            for statement in statements:
                with located(f"line {statement.line}"):
                    self._follow(statement, f"{prefix}line {statement.line}")

    def _follow(self, statement: Statement, place: str) -> None:
        directive, strings, state = statement.directive, statement.strings, self._state
        if directive in NUMBERS or directive in ("Identity", "CoordSysTransform"):
            if state.moves_at_start:
                self._change(transform=self._transformed(statement))
        elif directive in OPTIONS:
            self.options[directive] = Declared(self._entity(statement, place), state)
            if directive == "Camera":
                self._spaces["camera"] = placing.inverse(state.transform)
        elif directive in TARGETS:
            self._declare(statement, Declared(self._entity(statement, place), state))
        elif directive in ("Include", "Import"):
            with located(strings[0]):
                self._read(self._sources.find(strings[0]), f"{strings[0]}: ")
            if directive == "Import":
                self._state = state
        elif directive == "ObjectInstance":
            if state.object_name is not None:
                raise SceneError("an instance cannot be part of an object")
            self.instances.append((strings[0], state.transform, place))
        elif directive.endswith(("Begin", "End")):
            self._enter_or_leave(statement)
        else:
            self._set(statement)

    def _transformed(self, statement: Statement) -> Floats:
        current, numbers = self._state.transform, statement.numbers
        match statement.directive:
            case "Identity":
                return np.eye(4)
            case "Translate":
                return current @ translation(numbers)
            case "Scale":
                return current @ scaling(numbers)
            case "Rotate":
                return current @ placing.rotation(numbers[0], numbers[1:])
            case "LookAt":
                return current @ placing.inverse(placing.looking_at(*numbers.reshape(3, 3)))
            case "Transform":
                return placing.affine(numbers.reshape(4, 4).T)
            case "ConcatTransform":
                return current @ placing.affine(numbers.reshape(4, 4).T)
            case "CoordSysTransform" if statement.strings[0] in self._spaces:
                return self._spaces[statement.strings[0]]
            case "CoordSysTransform":
                self._notes.warn(f"the coordinate system {excerpt(statement.strings[0])} is not defined")
        return current

    def _declare(self, statement: Statement, declared: Declared) -> None:
        name = statement.strings[0]
        match statement.directive:
            case "Shape":
                self.shapes.append(declared)
            case "LightSource":
                self.lights.append(declared)
            case "AreaLightSource":
                self._change(area_light=declared.entity)
            case "Material":
                self._change(material=declared.entity)
            case "MakeNamedMaterial":
                self.materials[name] = declared.entity
            case "MakeNamedMedium":
                self.media[name] = declared
            case "Texture":
                self.textures["float" if statement.strings[1] == "float" else "spectrum", name] = declared

    def _enter_or_leave(self, statement: Statement) -> None:
        block = statement.directive.removesuffix("Begin").removesuffix("End")
        if statement.directive == "WorldBegin":
            self._change(transform=np.eye(4), moves_at_start=True)
            self._spaces["world"] = np.eye(4)
        elif statement.directive.endswith("Begin"):
            self._saved.append((block, self._state))
            if block == "Object":
                self.object_names.add(statement.strings[0])
                self._change(object_name=statement.strings[0])
        elif block != "World":
            if not self._saved or self._saved[-1][0] != block:
                raise SceneError(f"this {block}End has no {block}Begin")
            _, saved = self._saved.pop()
            self._state = replace(self._state, transform=saved.transform) if block == "Transform" else saved

    def _set(self, statement: Statement) -> None:
        state, strings = self._state, statement.strings
        match statement.directive:
            case "NamedMaterial":
                self._change(material=strings[0])
            case "MediumInterface":
                self._change(inside=strings[0], outside=strings[-1])
            case "ReverseOrientation":
                self._change(is_reversed=not state.is_reversed)
            case "CoordinateSystem":
                self._spaces[strings[0]] = state.transform
            case "Attribute":
                values = {**state.defaults.get(strings[0], {}), **statement.parameters}
                self._change(defaults={**state.defaults, strings[0]: values})
            case "ActiveTransform":
                self._notes.ignore("motion blur")
                self._change(moves_at_start=strings[0] != "EndTime")
            case "ColorSpace" if strings[0] != "srgb":
                self._notes.ignore(f"ColorSpace {excerpt(strings[0])}")
            case "Option":
                self._notes.ignore(*(f"Option {excerpt(name)}" for name in statement.parameters))

    def _entity(self, statement: Statement, place: str) -> Entity:
        """Give what a statement declares."""
        directive = statement.directive
        defaults = self._state.defaults.get(TARGETS.get(directive, ""), {})
        values = {**defaults, **statement.parameters} if defaults else statement.parameters
        entity = Entity(directive.removeprefix("MakeNamed"), statement.strings[-1], place, values)
        entity.skip(*defaults)
        if directive.startswith("MakeNamed"):
            entity.type = entity.text("type")
        return entity

    def _change(self, **changes: object) -> None:
        self._state = replace(self._state, **changes)  # type: ignore[arg-type]
