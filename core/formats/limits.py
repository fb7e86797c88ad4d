"""How much a file may ask for. Each limit is far above real use, and is checked before the work is done."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from core.errors import SceneError
from core.scene.scene import MAX_DIRECTIONAL_LIGHTS, MAX_LIGHTS
from core.scene.storage import MAX_TRIANGLES


@dataclass(frozen=True)
class Limit:
    most: int
    unit: str

    def check(self, count: int) -> None:
        if count > self.most:
            raise SceneError(f"has {count:,} {self.unit}; the limit is {self.most:,}")


TRIANGLES = Limit(MAX_TRIANGLES, "triangles, with a repeated mesh counted once")
OBJECTS = Limit(2_000_000, "objects, instances counted")
LIGHTS = Limit(MAX_LIGHTS, "lights")
DIRECTIONAL_LIGHTS = Limit(MAX_DIRECTIONAL_LIGHTS, "directional lights")
NODES = Limit(1_000_000, "nodes")
NESTING = Limit(100_000, "levels of nested nodes")
UNBACKED_ELEMENTS = Limit(2**24, "elements and no bufferView")  # Nothing in the file bounds their number.
MORPHED_VERTICES = Limit(2**26, "vertices in the morph targets of one mesh")
UNPACKED_BYTES = Limit(2**32, "bytes once it is unpacked")
TEXTURE_SIDE = Limit(16_384, "texels along a side")
TEXELS = Limit(2**32, "texels in all of its images")


@dataclass(frozen=True)
class Size:
    """How much a scene or a part of it draws. One that is past a limit cannot be made."""

    objects: int = 0
    triangles: int = 0  # Of its distinct meshes.
    lights: int = 0
    directional_lights: int = 0  # They count among the lights too.

    def __post_init__(self) -> None:
        TRIANGLES.check(self.triangles)
        OBJECTS.check(self.objects)
        LIGHTS.check(self.lights)
        DIRECTIONAL_LIGHTS.check(self.directional_lights)

    def __add__(self, other: "Size") -> "Size":
        return Size(
            self.objects + other.objects,
            self.triangles + other.triangles,
            self.lights + other.lights,
            self.directional_lights + other.directional_lights,
        )


@dataclass(frozen=True)
class SizedGenerator:
    """A generator that says how much it makes, so that a scene with too much is refused before it runs."""

    generate: Callable[[int], Any]
    least: Size  # For any seed.

    def __call__(self, seed: int) -> Any:
        return self.generate(seed)
