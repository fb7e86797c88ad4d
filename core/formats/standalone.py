"""A model file as a scene of its own."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from core.errors import located
from core.formats.coplanar import before_lifting
from core.formats.far_origin import far_origin
from core.formats.import_options import ImportOptions
from core.formats.importers import Importer, open_model, to_scene_space
from core.formats.models import read_model
from core.scene import Camera, Environment, Scene, Sky
from core.scene.arrays import Floats
from core.scene.document import IDENTITY, Document, Group, Node, SourceFile
from core.scene.framing import frame_box
from core.scene.near_planes import without_idle_near_planes
from core.scene.rooms import dark_room_walls, light_tight_shell
from core.scene.shapes import bounds_of
from core.scene.subject import subject_bounds
from core.scene.transforms import translation
from core.settings import MAX_IMAGE_SIDE, RenderSettings
from core.util.text import logger

log = logger(__name__)


def load_model_scene(path: Path, options: ImportOptions) -> Scene:
    """A model without a camera gets one that frames it, and one without an environment gets the sky."""
    model = open_model(path)
    with located(path):
        options.check_variant(model.variants)
    transform = to_scene_space(model, options)
    brought = read_model(model, options)
    entry: dict[str, object] = {"TYPE": "mesh", "FILE": path.name} | options.as_keys()

    # A room without a camera is framed from outside. Without a lamp either, it would be black.
    walls = [] if options.back_faces or model.size.lights else dark_room_walls(brought.objects)
    if walls and not _cameras(model, transform, bounds_of(walls)):
        warning = "%s: %.80r shuts out the sky, so the room's walls cast no shadows; see --back-faces"
        log.warning(warning, path, walls[0].name)
        entry["BACK_FACES"] = "cutaway"
        brought = read_model(model, replace(options, back_faces="cutaway"))
    brought = replace(brought, overruled=dict.fromkeys(options.as_keys()))

    # A model at map coordinates is moved to the origin.
    offset = IDENTITY
    subject = subject_bounds(brought.objects)
    if (far := far_origin(*subject)).any():
        log.info("%s: it lies far out, so the origin is moved to (%.10g, %.10g, %.10g)", path, *far)
        entry["TRANS"] = (0.0 - far).tolist()
        offset = translation(-far)
        transform = offset @ transform
        subject = subject[0] - far, subject[1] - far

    # Its document is that of a scene file which only places it.
    root = Node(path.stem, Group(offset, model=brought), entry=entry)
    document = Document().with_nodes([root, *brought.below(root.id)])
    document = replace(document, source=SourceFile(path=path.absolute(), placed=document.placed))
    objects = document.objects

    bounds = bounds_of(before_lifting(objects))  # Or a decal would change the camera's hash.
    cameras = without_idle_near_planes(_cameras(model, transform, bounds), objects)
    settings = model.settings()
    width, height = settings.resolution
    with located(path):
        camera = cameras[0] if cameras else frame_box(*subject, aspect=width / height)

    environment = model.environment()
    if environment is None:
        notice = "%s: %s has no environment, so the default sky lights it; --env none turns it off"
        log.info(
            notice, path, model.format_name, extra={"is_about_the_sky": True, "is_of_bare_model": not cameras}
        )
        environment = Environment(Sky())
    scene = Scene(
        objects=objects,
        lights=document.lights,
        camera=camera,
        cameras=cameras,
        environment=environment,
        medium=model.medium(),
        settings=_with_aspect(settings, camera),
        name=path.stem,
        files=tuple(file.absolute() for file in model.files),
        document=document,
    )
    if shell := light_tight_shell(scene):
        log.warning("%s: %.80r is closed and holds no light, so all inside it is dark", path, shell.name)
    return scene


def _cameras(model: Importer, transform: Floats, bounds: tuple[Floats, Floats]) -> tuple[Camera, ...]:
    """Its cameras in world space. `transform` only swaps axes, scales and moves, so a box stays a box."""
    corners = (np.array(bounds) - transform[:3, 3]) @ np.linalg.inv(transform[:3, :3]).T
    cameras = model.cameras((corners.min(axis=0), corners.max(axis=0)))
    return tuple(camera.transformed(transform) for camera in cameras)


def _with_aspect(settings: RenderSettings, camera: Camera) -> RenderSettings:
    if not camera.aspect:
        return settings
    _, height = settings.resolution
    width = min(max(round(height * camera.aspect), 1), MAX_IMAGE_SIDE)
    return replace(settings, resolution=(width, height))
