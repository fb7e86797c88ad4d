"""The difference between two states of a scene. All that follows an edit asks this what has changed.

Scenes are frozen, and an edit keeps the very objects that it leaves alone, so comparing them is mostly a test
of identity. Each answer is worked out when it is first asked for, since a moving camera asks in every frame.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import compress, count
from operator import is_not
from typing import Any

from core.scene.bulbs import bulb_shape
from core.scene.medium import Medium
from core.scene.scene import Scene
from core.scene.shapes import SceneObject
from core.settings import SETTINGS, RenderSettings

# The settings that change how long a sample takes, and not the sample.
SPEED_SETTINGS = frozenset(
    {"sort", "sort_key", "scheduler", "compact", "tracer", "bvh", "instancing", "wave_size", "memory"}
)
LONGEST_FRAME = 0.25  # Seconds. A longer step through an animation is a jump.


@dataclass(frozen=True, eq=False)
class Change:
    before: Scene
    after: Scene
    settings_before: RenderSettings
    settings_after: RenderSettings
    refits_textures: bool = False  # Whether the memory budget has given the textures other sizes.

    @staticmethod
    def between(before: Scene, after: Scene) -> "Change":
        """The change of two scenes with their own settings."""
        return Change(before, after, before.settings, after.settings)

    # What differs.

    @cached_property
    def camera(self) -> bool:
        return self.before.camera != self.after.camera

    @cached_property
    def environment(self) -> bool:
        return self.before.environment != self.after.environment

    @cached_property
    def environment_source(self) -> bool:
        """Whether more than the environment's strength and rotation differs."""
        return self.before.environment.source != self.after.environment.source

    @cached_property
    def medium(self) -> bool:
        """Whether the medium that fills the whole scene differs."""
        return self.before.medium != self.after.medium

    @cached_property
    def objects(self) -> list[int]:
        """The indices at which both scenes have an object, and not the same one."""
        return _differing(self.before.objects, self.after.objects)

    @cached_property
    def lights(self) -> list[int]:
        """The indices at which both scenes have a light, and not an equal one."""
        return _differing(self.before.lights, self.after.lights)

    @cached_property
    def settings(self) -> frozenset[str]:
        """The names of the settings that differ."""
        before, after = self.settings_before, self.settings_after
        if before is after:
            return frozenset()
        return frozenset(name for name in SETTINGS if getattr(before, name) != getattr(after, name))

    @cached_property
    def shutter(self) -> bool:
        """Whether other motion falls into the open shutter."""
        return _open_shutter(self.before) != _open_shutter(self.after)

    # What follows from that.

    @cached_property
    def is_structural(self) -> bool:
        """Whether a table on the device changes its size, so that it cannot be patched in place.

        That is so if objects, lights, bulbs, grids or the scene's medium come or go, or if an object changes
        its shape or its images, starts or stops emitting, gains or loses its surface, or starts or stops
        being animated.
        """
        before, after = self.before, self.after
        if (len(before.objects), len(before.lights)) != (len(after.objects), len(after.lights)):
            return True
        if _medium_layout(before.medium) != _medium_layout(after.medium):
            return True
        pairs = [(before.objects[index], after.objects[index]) for index in self.objects]
        by_materials = {(id(old.material), id(new.material)): (old, new) for old, new in pairs}
        return (
            any(old.shape != new.shape or _motion_layout(old) != _motion_layout(new) for old, new in pairs)
            or any(_material_layout(old) != _material_layout(new) for old, new in by_materials.values())
            or any(bulb_shape(before.lights[i]) != bulb_shape(after.lights[i]) for i in self.lights)
        )

    @property
    def alters_contents(self) -> bool:
        """Whether any object or light differs, on the host or as it fits on the device."""
        return self.is_structural or self.refits_textures or bool(self.objects or self.lights)

    @property
    def alters_scene(self) -> bool:
        """Whether anything differs that the image depends on, apart from the settings."""
        return self.camera or self.environment or self.medium or self.shutter or self.alters_contents

    @property
    def restarts_image(self) -> bool:
        """Whether the samples so far are no longer samples of the image."""
        return self.alters_scene or (
            bool(self.settings) and self.settings_before.restarts(self.settings_after)
        )

    @property
    def alters_look(self) -> bool:
        """Whether surfaces may look different, and are not just seen from elsewhere or at another size."""
        lens = self.before.camera.lens_settings != self.after.camera.lens_settings
        return lens or self.alters_contents or self._alters_lighting

    @property
    def plays_on(self) -> bool:
        """Whether an animation has gone on by about a frame, and nothing else has changed the look."""
        before, after = self.before.moment, self.after.moment
        if not (
            before and after and (before.document, before.animation) == (after.document, after.animation)
        ):
            return False
        return 0 < after.seconds - before.seconds <= LONGEST_FRAME and not self._alters_lighting

    @property
    def _alters_lighting(self) -> bool:
        """Whether the environment, the scene's medium or a setting makes the same objects look different."""
        settings = {*self.settings_before.conflicts(self.settings_after)} if self.settings else set()
        return self.environment or self.medium or bool(settings - {"resolution"})

    @property
    def alters_speed(self) -> bool:
        return not self.settings.isdisjoint(SPEED_SETTINGS)

    @property
    def is_edit(self) -> bool:
        """Whether the user has changed what a scene file holds. Looking around is no edit.

        This never walks the objects or the lights, so it takes no longer for a million of them.
        """
        before, after = self.before, self.after
        has_new_contents = before.objects is not after.objects or before.lights is not after.lights
        has_new_nodes = before.document.nodes is not after.document.nodes
        has_new_cameras = before.cameras != after.cameras
        old, new = before.document, after.document
        has_new_clips = (old.own_clips, old.looping) != (new.own_clips, new.looping)
        has_new_parts = has_new_contents or has_new_nodes or has_new_cameras or has_new_clips
        return has_new_parts or self.environment or self.medium


def _differing(before: tuple[Any, ...], after: tuple[Any, ...]) -> list[int]:
    if before is after:
        return []
    replaced = compress(count(), map(is_not, before, after))
    return [index for index in replaced if before[index] != after[index]]


def _open_shutter(scene: Scene) -> tuple[object, ...]:
    moment = scene.moment
    return (
        (moment.seconds, moment.shutter, moment.animation, moment.document)
        if moment and moment.shutter
        else ()
    )


def _medium_layout(medium: Medium | None) -> tuple[object, ...]:
    return () if medium is None else (medium.grid,)


def _motion_layout(placed: SceneObject) -> tuple[object, ...]:
    return placed.is_animated, placed.pose and placed.pose.deformer


def _material_layout(placed: SceneObject) -> tuple[object, ...]:
    material = placed.material
    volume = material.surfaceless, material.filling and material.filling.grid
    images = {slot: texture.original for slot, texture in material.textures.items()}
    return images, bool(material.anisotropy), any(material.emission), *volume
