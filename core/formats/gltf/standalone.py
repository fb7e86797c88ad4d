"""A glTF file as a scene of its own."""

from pathlib import Path

import numpy as np

from core.errors import located
from core.formats.gltf.model import Model
from core.formats.gltf.options import GltfOptions
from core.scene import Environment, Scene, Sky
from core.scene.framing import frame_box
from core.scene.origin import Origin, Placed
from core.scene.shapes import bounds_of
from core.settings import MAX_IMAGE_SIDE, RenderSettings
from core.util.text import logger

log = logger(__name__)


def load_gltf_scene(path: Path, options: GltfOptions) -> Scene:
    """A model by itself, seen by its first camera or by one that frames it, under the default sky."""
    model = Model(path)
    with located(path):
        options.check_variant(model.variants)
    objects = tuple(model.objects(np.eye(4), options=options))
    bounds = bounds_of(objects)
    cameras = tuple(model.cameras(bounds))
    width, height = RenderSettings.resolution
    with located(path):
        camera = cameras[0] if cameras else frame_box(*bounds, aspect=width / height)
    if camera.aspect:
        width = min(max(round(height * camera.aspect), 1), MAX_IMAGE_SIDE)
    notice = "%s: glTF has no environment, so the default sky lights it; --env none turns it off"
    log.info(notice, path, extra={"is_about_the_sky": True})
    lights, file = tuple(model.lights(np.eye(4), options)), path.absolute()
    entry = {"TYPE": "mesh", "FILE": path.name}
    content = {"Objects": [entry | options.as_keys()]}
    return Scene(
        objects=objects,
        lights=lights,
        camera=camera,
        cameras=cameras,
        environment=Environment(Sky()),
        settings=RenderSettings(resolution=(width, height)),
        name=path.stem,
        files=tuple(part.absolute() for part in model.files),
        origin=Origin(
            file=file,
            content=content,
            stated_objects=[entry],
            placed=(Placed(objects, lights),),
            objects=objects,
        ),
    )
