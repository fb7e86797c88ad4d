"""A scene on the device, in parts that are uploaded again only when they change."""

import time
import traceback
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.device.compiler import compile_seconds
from core.errors import SceneError
from core.scene import Mesh, Scene
from core.scene.edits import Edit, small_edit
from core.settings import RenderSettings
from core.shading.lights.selection import ENVIRONMENT
from core.shading.world import World
from core.upload.environment import Panorama
from core.upload.materials import upload_albedos
from core.upload.media import UploadedMedia
from core.upload.objects import UploadedObjects
from core.upload.spectrum import upload_spectrum
from core.upload.trees import Trees

MAX_WALKED_WITHOUT_TREE = 2**13  # Each step of a walk tests all primitives, and no launch may take seconds.


class UploadedScene:
    """Takes over whatever `previous` holds that is still right. If this fails, `previous` stays whole.

    `shared` are the meshes to draw by instances.
    """

    def __init__(
        self, scene: Scene, settings: RenderSettings, shared: Sequence[Mesh], previous: "UploadedScene | None"
    ) -> None:
        start = time.perf_counter() - compile_seconds()
        self._scene, self._shared, self._builder = scene, shared, settings.bvh
        self._backdrop = scene.environment.source, settings.env_compensation
        if previous and previous._backdrop == self._backdrop:
            self._panorama: Panorama = previous._panorama
        else:
            self._panorama = Panorama(scene.environment, settings.env_compensation)

        edit = small_edit(previous._scene, scene) if previous and previous._shared == shared else None
        if previous and edit is not None:
            self._follow(previous, edit, settings)
        else:
            self._objects: UploadedObjects = UploadedObjects(scene, shared)
            self.load_seconds: float = time.perf_counter() - compile_seconds() - start
            self.trees: Trees = Trees(self._objects.shapes, settings.bvh)
            self.world = self._world(settings, previous)

    @property
    def is_dark(self) -> bool:
        is_lit = self.world.lights.first_lit == ENVIRONMENT or not self._objects.lighting.is_dark
        medium_glows = self._scene.medium is not None and self._scene.medium.glows
        return not (is_lit or medium_glows or self._objects.glows_without_lights)

    def _follow(self, previous: "UploadedScene", edit: Edit, settings: RenderSettings) -> None:
        """Of the trees, a small edit builds at most the world's anew."""
        before, placed = previous._objects, np.zeros(0, int)
        self._objects, self.trees, self.load_seconds = before, previous.trees, previous.load_seconds
        try:
            if edit:
                self._objects, placed = before.edited(self._scene, edit)
                self._objects.place(placed)
                self._objects.relight(self._scene, edit, before)
            if previous._builder != settings.bvh:
                self.trees = Trees(self._objects.shapes, settings.bvh)
            elif len(placed):
                self.trees = Trees(self._objects.shapes, settings.bvh, previous.trees.meshes)
            self.world = self._world(settings, previous)
        except BaseException as error:
            traceback.clear_frames(error.__traceback__)  # They hold what was allocated so far.
            before.place(placed)
            raise

    def _world(self, settings: RenderSettings, previous: "UploadedScene | None") -> World:
        objects, scene = self._objects, self._scene
        count = objects.shapes.storage.primitives
        if (
            settings.bvh == "none"
            and objects.materials.features.subsurface
            and count > MAX_WALKED_WITHOUT_TREE
        ):
            raise SceneError(
                f"{scene.name} has subsurface scattering and {count:,} primitives; "
                f"with --bvh none, the limit is {MAX_WALKED_WITHOUT_TREE:,}"
            )
        if previous and (previous._objects, previous._scene.medium) == (objects, scene.medium):
            self._media: UploadedMedia = previous._media
        else:
            users = objects.filled_by_slot if objects.materials.features.media else []
            self._media = UploadedMedia(scene, users, previous._media if previous else None)
        return World(
            self.trees.world.tree,
            replace(self.trees.shapes, textured=objects.materials.features.textured),
            objects.materials,
            objects.lighting.under(self._panorama, scene.environment, settings),
            self._media.seen_from(scene.camera),
            upload_albedos(),
            upload_spectrum(),
            objects.first_bulb,
            objects.diameter,
        )
