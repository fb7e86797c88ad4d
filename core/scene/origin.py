"""What a scene remembers of its file, so that it can be saved."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from core.scene.lights import Light
from core.scene.material import Material
from core.scene.shapes import SceneObject


@dataclass(frozen=True, eq=False)
class Placed:
    """What one entry of a file's `Objects` brings, before its overrides."""

    objects: tuple[SceneObject, ...]
    lights: tuple[Light, ...]


@dataclass(frozen=True, eq=False, kw_only=True)
class Origin:
    """A scene as it was read. Saving writes how a scene differs from this, and never changes it."""

    file: Path  # Absolute.
    content: Mapping[str, Any]  # As scene JSON, with the options that it was loaded with.
    stated_objects: Sequence[Mapping[str, Any]]  # The entries of `Objects`, without those options.
    placed: tuple[Placed, ...]  # One for each entry of `Objects`.
    objects: tuple[SceneObject, ...]  # After the overrides.
    materials: Mapping[str, Material] = field(default_factory=dict)  # Those of `Materials`.
    lights: tuple[Light, ...] = ()  # Those of `Lights`.
