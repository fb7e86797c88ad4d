"""What a frame was made from."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from core.checkpoint.estimator import ESTIMATOR_VERSION, FIXES, PLAIN_PATH_TRACING, Fix, idle_settings
from core.checkpoint.hashes import MOTION_BLUR, scene_hashes
from core.checkpoint.misreading import misread_parts
from core.errors import SceneError
from core.scene import Scene
from core.scene.camera import lens_name
from core.settings import SETTINGS, RenderSettings, Unstated
from core.version import __version__

RELEASE_1_0 = "1.0.0"


@dataclass(frozen=True, kw_only=True)
class Provenance:
    """Samples can be mixed only if they agree in the estimator, the settings and the hashes."""

    estimator: int  # Its version. A frame of any version can be read, and merged with its own kind.
    settings: RenderSettings
    hashes: Mapping[str, str]  # By the part of the scene.
    idle_settings: frozenset[str] = frozenset()  # They cannot change this scene's samples, so may differ.
    release: str = __version__  # The one that took the samples.
    misread_parts: frozenset[str] = frozenset()  # Those that release 1.0 may have read otherwise.

    # These are for people to read.
    scene: str
    camera: Mapping[str, Any]
    fixes: tuple[Fix, ...] = ()  # Those that apply to the scene. A file does not hold them.

    @staticmethod
    def of(scene: Scene, settings: RenderSettings) -> "Provenance":
        """This reads the whole scene."""
        fixes = tuple(fix for fix in FIXES if fix.applies(scene, settings))
        return replace(
            Provenance.of_picture(scene, settings),
            estimator=max((fix.version for fix in fixes), default=1),
            hashes=scene_hashes(scene),
            idle_settings=idle_settings(scene),
            misread_parts=misread_parts(scene),
            fixes=fixes,
        )

    @staticmethod
    def of_picture(scene: Scene, settings: RenderSettings) -> "Provenance":
        """Give only what people read, for an image that cannot be resumed."""
        camera = vars(scene.camera) | {"lens": lens_name(scene.camera.lens)}
        return Provenance(
            estimator=ESTIMATOR_VERSION, settings=settings, hashes={}, scene=scene.name, camera=camera
        )

    @property
    def is_as_release_1_0(self) -> bool:
        """Whether that release converges to the same image, with the settings that it knows."""
        is_known = self.settings.has_alpha == self.settings.transparent and MOTION_BLUR not in self.hashes
        is_known = is_known and not (self.settings.clamp and self.settings.guiding)
        return is_known and self.estimator == 1 and _beyond_plain(self.settings) <= self.idle_settings

    def continuing(self, earlier: "Provenance") -> "Provenance":
        """Take over plain path tracing from `earlier`, whose command had no need to ask for it.

        A stated glass depth stays.
        """
        if _beyond_plain(earlier.settings) or _beyond_plain(self.settings) <= self.idle_settings:
            return self
        glass_depth = 0 if isinstance(self.settings.glass_depth, Unstated) else self.settings.glass_depth
        return replace(self, settings=replace(self.settings, caustics=False, glass_depth=glass_depth))

    def guided_as(self, earlier: "Provenance") -> "Provenance":
        """Guiding changes what a clamp removes, so a clamped frame that began without it stays so."""
        if self.settings.clamp and self.settings.guiding and not earlier.settings.guiding:
            return replace(self, settings=replace(self.settings, guiding=False))
        return self

    def as_deep_as(self, earlier: "Provenance") -> "Provenance":
        """A scene that release 1.0 misread may now ask for another depth, as one that scatters light does."""
        deep = replace(self, settings=replace(self.settings, depth=earlier.settings.depth))
        return deep if earlier.release == RELEASE_1_0 and self.other_parts(earlier) else self

    def succeeds(self, earlier: "Provenance") -> bool:
        """Whether an earlier release may have made that frame with the very command that made this one."""
        plain = replace(self, settings=replace(self.settings, caustics=False, glass_depth=0))
        return any(each.guided_as(earlier).is_same_shot(earlier) for each in (self, plain))

    def matches(self, other: "Provenance") -> bool:
        """Whether their samples are of the same frame, and so can be mixed."""
        return self.estimator == other.estimator and self.is_same_shot(other)

    def is_same_shot(self, other: "Provenance") -> bool:
        """Whether they agree in all but perhaps the estimator."""
        return not self._differences(other)

    def may_be_misread(self, later: "Provenance") -> bool:
        """Whether release 1.0 may have made it of the same files, since that read some into another scene."""
        is_same_command = self.scene == later.scene and self.is_same_shot(replace(later, hashes={}))
        is_unedited = later.misread_parts.issuperset(self.other_parts(later))
        return is_same_command and is_unedited and self.release == RELEASE_1_0

    def require_same(self, other: "Provenance", other_name: str) -> None:
        """Raise a `SceneError` that names what keeps their samples from being mixed."""
        if not self.matches(other):
            # Another scene may well have another estimator, so that is named only if all else agrees.
            causes = "; ".join(self._differences(other)) or self._other_estimator(other)
            raise SceneError(f"it does not match {other_name}: {causes}")

    def other_parts(self, other: "Provenance") -> list[str]:
        """Name the parts of the scene whose hashes differ."""
        parts = [part for part, digest in self.hashes.items() if other.hashes.get(part, digest) != digest]
        if self.hashes and other.hashes and (MOTION_BLUR in self.hashes) != (MOTION_BLUR in other.hashes):
            parts.append(MOTION_BLUR)
        return parts

    def _differences(self, other: "Provenance") -> list[str]:
        idle = self.idle_settings | other.idle_settings
        if not self.settings.clamp:  # Only then do guided samples converge to the same image as others.
            idle |= {"guiding"}
        causes = [
            f"{name} is {_spelled(self.settings, name)}, not {_spelled(other.settings, name)} "
            f"({SETTINGS[name].flag})"
            for name in self.settings.conflicts(other.settings)
            if name not in idle
        ]
        return causes + [f"different {part.replace('_', ' ')}" for part in self.other_parts(other)]

    def _other_estimator(self, other: "Provenance") -> str:
        versions = f"its samples are from version {self.estimator} of the estimator, not {other.estimator}"
        if faults := [fix.subject for fix in other.fixes if fix.version > self.estimator]:
            return f"{versions}, and that was wrong for {', and for '.join(faults)}"
        return f"{versions}, and the two converge to different images"


def _beyond_plain(settings: RenderSettings) -> set[str]:
    return {name for name, value in PLAIN_PATH_TRACING.items() if getattr(settings, name) != value}


def _spelled(settings: RenderSettings, name: str) -> str:
    value = getattr(settings, name)
    if isinstance(value, bool):
        return "on" if value else "off"
    return "x".join(map(str, value)) if isinstance(value, tuple) else str(value) or "none"
