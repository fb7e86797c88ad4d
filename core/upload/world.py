"""A scene on the device, in parts that are uploaded again only when they change."""

import time

import numpy as np

from core.bvh.build import Bvh, build_bvh
from core.errors import SceneError
from core.scene import Material, Scene
from core.scene.traits import Traits
from core.shading.world import World
from core.upload.area_lights import upload_area_lights
from core.upload.environment import Panorama
from core.upload.lighting import combine_lights
from core.upload.materials import upload_albedos, upload_materials
from core.upload.shapes import bake_shapes

# Intersecting multiplies three lengths, and the product must fit in a float32.
SMALLEST_SCENE, FARTHEST_POINT = 1e-9, 1e10


class UploadedScene:
    """Takes over whatever `previous` holds that is still right. If this fails, `previous` stays whole."""

    def __init__(self, scene: Scene, builder: str, previous: "UploadedScene | None") -> None:
        start = time.perf_counter()
        self._scene, self._builder = scene, builder
        same_objects = previous if previous and previous._scene.objects == scene.objects else None
        self._objects: _Objects = same_objects._objects if same_objects else _Objects(scene)
        if previous and previous._scene.environment.source == scene.environment.source:
            self._panorama: Panorama = previous._panorama
        else:
            self._panorama = Panorama(scene.environment)
        self.load_seconds: float = same_objects.load_seconds if same_objects else time.perf_counter() - start

        objects = self._objects
        if same_objects and same_objects._builder == builder:
            self.bvh: Bvh = same_objects.bvh
        else:
            self.bvh = build_bvh(objects.shapes.geometry, builder)
        lights = combine_lights(
            objects.area_lights, objects.emitted_power, self._panorama, scene.environment, objects.radius
        )
        self.world = World(self.bvh.tree, objects.shapes, objects.materials, lights, upload_albedos())

    @property
    def is_dark(self) -> bool:
        lights = self.world.lights
        return lights.area_chance + lights.environment_chance == 0 and not self._objects.has_unlit


class _Objects:
    def __init__(self, scene: Scene) -> None:
        self.radius = _checked_radius(scene)
        indices: dict[Material, int] = {}
        baked = bake_shapes(
            scene.objects, [indices.setdefault(o.material, len(indices)) for o in scene.objects]
        )
        materials, traits = list(indices), Traits.of(scene.objects)
        self.area_lights, self.emitted_power = upload_area_lights(baked, materials)
        self.shapes = baked.upload(traits.textured)
        self.materials = upload_materials(materials, traits)
        self.has_unlit = any(material.unlit for material in materials)


def _checked_radius(scene: Scene) -> float:
    low, high = scene.bounds()
    size, reach = float(np.linalg.norm(high - low)), np.abs([low, high]).max()
    if reach > FARTHEST_POINT:
        raise SceneError(
            f"{scene.name} reaches {reach:.3g} units from the origin; the limit is {FARTHEST_POINT:g}"
        )
    if 0 < size < SMALLEST_SCENE:
        raise SceneError(f"{scene.name} is only {size:.3g} units across; the least is {SMALLEST_SCENE:g}")
    return size / 2
