"""A whole scene."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from operator import attrgetter
from os import PathLike
from pathlib import Path
from types import UnionType
from typing import Any, cast

import numpy as np

from core.errors import SceneError
from core.scene.arrays import Floats
from core.scene.camera import Camera
from core.scene.checks import check_type
from core.scene.document import Document
from core.scene.document.following import following
from core.scene.environment import Environment
from core.scene.lights import Light
from core.scene.medium import Medium
from core.scene.shapes import Mesh, SceneObject, bounds_of
from core.settings import RenderSettings

MAX_LIGHTS = 1_000_000
MAX_DIRECTIONAL_LIGHTS = 256
NO_DOCUMENT = Document()


@dataclass(frozen=True, eq=False, kw_only=True)
class Scene:
    """Objects, lights, a camera and an environment. Change one with `dataclasses.replace`.

    A list may be given for each tuple, and a panorama's path for the environment.
    """

    objects: tuple[SceneObject, ...]
    camera: Camera
    lights: tuple[Light, ...] = ()  # Beside the objects that emit.
    environment: Environment = field(default_factory=Environment)
    medium: Medium | None = None  # It fills a sphere around the objects, the lamps and the camera.
    settings: RenderSettings = field(default_factory=RenderSettings)  # What its file asks for.
    cameras: tuple[Camera, ...] = ()  # All that its file defines, to choose from.
    name: str = "scene"
    output_name: str = ""  # What saved images are called, if not `name`.
    files: tuple[Path, ...] = ()  # The absolute paths of all that it was read from, its own file first.
    # The tree that `objects` and `lights` were flattened from. They may have been replaced since.
    document: Document = field(default=NO_DOCUMENT, repr=False)

    def __post_init__(self) -> None:
        self._settle_tuple("objects", SceneObject, "a SceneObject")
        self._settle_tuple("lights", Light, "a PointLight or another Light")
        self._settle_tuple("cameras", Camera, "a Camera")
        check_type("the camera", self.camera, Camera, "a Camera")
        if isinstance(panorama := cast(Any, self.environment), str | PathLike):
            object.__setattr__(self, "environment", Environment(cast(Any, panorama)))
        check_type("the environment", self.environment, Environment, "an Environment")
        check_type("the medium", self.medium, Medium | None, "a Medium")
        check_type("the settings", self.settings, RenderSettings, "RenderSettings")
        infinite = sum(map(attrgetter("is_infinite"), self.lights))
        for what, count, most in (
            ("lights", len(self.lights), MAX_LIGHTS),
            ("directional lights", infinite, MAX_DIRECTIONAL_LIGHTS),
        ):
            if count > most:
                raise SceneError(f"the scene has {count:,} {what}; the limit is {most:,}")

    def _settle_tuple(self, name: str, kind: type | UnionType, expected: str) -> None:
        """Check a field and make it a tuple. Of one that is a tuple already, only the first is checked.

        This runs whenever the camera moves, and a tuple may hold a million.
        """
        given = getattr(self, name)
        check_type(f"the {name}", given, Iterable, "a list")
        items = tuple(given)
        for item in items[:1] if items is given else items:
            check_type(f"each of the {name}", item, kind, expected)
        object.__setattr__(self, name, items)

    @property
    def triangle_count(self) -> int:
        """The number of triangles as drawn: a shared mesh counts each time it is used."""
        return sum(len(o.shape.triangles) for o in self.objects if isinstance(o.shape, Mesh))

    def with_document(self, document: Document) -> "Scene":
        """Give the scene with the objects and the lights that a document flattens to."""
        return replace(self, document=document, objects=document.objects, lights=document.lights)

    def current_document(self) -> Document:
        """Give a document that flattens to its objects and lights, however it came by those."""
        return following(self.document, self.objects, self.lights)

    def moved(self, transforms: Mapping[int, Floats]) -> "Scene":
        """Give the scene with new transforms for the objects at these indices.

        `Renderer.update` follows such a change quickly.
        """
        objects = list(self.objects)
        for index, transform in transforms.items():
            objects[index] = replace(objects[index], transform=np.array(transform, float))
        return replace(self, objects=tuple(objects)) if transforms else self

    def seen_by(self, camera: Camera) -> "Scene":
        """Give the scene with another camera, whose lens may be one more file that it depends on."""
        return replace(self, camera=camera, files=tuple(dict.fromkeys((*self.files, *camera.files))))

    def bounds(self) -> tuple[Floats, Floats]:
        """Give the corners of the box around all objects, or of a unit box if there are none."""
        return bounds_of(self.objects)
