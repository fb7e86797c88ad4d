"""Objects that are made by code. The file names a generator, and whoever loads the file supplies it."""

from collections.abc import Callable, Mapping, Sequence

from core.errors import SceneError
from core.formats.validation import excerpt
from core.scene import SceneObject

# From a seed to the parts of an object, in its own space. The same seed must give the same parts.
ObjectGenerator = Callable[[int], Sequence[SceneObject]]


class Generators:
    """Runs a generator once for each seed, so that copies of an object share their meshes and textures."""

    def __init__(self, generators: Mapping[str, ObjectGenerator]) -> None:
        self._generators = {name.lower(): generator for name, generator in generators.items()}
        self._parts: dict[tuple[str, int], Sequence[SceneObject]] = {}

    def parts(self, name: str, seed: int) -> Sequence[SceneObject]:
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
