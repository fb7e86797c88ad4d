"""Sharing a budget between the scene, the film and the wave.

The wave gives way first, since it costs only speed. Then baked copies of meshes do, and then textures.
The queues are empty while a tree is built, so the two take turns in the same room.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from core.budget import sizes
from core.budget.sizes import MB
from core.budget.textures import halve_largest, image_bytes, images_of, shrink_textures, with_textures_of
from core.device.backend import driver
from core.errors import SceneError, located
from core.film.film import film_format
from core.render.wave_sizing import MIN_WAVE
from core.scene import Mesh, Scene, SceneObject
from core.scene.arrays import Integers
from core.scene.bulbs import has_bulb
from core.scene.edits import Edit, medium_demands, small_edit
from core.scene.instancing import shared_meshes
from core.scene.storage import Storage
from core.settings import RenderSettings
from core.util.text import logger

log = logger(__name__)

USABLE_SHARE = 0.9  # Of free memory. Kernels' code and stacks, and the window, need the rest.
WAVE_SHARE = 1 / 16  # Textures that must shrink anyway leave this much of their room to the wave.
MIN_GAIN = 0.1  # The share of the scene's memory that instancing must save, to be worth its time.


@dataclass(frozen=True)
class Contents:
    """A scene's objects as the device is to get them."""

    objects: tuple[SceneObject, ...]
    storage: Storage  # The very same for as long as edits are small.
    primitives: int  # With the bulbs of lights.
    members: int  # Of all trees.
    emitters: int
    size: int  # In bytes, with textures and without trees.
    upload: int  # What uploading them holds beside that.


class MemoryPlan:
    """How a render fits its budget, in bytes. Making one allocates nothing, and may raise `SceneError`.

    `previous` is what the renderer holds now. Its textures are kept while they fit, so that dragging the
    window's edge does not resample them over and over. `denoiser_holds` is what its library has now.
    """

    def __init__(
        self, scene: Scene, settings: RenderSettings, previous: "MemoryPlan | None", denoiser_holds: int = 0
    ) -> None:
        self._scene, self._settings = scene, settings
        arrays = previous.resident - sizes.denoiser_bytes(previous._settings) if previous else 0
        self.budget = _budget(settings, held=arrays + denoiser_holds)
        self._film = sizes.film_bytes(settings)
        self._environment = sizes.environment_bytes(scene.environment)
        edit = small_edit(previous._scene, scene) if previous else None
        self._edited = np.array(edit.objects if edit else [], int)
        kept = previous._contents_for(scene, settings, edit) if previous and edit is not None else None
        self.contents: Contents = kept if kept and self._fits(kept) else self._fitted_contents()

    @property
    def resident(self) -> int:
        """All but the queues."""
        return self._resident(self.contents)

    @property
    def paths(self) -> float:
        """The largest wave that there is room for. Without a limit to memory, that is infinite."""
        return (self.budget - self.resident) / sizes.PATH

    def serves(self, scene: Scene, settings: RenderSettings) -> bool:
        """Whether these need just the same memory. It is quick, since a moving camera asks every frame."""
        return _demands(scene, settings) == _demands(self._scene, self._settings)

    def same_upload(self, other: "MemoryPlan") -> bool:
        """Whether the two have the same objects, environment and tree on the device."""
        ours, theirs = ((plan.contents.objects, plan._scene.lights) for plan in (self, other))
        return ours == theirs and self._same_but_for_edits(other)

    def fits_beside(self, old: "MemoryPlan") -> bool:
        """Whether what is new in this plan can be allocated before anything of `old` is freed."""
        added = 0 if film_format(self._settings) == film_format(old._settings) else self._film
        if not self._same_but_for_edits(old):
            added += self.resident - self._film + self._build(self.contents)
        elif not self.same_upload(old):
            added += self._editing()
        return old.resident + added <= self.budget

    def _editing(self) -> int:
        """What following a small edit holds beside the old scene."""
        contents, storage = self.contents, self.contents.storage
        members, builder = contents.members - storage.shared_triangles, self._settings.bvh
        baking = sizes.baking_bytes(_meshes(contents.objects, np.intersect1d(self._edited, storage.baked)))
        building = sizes.tree_bytes(members, builder) + sizes.build_bytes(members, builder)
        lights = sizes.light_build_bytes(contents.emitters)
        return sizes.movable_bytes(len(storage.instances), contents.emitters) + max(baking, building, lights)

    def _same_but_for_edits(self, other: "MemoryPlan") -> bool:
        ours, theirs = ((p.contents.storage, *_uploads(p._scene, p._settings)) for p in (self, other))
        return ours == theirs

    def _contents_for(self, scene: Scene, settings: RenderSettings, edit: Edit) -> Contents | None:
        """This plan's, if they serve for these after a small edit."""
        ours = self._settings
        if settings.memory != ours.memory:
            return None
        may_share_others = len({(s.instancing, s.bvh == "none") for s in (settings, ours)}) > 1
        if may_share_others and shared_meshes(scene.objects, settings) != self.contents.storage.shared:
            return None
        if not edit.objects:
            return self.contents
        if self.contents.objects is self._scene.objects:
            return replace(self.contents, objects=scene.objects)
        return replace(
            self.contents, objects=with_textures_of(self.contents.objects, scene.objects, edit.objects)
        )

    def _trees(self, contents: Contents) -> int:
        return sizes.tree_bytes(contents.members, self._settings.bvh)

    def _resident(self, contents: Contents) -> int:
        return sizes.SMALL_TABLES + self._film + self._environment + contents.size + self._trees(contents)

    def _build(self, contents: Contents) -> int:
        return max(contents.upload, sizes.build_bytes(contents.members, self._settings.bvh))

    def _min_peak(self, contents: Contents) -> int:
        return self._resident(contents) + max(self._build(contents), MIN_WAVE * sizes.PATH)

    def _fits(self, contents: Contents) -> bool:
        return self._min_peak(contents) <= self.budget

    def _bare_contents(self, instancing: str) -> Contents:
        """Without textures."""
        objects, lights = self._scene.objects, self._scene.lights
        with located(self._scene.name):
            storage = Storage(objects, shared_meshes(objects, replace(self._settings, instancing=instancing)))
        primitives = storage.primitives + sum(map(has_bulb, lights))
        emitters = int(storage.emitters.sum()) + len(lights)
        movable = sizes.movable_bytes(len(storage.instances), emitters)
        media = sizes.media_bytes(objects, self._scene.medium)
        baking = max(sizes.baking_bytes(storage.shared), sizes.baking_bytes(_meshes(objects, storage.baked)))
        return Contents(
            objects,
            storage,
            primitives,
            members=primitives + len(storage.instances),
            emitters=emitters,
            size=sizes.object_bytes(objects, storage) + sizes.light_bytes(lights) + movable + media,
            upload=max(baking, sizes.light_build_bytes(emitters)),
        )

    def _instanced_as_needed(self, room: float) -> Contents:
        """Where there is too little room, `auto` shares every mesh that it can, if that helps."""
        if self._settings.instancing != "auto":
            return self._bare_contents(self._settings.instancing)
        try:
            usual = self._bare_contents("auto")
        except SceneError:
            return self._bare_contents("always")
        if self._min_peak(usual) <= room:
            return usual
        lean = self._bare_contents("always")
        return lean if self._min_peak(lean) < (1 - MIN_GAIN) * self._min_peak(usual) else usual

    def _fitted_contents(self) -> Contents:
        objects = self._scene.objects
        images = images_of(objects)
        bare = self._instanced_as_needed(self.budget - image_bytes(images))
        room = self.budget - self._min_peak(bare)
        full_size = image_bytes(images)
        if full_size > room:
            images = halve_largest(images, room * (1 - WAVE_SHARE))
            if image_bytes(images) > room:
                raise self._refusal(self._min_peak(bare), image_bytes(images), full_size)
            log.info(
                "%s: to fit in %s of device memory, %d of %d textures are shrunk, from %s in all to %s.",
                self._scene.name,
                _in_mb(self.budget),
                sum(image.is_shrunk for image in images),
                len(images),
                _in_mb(full_size),
                _in_mb(image_bytes(images)),
            )
        return replace(bare, objects=shrink_textures(objects, images), size=bare.size + image_bytes(images))

    def _refusal(self, without_textures: int, min_textures: int, full_textures: int) -> SceneError:
        width, height = self._settings.resolution
        least, full = _in_mb(without_textures + min_textures), _in_mb(without_textures + full_textures)
        unshrunk = "" if full == least else f" ({full} with its textures at full size)"
        limit = "--memory allows" if self._settings.memory else f"{driver().name} can spare"
        return SceneError(
            f"{self._scene.name} needs {least} of device memory at {width}×{height}{unshrunk}, "
            f"and {limit} {self.budget // MB:,.0f} MB"
        )


def _meshes(objects: Sequence[SceneObject], indices: Integers) -> list[Mesh]:
    return [cast(Mesh, objects[index].shape) for index in indices.tolist()]


def _budget(settings: RenderSettings, held: int) -> float:
    return settings.memory * MB or USABLE_SHARE * (driver().free_bytes() + held)


def _demands(scene: Scene, settings: RenderSettings) -> tuple[object, ...]:
    """All that a plan depends on."""
    return (
        scene.objects,
        scene.lights,
        film_format(settings),
        sizes.film_bytes(settings),
        settings.memory,
        *_uploads(scene, settings),
    )


def _uploads(scene: Scene, settings: RenderSettings) -> tuple[object, ...]:
    """What decides the tables on the device, beside the objects and lights."""
    return (
        scene.environment.source,
        medium_demands(scene.medium),
        settings.env_compensation,
        settings.bvh,
        settings.instancing,
    )


def _in_mb(size: float) -> str:
    return f"{math.ceil(size / MB):,} MB"
