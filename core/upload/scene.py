"""A scene on the device, in parts that are uploaded again only when they change."""

import traceback
from dataclasses import replace

import numpy as np

from core.device import Array
from core.device.compile_time import work_clock
from core.scene import Camera, Scene
from core.scene.arrays import Integers
from core.scene.catchers import catching_modes
from core.scene.change import Change
from core.scene.storage import Storage
from core.settings import RenderSettings
from core.shading.casters import Casters
from core.shading.catchers import Catchers
from core.shading.hit_filters import SolidPanes
from core.shading.lights.selection import ENVIRONMENT
from core.shading.shapes import Shapes
from core.shading.world import World
from core.upload.environment import UploadedEnvironment
from core.upload.materials import upload_albedos
from core.upload.media import UploadedMedia
from core.upload.objects import UploadedObjects
from core.upload.shapes import UploadedShapes
from core.upload.spectrum import upload_spectrum

# The environment counts as such a light, if its sampling has this pdf by solid angle anywhere.
SMALL_LIGHT_PDF = 3.0
TINY_LIGHT_PDF = 300.0


class UploadedScene:
    """All that kernels read of a scene, but for a tracer's structures.

    It lays out the primitives as `storage` says, and decides nothing itself. From `previous`, which has the
    state before `change`, it takes over whatever is still right. If this fails, `previous` stays whole.
    """

    def __init__(
        self,
        scene: Scene,
        settings: RenderSettings,
        storage: Storage,
        change: Change | None = None,
        previous: "UploadedScene | None" = None,
    ) -> None:
        start = work_clock()
        self.name = scene.name
        self.keeps_meshes = previous is not None and previous.shapes.storage is storage
        self.keeps_placements = self.keeps_meshes  # Whether every primitive lies where it did in `previous`.
        self.rewritten: Integers = np.zeros(0, int)  # The objects that it has changed in shared memory.
        self.moved: Integers = self.rewritten  # Those of them that have another place or another pose.
        try:
            self._environment: UploadedEnvironment = _environment(scene, settings, change, previous)
            if previous and change and self.keeps_meshes:
                self._objects: UploadedObjects = self._patched(previous._objects, scene, change)
                self.load_seconds: float = previous.load_seconds
            else:
                self._objects = UploadedObjects(scene, storage, previous._objects if previous else None)
                self.load_seconds = work_clock() - start
            self.shapes: UploadedShapes = self._objects.shapes
            catching = self._objects.catching_slots(catching_modes(scene.environment, settings))
            self.features = self._objects.materials.features.extended(
                has_free_glass_bounces=bool(settings.glass_depth) and self._objects.has_solid_glass,
                catches_shadows=bool(catching),
            )
            self._materials = self._objects.materials
            if self.features != self._materials.features:
                self._materials = replace(self._materials, features=self.features)
            self.catchers: Catchers | None = None
            if catching:
                self.catchers = self._objects.catchers(self._materials, catching)
            self._media: UploadedMedia = self._upload_media(scene, change, previous)
            # Shadow rays pass a backdrop, so none may go to the environment, most of which it hides.
            env_nee = settings.env_nee and not self._objects.has_backdrop
            lighting = self._objects.lighting
            self._lights = lighting.under(self._environment, scene.environment, env_nee, settings)
        except BaseException as error:
            traceback.clear_frames(error.__traceback__)  # They hold what was allocated so far.
            if previous:
                previous.restore(self.rewritten)
            raise
        self._camera = scene.camera
        self._is_posed = scene.moment is not None
        self._passes_solid_panes = settings.has_caustics
        self._peak_pdf = self._environment.peak_pdf if scene.environment.strength and env_nee else 0.0
        self._medium_glows = scene.medium is not None and scene.medium.glows

    @property
    def is_dark(self) -> bool:
        is_lit = self._lights.first_lit == ENVIRONMENT or not self._objects.lighting.is_dark
        return not (is_lit or self._medium_glows or self._objects.glows_without_lights)

    @property
    def animated(self) -> Integers:
        """The objects that are expected to move in every frame. In a posed scene, so are all bulbs."""
        is_animated = self.shapes.is_animated.copy()
        is_animated[self._objects.first_bulb :] = self._is_posed
        return np.flatnonzero(is_animated)

    def depends_on(self, camera: Camera) -> bool:
        """Whether a move of the camera to there matters: only where volume stacks are found from its eye."""
        may_be_in_glass = any(self._objects.may_be_in_glass(c.eye) for c in (self._camera, camera))
        return self.features.media or self._objects.lamp_may_be_in_glass or may_be_in_glass

    @property
    def has_caustics(self) -> bool:
        """Whether it has casters, and any light that photons could find better than paths do."""
        has_small_lights = not self._objects.lighting.is_dark or self._peak_pdf > SMALL_LIGHT_PDF
        return self._objects.has_casters and has_small_lights

    @property
    def has_tiny_lights(self) -> bool:
        """Whether it has a light that paths never or hardly ever hit."""
        return self._objects.lighting.has_tiny_lights or self._peak_pdf > TINY_LIGHT_PDF

    @property
    def casters(self) -> Casters:
        return self._objects.casters

    def world(self, shapes: Shapes) -> World:
        """Give the scene as kernels take it, with the shapes of its tracer."""
        objects = self._objects
        kinds = objects.pane_kinds if self._passes_solid_panes else None
        return World(
            replace(shapes, textured=self.features.textured),
            self._materials,
            self._lights,
            self._media.seen_from(
                self._camera, objects.may_be_in_glass(self._camera.eye), objects.lamp_may_be_in_glass
            ),
            upload_albedos(),
            upload_spectrum(),
            objects.first_bulb,
            SolidPanes(Array[int](0) if kinds is None else kinds),
            objects.has_casters,
            objects.diameter,
        )

    def restore(self, rewritten: Integers) -> None:
        """Undo what a successor that has failed wrote into the memory that the two share."""
        self._objects.place(rewritten)

    def _patched(self, before: UploadedObjects, scene: Scene, change: Change) -> UploadedObjects:
        if not (change.objects or change.lights):
            return before
        objects, rewrites = before.edited(scene, change)
        self.keeps_placements = not len(rewrites.moved)
        self.moved = rewrites.moved
        self.rewritten = np.union1d(rewrites.moved, rewrites.relabelled)
        objects.place(self.rewritten)
        objects.relight(scene, change, before)
        return objects

    def _upload_media(
        self, scene: Scene, change: Change | None, previous: "UploadedScene | None"
    ) -> UploadedMedia:
        if previous and change and previous._objects is self._objects and not change.medium:
            return previous._media
        filled = self._objects.filled_by_slot if self.features.media else []
        return UploadedMedia(scene, filled, previous._media if previous else None)


def _environment(
    scene: Scene, settings: RenderSettings, change: Change | None, previous: UploadedScene | None
) -> UploadedEnvironment:
    if previous and change and not (change.environment_source or "env_compensation" in change.settings):
        return previous._environment
    return UploadedEnvironment(scene.environment, settings.env_compensation)
