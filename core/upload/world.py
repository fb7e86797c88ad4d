"""A scene on the device, in parts that are uploaded again only when they change."""

import time

import numpy as np

from core.bvh.build import Bvh, build_bvh
from core.errors import SceneError
from core.scene import Material, PointLight, Scene
from core.scene.bulbs import bulbs_of
from core.scene.traits import Traits
from core.settings import RenderSettings
from core.shading.lights.selection import ENVIRONMENT
from core.shading.world import World
from core.upload.environment import Panorama
from core.upload.lighting import Lighting
from core.upload.local_lights import find_emitters, upload_local_lights
from core.upload.materials import upload_albedos, upload_materials
from core.upload.shapes import bake_shapes

# Intersecting multiplies three lengths, and the product must fit in a float32.
SMALLEST_SCENE, FARTHEST_POINT = 1e-9, 1e10


class UploadedScene:
    """Takes over whatever `previous` holds that is still right. If this fails, `previous` stays whole."""

    def __init__(self, scene: Scene, settings: RenderSettings, previous: "UploadedScene | None") -> None:
        start = time.perf_counter()
        self._contents, self._builder = (scene.objects, scene.lights), settings.bvh
        self._backdrop = scene.environment.source, settings.env_compensation
        same_objects = previous if previous and previous._contents == self._contents else None
        self._objects: _Objects = same_objects._objects if same_objects else _Objects(scene)
        if previous and previous._backdrop == self._backdrop:
            self._panorama: Panorama = previous._panorama
        else:
            self._panorama = Panorama(scene.environment, settings.env_compensation)
        self.load_seconds: float = same_objects.load_seconds if same_objects else time.perf_counter() - start

        objects = self._objects
        if same_objects and same_objects._builder == settings.bvh:
            self.bvh: Bvh = same_objects.bvh
        else:
            self.bvh = build_bvh(objects.shapes.geometry, settings.bvh)
        lights = objects.lighting.under(self._panorama, scene.environment, settings)
        self.world = World(
            self.bvh.tree,
            objects.shapes,
            objects.materials,
            lights,
            upload_albedos(),
            objects.first_bulb,
            objects.diameter,
        )

    @property
    def is_dark(self) -> bool:
        is_lit = self.world.lights.first_lit == ENVIRONMENT or not self._objects.lighting.is_dark
        return not is_lit and not self._objects.has_unlit


class _Objects:
    def __init__(self, scene: Scene) -> None:
        lamps = [light for light in scene.lights if isinstance(light, PointLight)]
        self.diameter, bulbs = _checked_diameter(scene, lamps), bulbs_of(lamps)
        objects, traits = scene.objects + bulbs, Traits.of(scene)
        indices: dict[Material, int] = {}
        baked = bake_shapes(objects, [indices.setdefault(o.material, len(indices)) for o in objects])
        self.first_bulb = len(baked.primitives) - len(bulbs)
        emitters = find_emitters(baked, objects, lamps)
        self.shapes = baked.upload(traits.textured)
        self.materials = upload_materials(list(indices), traits)
        local, groups = upload_local_lights(emitters, lamps, self.shapes, self.materials)
        self.lighting = Lighting(local, groups, scene.lights, objects)
        self.has_unlit = any(material.unlit for material in indices)


def _checked_diameter(scene: Scene, lamps: list[PointLight]) -> float:
    low, high = scene.bounds()
    size, reach = float(np.linalg.norm(high - low)), np.abs([low, high]).max()
    reach = max([reach, *(max(map(abs, lamp.position)) + lamp.radius for lamp in lamps)])
    if reach > FARTHEST_POINT:
        raise SceneError(
            f"{scene.name} reaches {reach:.3g} units from the origin; the limit is {FARTHEST_POINT:g}"
        )
    if 0 < size < SMALLEST_SCENE:
        raise SceneError(f"{scene.name} is only {size:.3g} units across; the least is {SMALLEST_SCENE:g}")
    return size
