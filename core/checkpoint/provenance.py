"""What a frame was made from."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from core.checkpoint.hashes import scene_hashes
from core.errors import SceneError
from core.scene import Scene
from core.scene.camera import lens_name
from core.settings import SETTINGS, RenderSettings

# Raise this when the same scene and settings converge to another image, and not for a change of noise or
# speed alone. If only some scenes change, have `Provenance.of` give the others their old number, so that
# their files still resume. Release 1.0 ignores the number, so a file with any other than 1 also needs a later
# `FORMAT_VERSION` in core/formats/metadata.py.
ESTIMATOR_VERSION = 1


@dataclass(frozen=True, kw_only=True)
class Provenance:
    """Samples can be mixed only if they agree in the estimator, the settings and the hashes."""

    estimator: int  # Its version. A frame of any version can be read, and merged with its own kind.
    settings: RenderSettings
    hashes: Mapping[str, str]  # By the part of the scene.

    # These are for people to read.
    scene: str
    camera: Mapping[str, Any]

    @staticmethod
    def of(scene: Scene, settings: RenderSettings, hashes: Mapping[str, str] | None = None) -> "Provenance":
        """Hashing reads the whole scene, so a caller may bring `hashes` that it knows."""
        return Provenance(
            estimator=ESTIMATOR_VERSION,
            settings=settings,
            hashes=scene_hashes(scene) if hashes is None else hashes,
            scene=scene.name,
            camera=vars(scene.camera) | {"lens": lens_name(scene.camera.lens)},
        )

    def matches(self, other: "Provenance") -> bool:
        """Whether their samples are of the same frame, and so can be mixed."""
        return not self._differences(other)

    def require_same(self, other: "Provenance", other_name: str) -> None:
        """Raise a `SceneError` that names all that keeps their samples from being mixed."""
        if causes := self._differences(other):
            raise SceneError(f"it does not match {other_name}: {'; '.join(causes)}")

    def _differences(self, other: "Provenance") -> list[str]:
        if self.estimator != other.estimator:  # No flag can mend this, so other causes would only mislead.
            return [
                f"its samples are from version {self.estimator} of the estimator, not {other.estimator}, "
                "and the two converge to different images"
            ]
        causes = [
            f"{name} is {_spelled(self.settings, name)}, not {_spelled(other.settings, name)} "
            f"({SETTINGS[name].flag})"
            for name in self.settings.conflicts(other.settings)
        ]
        parts = [part for part, digest in self.hashes.items() if other.hashes.get(part, digest) != digest]
        return causes + [f"different {part.replace('_', ' ')}" for part in parts]


def _spelled(settings: RenderSettings, name: str) -> str:
    value = getattr(settings, name)
    if isinstance(value, bool):
        return "on" if value else "off"
    return "x".join(map(str, value)) if isinstance(value, tuple) else str(value)
