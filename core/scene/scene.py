"""A whole scene."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import attrgetter
from os import PathLike
from pathlib import Path
from types import UnionType
from typing import Any, cast

import numpy as np

from core.errors import SceneError
from core.scene.animation import Clip
from core.scene.animation.playing import Choice, Moment, Parts, player_of
from core.scene.arrays import Floats
from core.scene.camera import Camera
from core.scene.checks import check_number, check_type
from core.scene.document import Document
from core.scene.document.following import following
from core.scene.environment import Environment
from core.scene.lights import Light
from core.scene.medium import Medium
from core.scene.shapes import Mesh, SceneObject, bounds_of
from core.scene.timing import Timing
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
    timing: Timing = field(default_factory=Timing)  # Likewise, of a sequence.
    cameras: tuple[Camera, ...] = ()  # All that its file defines, to choose from.
    name: str = "scene"
    output_name: str = ""  # What saved images are called, if not `name`.
    files: tuple[Path, ...] = ()  # The absolute paths of all that it was read from, its own file first.
    # The tree that `objects` and `lights` were flattened from. They may have been replaced since.
    document: Document = field(default=NO_DOCUMENT, repr=False)
    moment: Moment | None = None  # If `at` gave it.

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
        """Check a field and make it a tuple. Of one that is a tuple already, only the ends are checked.

        This runs whenever the camera moves, and a tuple may hold a million.
        """
        given = getattr(self, name)
        check_type(f"the {name}", given, Iterable, "a list")
        items = tuple(given)
        for item in items[:1] + items[-1:] if items is given else items:
            check_type(f"each of the {name}", item, kind, expected)
        object.__setattr__(self, name, items)

    @property
    def triangle_count(self) -> int:
        """The number of triangles as drawn: a shared mesh counts each time it is used."""
        return sum(len(o.shape.triangles) for o in self.objects if isinstance(o.shape, Mesh))

    def with_document(self, document: Document) -> "Scene":
        """Give the scene with the objects and the lights that a document flattens to."""
        return replace(self.at_rest(), document=document, objects=document.objects, lights=document.lights)

    def current_document(self) -> Document:
        """Give a document that flattens to its objects and lights, however it came by those."""
        return following(self.document, self.objects, self.lights)

    @property
    def clips(self) -> tuple[Clip, ...]:
        """The clips that its models bring, to choose from. Of those with one name, the first is listed."""
        return player_of(self._rest_document).clips

    @property
    def is_animated(self) -> bool:
        return player_of(self._rest_document).is_animated

    @property
    def has_motion_blur(self) -> bool:
        return bool(self.moment and self.moment.shutter)

    def duration(self, animation: Choice = None) -> float:
        """Give the seconds after which all that plays with this clip has played once."""
        document = self._rest_document
        playing = *player_of(document).playing(animation).values(), *document.own_clips
        return max((clip.duration for clip in playing), default=0.0)

    def with_looping(self, animation: Choice = None, loops: bool = True) -> "Scene":
        """Give the scene at rest, in which the models' clips that play with this one loop, or do not."""
        document = self.at_rest().current_document()
        names = {clip.name for clip in player_of(document).playing(animation).values()}
        looping = document.looping | names if loops else document.looping - names
        return self.with_document(replace(document, looping=looping))

    def at(self, seconds: float, animation: Choice = None, shutter: float = 0.0) -> "Scene":
        """Give the scene at a time of a clip, which is chosen by its name or index, and is else the first.

        With a `shutter`, its image is blurred by all that moves in so many seconds from then on.
        `Renderer.update` follows quickly from one time to another.
        """
        check_number("the time", seconds)
        check_number("the shutter", shutter, low=0)
        document = self._rest_document
        player = player_of(document)
        if not player.is_animated and animation is None:
            return self
        before = self.moment
        rest_camera = before.rest_camera if before else self.camera
        objects, lights, camera = player.at(seconds, animation, rest_camera)
        rest_environment = before.rest_environment if before else self.environment
        environment = player.environment_at(seconds, animation, rest_environment)
        moment = Moment(
            seconds=float(seconds),
            animation=animation,
            shutter=float(shutter),
            document=document,
            rest_camera=rest_camera,
            rest_environment=rest_environment,
            objects=objects,
            lights=lights,
            camera=camera,
            environment=environment,
        )
        return self._with_state(objects, lights, camera, environment, moment)

    def at_rest(self) -> "Scene":
        """Undo `at`."""
        if self.moment is None:
            return self
        document = self.moment.document
        objects = Parts(document.objects, document.tree.objects)
        lights = Parts(document.lights, document.tree.lights)
        return self._with_state(objects, lights, self.moment.rest_camera, self.moment.rest_environment, None)

    def _with_state(
        self, objects: Parts, lights: Parts, camera: Camera, environment: Environment, moment: Moment | None
    ) -> "Scene":
        """Whatever was replaced after an earlier `at` stays as it is."""
        before = self.moment
        if before is None:
            return replace(
                self,
                objects=objects.parts,
                lights=lights.parts,
                camera=camera,
                environment=environment,
                moment=moment,
            )
        return replace(
            self,
            objects=before.objects.carried_over(self.objects, objects),
            lights=before.lights.carried_over(self.lights, lights),
            camera=camera if self.camera == before.camera else self.camera,
            environment=environment if self.environment == before.environment else self.environment,
            moment=moment,
        )

    @cached_property
    def _rest_document(self) -> Document:
        if self.moment:
            return self.moment.document
        return self.current_document() if player_of(self.document).is_animated else self.document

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


def check_scene(scene: Scene) -> None:
    """The command line takes a name or a path for a scene, so that is what a script may pass."""
    check_type("the scene", scene, Scene, "a Scene, such as load_scene gives")
