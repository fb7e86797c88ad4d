"""Sharing a budget of device memory between the scene, the film and the wave.

When memory is short the wave shrinks first, since that costs only speed. Then repeated meshes are instanced
and not baked, and last the textures are downscaled. The queues are empty while a BVH is built, so the two
take turns in the same memory.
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
from core.integrator.tracing.tracer import TracerBytes
from core.integrator.tracing.tracers import tracer_class
from core.scene import Mesh, Scene, SceneObject
from core.scene.arrays import Integers
from core.scene.casters import casts_caustics
from core.scene.change import Change
from core.scene.instancing import shared_meshes
from core.scene.orientation import facing_outwards, facing_outwards_after
from core.scene.storage import Storage
from core.settings import RenderSettings
from core.util.text import logger

log = logger(__name__)

USABLE_SHARE = 0.9  # Of free memory. Kernels' code and stacks, and the window, need the rest.
WAVE_SHARE = 1 / 16  # Textures that must shrink anyway leave this much of their room to the wave.
MIN_GAIN = 0.1  # The share of the scene's memory that instancing must save, to be worth its time.


# The settings that decide the scene's tables on the device.
LAYOUT_SETTINGS = frozenset({"env_compensation", "bvh", "instancing"})


@dataclass(frozen=True)
class Contents:
    """A scene's objects as the device is to get them."""

    objects: tuple[SceneObject, ...]
    storage: Storage  # The very same for as long as the upload can be patched in place.
    emitters: int
    size: int  # In bytes, with textures and without the tracer's structures.
    upload: int  # The temporary bytes that uploading them takes beside that.
    casters: int  # The bytes that finding them takes, or 0 if nothing casts a caustic.
    has_shrunk_textures: bool = False
    is_animated: bool = False  # Then the halves of the tree are built apart, and copied together.

    @property
    def leaves(self) -> int:
        """The primitives and the instances that a tracer has to index."""
        return self.storage.primitives + len(self.storage.instances)


class MemoryPlan:
    """How a render fits its budget, in bytes. Making one allocates nothing, and may raise `SceneError`.

    `held` is the memory that the renderer has now, and can use again. `kept` are its contents, if they would
    serve. They stay while they fit, so that dragging the window's edge does not resample textures each time.
    `oriented` are the scene's objects with their solids the right way out, if those are known.
    """

    # How the plan differs from the one that it was made `after`.
    keeps_storage = False
    refits_textures = False
    alters_device_scene = True
    fits_beside_previous = False  # Whether what is new can be allocated before anything old is freed.

    def __init__(
        self,
        scene: Scene,
        settings: RenderSettings,
        held: int = 0,
        kept: Contents | None = None,
        oriented: tuple[SceneObject, ...] | None = None,
    ) -> None:
        self._scene = replace(scene, objects=facing_outwards(scene.objects) if oriented is None else oriented)
        self._settings = settings
        self.budget = settings.memory * MB or USABLE_SHARE * (driver().free_bytes() + held)
        self._film = sizes.film_bytes(settings)
        self._environment = sizes.environment_bytes(scene.environment)
        self.contents: Contents = kept if kept and self._fits(kept) else self._fitted_contents()

    @property
    def resident(self) -> int:
        """The bytes of all but the queues."""
        return self._resident(self.contents)

    @property
    def paths(self) -> float:
        """The largest wave that there is room for. Without a limit to memory, that is infinite."""
        return (self.budget - self.resident) / sizes.PATH

    @property
    def spare(self) -> float:
        """The bytes that neither building nor the smallest wave needs."""
        return self.budget - self._min_peak(self.contents)

    @property
    def photon_bytes(self) -> int:
        """The least that photons need of that room."""
        return self._photon_bytes(self.contents)

    def holds_after(self, change: Change) -> bool:
        """Whether just the same memory is needed after the change, as it is when only the camera moves."""
        before, after = change.settings_before, change.settings_after
        keeps_film = film_format(before) == film_format(after) and self._film == sizes.film_bytes(after)
        keeps_room = change.settings.isdisjoint({"memory", "caustics"})
        return keeps_film and keeps_room and not (change.alters_contents or _alters_layout(change))

    def after(self, change: Change, denoiser_holds: int = 0, passes_hold: int = 0) -> "MemoryPlan":
        """Make the plan that follows this one, given what the denoiser's library and render passes have."""
        # Plan the new state, with all that this one holds counted as free.
        change = self._with_oriented_objects(change)
        held = self.resident - sizes.denoiser_bytes(self._settings) + denoiser_holds + passes_hold
        kept = self._contents_after(change)
        plan = MemoryPlan(change.after, change.settings_after, held, kept, change.after.objects)

        # Keep the layout of the primitives, if the change can be patched into it.
        old, new = self.contents, plan.contents
        plan.refits_textures = new is not kept and (old.has_shrunk_textures or new.has_shrunk_textures)
        if not (change.is_structural or plan.refits_textures) and new.storage.is_same_layout(old.storage):
            plan.contents = new if new is kept else replace(new, storage=old.storage)
            plan.keeps_storage = True

        # Find whether what is new fits before anything old is freed.
        uploads_anew = not plan.keeps_storage or _alters_layout(change)
        plan.alters_device_scene = uploads_anew or change.alters_contents
        added = 0 if film_format(plan._settings) == film_format(self._settings) else plan._film
        if uploads_anew:
            added += plan.resident - plan._film + plan._building(plan.contents)
        elif change.alters_contents:
            added += plan._patching(change)
        plan.fits_beside_previous = self.resident + passes_hold + added <= plan.budget
        return plan

    def _with_oriented_objects(self, change: Change) -> Change:
        """Give the change as the device sees it, where a mesh that has to be flipped is another mesh."""
        before = self._scene.objects
        after = facing_outwards_after(change, before)
        if before is change.before.objects and after is change.after.objects:
            return change
        return replace(
            change, before=replace(change.before, objects=before), after=replace(change.after, objects=after)
        )

    def _contents_after(self, change: Change) -> Contents | None:
        """Give this plan's contents with the change's objects, or None if its layout no longer serves."""
        if change.is_structural or "memory" in change.settings:
            return None
        before, after = change.settings_before, change.settings_after
        may_share_others = (before.instancing, before.has_bvh) != (after.instancing, after.has_bvh)
        if may_share_others and shared_meshes(change.after.objects, after) != self.contents.storage.shared:
            return None
        if not change.objects:
            return self.contents
        objects = change.after.objects
        if not self.contents.storage.serves(objects, change.objects):
            return None
        if self.contents.has_shrunk_textures:
            objects = with_textures_of(self.contents.objects, objects, change.objects)
        old, new = change.before.objects, change.after.objects
        pairs = {(id(old[i].material), id(new[i].material)): i for i in change.objects}.values()
        if any(casts_caustics(old[i].material) != casts_caustics(new[i].material) for i in pairs):
            return replace(self.contents, objects=objects, casters=sizes.caster_bytes(new))
        return replace(self.contents, objects=objects)

    def _patching(self, change: Change) -> int:
        """Give the bytes that patching in a change holds beside the old scene."""
        contents = self.contents
        storage = self.contents.storage
        rebaked = np.intersect1d(np.array(change.objects, int), storage.baked)
        baking = _baking_bytes(contents.objects, rebaked)
        world_tree = self._tracer_bytes(contents.leaves - storage.shared_triangles)
        lights = sizes.light_build_bytes(contents.emitters)
        temporary = max(baking, world_tree.resident + world_tree.building, lights)
        return sizes.movable_bytes(len(storage.instances), contents.emitters) + temporary

    def _tracer_bytes(self, leaves: int) -> TracerBytes:
        return tracer_class(self._settings).memory(leaves, self._settings)

    def _resident(self, contents: Contents) -> int:
        tracer = self._tracer_bytes(contents.leaves).resident
        return sizes.SMALL_TABLES + self._film + self._environment + contents.size + tracer

    def _building(self, contents: Contents) -> int:
        tracer = self._tracer_bytes(contents.leaves)
        joining = tracer.resident + contents.leaves * sizes.LISTED_LEAF if contents.is_animated else 0
        return max(contents.upload, tracer.building + joining)

    def _photon_bytes(self, contents: Contents) -> int:
        has_photons = contents.casters and self._settings.caustics
        return contents.casters + sizes.photon_bytes(self._settings) if has_photons else 0

    def _min_peak(self, contents: Contents) -> int:
        tracing = sizes.MIN_WAVE * sizes.PATH + self._photon_bytes(contents)
        return self._resident(contents) + max(self._building(contents), tracing)

    def _fits(self, contents: Contents) -> bool:
        return self._min_peak(contents) <= self.budget

    def _bare_contents(self, instancing: str) -> Contents:
        """Lay out the contents, and count all but their textures."""
        objects = self._scene.objects
        lights = self._scene.lights
        with located(self._scene.name):
            storage = Storage.of(self._scene, replace(self._settings, instancing=instancing))
        emitters = int(storage.emitters.sum()) + sum(not light.has_bulb for light in lights)
        movable = sizes.movable_bytes(len(storage.instances), emitters)
        media = sizes.media_bytes(objects, self._scene.medium)
        baking = max(sizes.baking_bytes(storage.shared), _baking_bytes(objects, storage.baked))
        animated = sizes.animated_bytes(objects, storage)
        return Contents(
            objects,
            storage,
            emitters=emitters,
            size=sizes.object_bytes(objects, storage)
            + sizes.light_bytes(lights)
            + movable
            + media
            + animated,
            upload=max(baking, sizes.light_build_bytes(emitters)),
            casters=sizes.caster_bytes(objects),
            is_animated=bool(animated),
        )

    def _instanced_as_needed(self, room: float) -> Contents:
        """Lay out the contents.

        With too little room, `auto` instances every mesh that it can, if that helps.
        """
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
        """Fit the contents into the budget: by instancing, and then by downscaling textures."""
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
        return replace(
            bare,
            objects=shrink_textures(objects, images),
            size=bare.size + image_bytes(images),
            has_shrunk_textures=any(image.is_shrunk for image in images),
        )

    def _refusal(self, without_textures: int, min_textures: int, full_textures: int) -> SceneError:
        width, height = self._settings.resolution
        least = _in_mb(without_textures + min_textures)
        full = _in_mb(without_textures + full_textures)
        unshrunk = "" if full == least else f" ({full} with its textures at full size)"
        limit = "--memory allows" if self._settings.memory else f"{driver().name} can spare"
        return SceneError(
            f"{self._scene.name} needs {least} of device memory at {width}×{height}{unshrunk}, "
            f"and {limit} {self.budget // MB:,.0f} MB"
        )


def _baking_bytes(objects: Sequence[SceneObject], indices: Integers) -> int:
    """The bulbs that follow the objects are too small to count."""
    baked = [objects[index] for index in indices.tolist() if index < len(objects)]
    meshes = [cast(Mesh, placed.shape) for placed in baked if not placed.is_animated]
    return sizes.baking_bytes(meshes) + sizes.deforming_bytes(baked)


def _alters_layout(change: Change) -> bool:
    """Whether the environment's image or the tracer's structures have to be made anew."""
    return change.environment_source or not change.settings.isdisjoint(LAYOUT_SETTINGS)


def _in_mb(size: float) -> str:
    return f"{math.ceil(size / MB):,} MB"
