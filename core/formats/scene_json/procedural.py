"""Objects that are made by code. The file names a generator, and whoever loads the file supplies it."""

from collections.abc import Callable, Mapping, Sequence

from core.errors import SceneError
from core.formats.limits import Size
from core.formats.validation import excerpt
from core.scene import DirectionalLight, Light, Mesh, SceneObject

Part = SceneObject | Light

# From a seed to the parts of an object, in its own space. The same seed must give the same parts.
ObjectGenerator = Callable[[int], Sequence[Part]]


class Generators:
    """Runs a generator once for each seed, so that copies of an object share their meshes and textures."""

    def __init__(self, generators: Mapping[str, ObjectGenerator]) -> None:
        self._generators = {name.lower(): generator for name, generator in generators.items()}
        self._parts: dict[tuple[str, int], Sequence[Part]] = {}

    def parts(self, name: str, seed: int) -> Sequence[Part]:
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
        if (key, seed) not in self._parts:
            self._parts[key, seed] = self._generators[key](seed)
        return self._parts[key, seed]

    def size(self, name: str, seed: int) -> Size:
        parts = self.parts(name, seed)
        shapes = [part.shape for part in parts if isinstance(part, SceneObject)]
        return Size(
            objects=len(shapes),
            triangles=sum(len(shape.triangles) for shape in set(shapes) if isinstance(shape, Mesh)),
            lights=len(parts) - len(shapes),
            directional_lights=sum(isinstance(part, DirectionalLight) for part in parts),
        )
