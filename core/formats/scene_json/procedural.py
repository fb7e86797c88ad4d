"""Objects and grids that are made by code. A file names a generator, and whoever loads it supplies that."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from core.errors import SceneError
from core.formats.limits import Size, SizedGenerator
from core.formats.validation import excerpt
from core.scene import DensityGrid, Light, Mesh, SceneObject
from core.scene.arrays import Floats

Part = SceneObject | Light

# From a seed to the parts of an object in its own space, or to densities that are indexed by z, y and x.
# It must give the same for the same seed.
Generator = Callable[[int], Sequence[Part] | Floats]


class Generators:
    """Runs a generator once for each seed, so that copies share their meshes, textures or voxels."""

    def __init__(self, generators: Mapping[str, Generator]) -> None:
        self._generators = {name.lower(): generator for name, generator in generators.items()}
        self._made: dict[tuple[str, int], Sequence[Part] | DensityGrid] = {}

    def parts(self, name: str, seed: int) -> Sequence[Part]:
        made = self._run(name, seed)
        if isinstance(made, DensityGrid):
            raise SceneError(f"{excerpt(name)} makes a density grid, and not an object")
        return made

    def size(self, name: str, seed: int) -> Size:
        return size_of(self.parts(name, seed))

    def min_size(self, name: str, seed: int) -> Size:
        """What `size` is known to reach, without running anything."""
        generator = self._generators.get(name.lower())
        return generator.least if isinstance(generator, SizedGenerator) else Size()

    def grid(self, name: str, seed: int) -> DensityGrid:
        made = self._run(name, seed)
        if not isinstance(made, DensityGrid):
            raise SceneError(f"{excerpt(name)} makes an object, and not a density grid")
        return made

    def _run(self, name: str, seed: int) -> Sequence[Part] | DensityGrid:
        """Names match in any letter case, as those of types do."""
        if not self._generators:
            raise SceneError(
                f"{excerpt(name)} is needed, and load_scene was given no generators; "
                "scenes.open_scene has the built-in ones"
            )
        key = name.lower()
        if key not in self._generators:
            known = ", ".join(self._generators)
            raise SceneError(f"unknown generator {excerpt(name)}; the generators are {known}")
        if (key, seed) not in self._made:
            made = self._generators[key](seed)
            self._made[key, seed] = (
                DensityGrid(made, generator=key, seed=seed) if isinstance(made, np.ndarray) else made
            )
        return self._made[key, seed]


def size_of(parts: Sequence[Part]) -> Size:
    shapes = [part.shape for part in parts if isinstance(part, SceneObject)]
    lights = [part for part in parts if not isinstance(part, SceneObject)]
    return Size(
        objects=len(shapes),
        triangles=sum(len(shape.triangles) for shape in set(shapes) if isinstance(shape, Mesh)),
        lights=len(lights),
        directional_lights=sum(light.is_infinite for light in lights),
    )
