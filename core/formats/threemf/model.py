"""One model part of a 3MF file: its resources, and what its build places."""

from array import array
from dataclasses import dataclass, field

import numpy as np

from core.errors import SceneError
from core.formats.notes import Notes
from core.formats.threemf.package import Attributes, Package, part_name
from core.formats.validation import excerpt
from core.scene.arrays import Floats

METERS = {
    "micron": 1e-6,
    "millimeter": 1e-3,
    "centimeter": 0.01,
    "inch": 0.0254,
    "foot": 0.3048,
    "meter": 1.0,
}
PATH = "http://schemas.microsoft.com/3dmanufacturing/production/2015/06 path"
NO_PROPERTY = -1
GROUPS = ("basematerials", "colorgroup", "texture2dgroup", "compositematerials", "multiproperties")
GROUP_ENTRIES = ("base", "color", "tex2coord", "composite", "multi")
UNREAD = {
    "beamlattice": "beam lattices",
    "slicestack": "slices",
    "booleanshape": "Boolean shapes",
    "displacementmesh": "displaced meshes",
    "levelset": "level sets",
}


@dataclass(frozen=True)
class Reference:
    """An item of the build, or a component of an object."""

    target: tuple[str, int]  # The name of a model part, and the id of an object in it.
    transform: Floats


@dataclass(frozen=True, eq=False)
class Object:
    name: str
    is_drawn: bool
    default_property: tuple[int, int]  # The id of a group, and an index into it.
    coordinates: "array[float]" = field(default_factory=lambda: array("d"))
    corners: "array[int]" = field(default_factory=lambda: array("i"))
    # For each triangle, the id of a group and an index into it for each corner.
    properties: "array[int]" = field(default_factory=lambda: array("i"))
    components: list[Reference] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Group:
    """A list of properties, such as colours."""

    kind: str
    attributes: Attributes
    entries: list[Attributes] = field(default_factory=list)


class Model:
    def __init__(self, package: Package, name: str, notes: Notes) -> None:
        self._name = name
        self._notes = notes
        self.meters_per_unit = METERS["millimeter"]
        self.objects: dict[int, Object] = {}
        self.groups: dict[int, Group] = {}
        self.textures: dict[int, Attributes] = {}
        self.build: list[Reference] = []
        # Those that are being read. These first ones take whatever strays outside any.
        self._object = Object("", False, (NO_PROPERTY, 0))
        self._group = Group("", {})
        package.parse(name, self._start)

    def _start(self, qualified: str, attributes: Attributes) -> None:
        element = qualified.rpartition(" ")[2]
        if element == "triangle":
            self._add_triangle(attributes)
        elif element == "vertex":
            self._object.coordinates.extend([float(attributes[axis]) for axis in "xyz"])
        elif element in GROUP_ENTRIES:
            self._group.entries.append(attributes)
        elif element in GROUPS:
            self._group = self.groups[int(attributes["id"])] = Group(element, attributes)
        elif element == "texture2d":
            self.textures[int(attributes["id"])] = attributes
        elif element == "object":
            default = int(attributes.get("pid", NO_PROPERTY)), int(attributes.get("pindex", 0))
            self._object = Object(attributes.get("name", ""), attributes.get("type") != "other", default)
            self.objects[int(attributes["id"])] = self._object
        elif element == "component":
            self._object.components.append(self._reference(attributes))
        elif element == "item":
            self.build.append(self._reference(attributes))
        elif element == "model":
            if (unit := attributes.get("unit", "millimeter")) not in METERS:
                raise SceneError(f"the unit must be one of {', '.join(METERS)}, not {excerpt(unit)}")
            self.meters_per_unit = METERS[unit]
        elif element in UNREAD:
            self._notes.ignore(UNREAD[element])
        elif element.endswith("displayproperties"):
            self._notes.ignore("display properties")

    def _add_triangle(self, attributes: Attributes) -> None:
        current = self._object
        current.corners.extend((int(attributes["v1"]), int(attributes["v2"]), int(attributes["v3"])))
        group, first = current.default_property
        second = third = first
        if len(attributes) > 3:
            if "p1" in attributes:
                group = int(attributes.get("pid", group))
                first = int(attributes["p1"])
                second = int(attributes.get("p2", first))
                third = int(attributes.get("p3", first))
            elif any(name.endswith(("paint_color", "mmu_segmentation")) for name in attributes):
                self._notes.ignore("colours that were painted in a slicer")
        current.properties.extend((group, first, second, third))

    def _reference(self, attributes: Attributes) -> Reference:
        transform = np.eye(4)
        if text := attributes.get("transform"):
            if len(numbers := text.split()) != 12:
                raise SceneError(f"a transform must have 12 numbers, not {len(numbers)}")
            transform[:3] = np.reshape([float(number) for number in numbers], (4, 3)).T
        return Reference(
            (part_name(attributes.get(PATH, self._name)), int(attributes["objectid"])), transform
        )
