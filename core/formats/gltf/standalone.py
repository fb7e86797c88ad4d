"""A glTF file as a scene of its own."""

import logging
from pathlib import Path
from urllib.parse import unquote

import numpy as np

from core.errors import located
from core.formats.gltf.container import URL, split_chunks
from core.formats.gltf.model import Model
from core.formats.gltf.options import GltfOptions
from core.formats.reading import beside, parse_json_object, read_file
from core.scene import Environment, Scene, Sky
from core.scene.framing import frame_box
from core.scene.scene import Origin, Placed
from core.scene.shapes import bounds_of
from core.settings import MAX_IMAGE_SIDE, RenderSettings

log = logging.getLogger(__name__)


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
    log.info("%s: glTF has no environment, so the default sky lights it; --env none turns it off", path)
    lights, file = tuple(model.lights(np.eye(4), options)), path.absolute()
    content = {"Objects": [{"TYPE": "mesh", "FILE": path.name, **option_keys(options)}]}
    return Scene(
        objects=objects,
        lights=lights,
        camera=camera,
        cameras=cameras,
        environment=Environment(Sky()),
        settings=RenderSettings(resolution=(width, height)),
        name=path.stem,
        files=model_files(file),
        origin=Origin(file=file, content=content, placed=(Placed(objects, lights),), objects=objects),
    )


def option_keys(options: GltfOptions) -> dict[str, object]:
    """The keys with which a scene file's `mesh` is read in the same way."""
    return {name.upper(): value for name, value in vars(options).items() if value is not None}


def model_files(path: Path) -> tuple[Path, ...]:
    """A model's file, and the buffers and images beside a `.gltf`. A `.glb` is taken to hold its own."""
    if path.suffix.lower() == ".glb":
        return (path,)
    with located(path):
        content = parse_json_object(split_chunks(read_file(path))[0])
    arrays = [array for key in ("buffers", "images") if isinstance(array := content.get(key), list)]
    uris = [item.get("uri") for array in arrays for item in array if isinstance(item, dict)]
    names = [unquote(uri) for uri in uris if uri and isinstance(uri, str) and not uri.startswith("data:")]
    return path, *dict.fromkeys(beside(path, name) for name in names if not URL.match(name))
