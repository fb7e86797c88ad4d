"""Sharing a budget between the scene, the film and the wave.

The wave gives way first, since it costs only speed. Then textures do. The queues are empty while a tree is
built, so the two take turns in the same room.
"""

import logging
import math
from dataclasses import dataclass, replace

from core.budget import sizes
from core.budget.sizes import MB
from core.budget.textures import halve_largest, image_bytes, images_of, shrink_textures
from core.device.backend import driver
from core.errors import SceneError
from core.integrator.schedule import LEAST_WAVE
from core.scene import Scene, SceneObject
from core.scene.bulbs import has_bulb
from core.settings import RenderSettings

log = logging.getLogger(__name__)

USABLE_SHARE = 0.9  # Of free memory. Kernels' code and stacks, and the window, need the rest.
WAVE_SHARE = (
    1 / 16
)  # Textures that must shrink anyway leave this much of their room, for a wave worth tracing.


@dataclass(frozen=True)
class Contents:
    """A scene's objects as the device is to get them."""

    objects: tuple[SceneObject, ...]
    primitives: int
    emitters: int
    size: int  # In bytes, with textures and without a tree.


class MemoryPlan:
    """How a render fits its budget, in bytes. Making one allocates nothing, and may raise `SceneError`.

    `previous` is what the renderer holds now. Its textures are kept while they fit, so that dragging the
    window's edge does not resample them over and over.
    """

    def __init__(self, scene: Scene, settings: RenderSettings, previous: "MemoryPlan | None") -> None:
        self._scene, self._settings = scene, settings
        self.budget = _budget(settings, held=previous.resident if previous else 0)
        self._film = math.prod(settings.resolution) * sizes.PIXEL
        self._environment = sizes.environment_bytes(scene.environment)
        if previous and previous._has_contents_for(scene, settings) and self._fits(previous.contents):
            self.contents: Contents = previous.contents
        else:
            self.contents = self._fitted_contents()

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
        ours, theirs = ((p.contents, *_uploads(p._scene, p._settings)) for p in (self, other))
        return ours == theirs

    def fits_beside(self, old: "MemoryPlan") -> bool:
        """Whether what is new in this plan can be allocated before anything of `old` is freed."""
        added = 0 if self._settings.resolution == old._settings.resolution else self._film
        if not self.same_upload(old):
            added += self.resident - self._film + self._build(self.contents)
        return old.resident + added <= self.budget

    def _has_contents_for(self, scene: Scene, settings: RenderSettings) -> bool:
        ours = self._scene.objects, self._scene.lights, self._settings.memory
        return (scene.objects, scene.lights, settings.memory) == ours

    def _resident(self, contents: Contents) -> int:
        tree = 0 if self._settings.bvh == "none" else sizes.tree_bytes(contents.primitives)
        return sizes.SMALL_TABLES + self._film + self._environment + contents.size + tree

    def _build(self, contents: Contents) -> int:
        tree = 0 if self._settings.bvh == "none" else sizes.build_bytes(contents.primitives)
        return max(tree, sizes.light_build_bytes(contents.emitters))

    def _least_peak(self, contents: Contents) -> int:
        return self._resident(contents) + max(self._build(contents), LEAST_WAVE * sizes.PATH)

    def _fits(self, contents: Contents) -> bool:
        return self._least_peak(contents) <= self.budget

    def _fitted_contents(self) -> Contents:
        objects, lights = self._scene.objects, self._scene.lights
        bare = Contents(
            objects,
            sizes.primitive_count(objects) + sum(map(has_bulb, lights)),
            sizes.emitter_count(objects) + len(lights),
            sizes.object_bytes(objects) + sizes.light_bytes(lights),
        )
        images = images_of(objects)
        room = self.budget - self._least_peak(bare)
        full_size = image_bytes(images)
        if full_size > room:
            images = halve_largest(images, room * (1 - WAVE_SHARE))
            if image_bytes(images) > room:
                raise self._refusal(self._least_peak(bare), image_bytes(images), full_size)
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

    def _refusal(self, without_textures: int, least_textures: int, full_textures: int) -> SceneError:
        width, height = self._settings.resolution
        least, full = _in_mb(without_textures + least_textures), _in_mb(without_textures + full_textures)
        unshrunk = "" if full == least else f" ({full} with its textures at full size)"
        limit = "--memory allows" if self._settings.memory else f"{driver().name} can spare"
        return SceneError(
            f"{self._scene.name} needs {least} of device memory at {width}×{height}{unshrunk}, "
            f"and {limit} {self.budget // MB:,.0f} MB"
        )


def _budget(settings: RenderSettings, held: int) -> float:
    return settings.memory * MB or USABLE_SHARE * (driver().free_bytes() + held)


def _demands(scene: Scene, settings: RenderSettings) -> tuple[object, ...]:
    """All that a plan depends on."""
    return scene.objects, settings.resolution, settings.memory, *_uploads(scene, settings)


def _uploads(scene: Scene, settings: RenderSettings) -> tuple[object, ...]:
    """What decides the tables on the device, beside the objects."""
    return scene.lights, scene.environment.source, settings.env_compensation, settings.bvh


def _in_mb(size: float) -> str:
    return f"{math.ceil(size / MB):,} MB"
