"""Objects and grids that are made by code. A file names a generator, and whoever loads it supplies that."""

from collections.abc import Callable, Mapping, Sequence
from typing import Generic, TypeVar

from core.errors import SceneError
from core.formats.limits import Size
from core.formats.validation import excerpt
from core.scene import DirectionalLight, Light, Mesh, SceneObject
from core.scene.arrays import Floats

Part = SceneObject | Light
Made = TypeVar("Made")

# Each takes a seed, and must give the same for the same one.
ObjectGenerator = Callable[[int], Sequence[Part]]  # The parts of an object, in its own space.
GridGenerator = Callable[[int], Floats]  # Densities, indexed by z, y and x.


class Generators(Generic[Made]):
    """Runs a generator once for each seed, so that copies share their meshes, textures or voxels."""

    def __init__(self, generators: Mapping[str, Callable[[int], Made]]) -> None:
        self._generators = {name.lower(): generator for name, generator in generators.items()}
        self._made: dict[tuple[str, int], Made] = {}

    def run(self, name: str, seed: int) -> Made:
        """Names match in any letter case, as those of types do."""
        if not self._generators:
            raise SceneError(
                f"{excerpt(name)} is needed, and load_scene was given no generators for it; "
                "scenes.open_scene has the built-in ones"
            )
        key = name.lower()
        if key not in self._generators:
            known = ", ".join(self._generators)
            raise SceneError(f"unknown generator {excerpt(name)}; the generators are {known}")
        if (key, seed) not in self._made:
            self._made[key, seed] = self._generators[key](seed)
        return self._made[key, seed]


def size_of(parts: Sequence[Part]) -> Size:
    shapes = [part.shape for part in parts if isinstance(part, SceneObject)]
    return Size(
        objects=len(shapes),
        triangles=sum(len(shape.triangles) for shape in set(shapes) if isinstance(shape, Mesh)),
        lights=len(parts) - len(shapes),
        directional_lights=sum(isinstance(part, DirectionalLight) for part in parts),
    )
