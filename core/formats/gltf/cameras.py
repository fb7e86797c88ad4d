"""The cameras that a file's nodes place."""

import math
from contextlib import suppress
from typing import Any

import numpy as np

from core.errors import SceneError
from core.formats.gltf.document import Document
from core.formats.gltf.nodes import Hierarchy
from core.scene import Camera
from core.scene.arrays import Floats, as_vector
from core.scene.subject import subject_distance
from core.scene.transforms import is_invertible

UNIT_BOX = np.zeros(3), np.ones(3)


def read_cameras(document: Document, hierarchy: Hierarchy, bounds: tuple[Floats, Floats]) -> list[Camera]:
    """The cameras in the order of the file's `cameras` array. `bounds` is the box around the model."""
    cameras = []
    nodes = document.root.nodes
    holders = [
        (index, holder) for holder in hierarchy.in_scene if (index := nodes[holder].camera) is not None
    ]
    for index, holder in sorted(holders, key=lambda pair: pair[0]):
        source = document.decode("cameras", index)
        name = nodes[holder].name or source.name or ""  # Editors show the node's name.
        try:
            cameras.append(_camera(source, name, hierarchy.transforms[holder], bounds))
        except SceneError as error:  # The model can still be seen through another.
            document.notes.warn(f"cameras[{index}]: {error}, so it is left out")
    return cameras


def _camera(source: Any, name: str, transform: Floats, bounds: tuple[Floats, Floats]) -> Camera:
    if not is_invertible(transform):
        raise SceneError("its node has a scale of zero")
    _, up, back, eye = transform[:3].T
    forward = -back / np.linalg.norm(back)
    return Camera(
        eye=as_vector(eye),
        look_at=as_vector(eye + forward * subject_distance(eye, forward, bounds)),
        up=as_vector(up / np.linalg.norm(up)),
        name=name,
        **_projection(source),
    )


def _projection(source: Any) -> dict[str, Any]:
    """The fields of `Camera` that a `pygltflib.Camera` gives. The scale of its node does not change them."""
    if source.type == "orthographic":
        view = source.orthographic
        if view is None or not view.xmag or not view.ymag:
            raise SceneError("orthographic.xmag and ymag must be given, and not be zero")
        return {"view_height": 2 * abs(view.ymag), "aspect": abs(view.xmag / view.ymag), "near": _near(view)}
    view = source.perspective
    if view is None or view.yfov is None:
        raise SceneError("perspective.yfov is missing")
    return {"fov_y": math.degrees(view.yfov), "aspect": view.aspectRatio or None, "near": _near(view)}


def _near(view: Any) -> float:
    return max(float(view.znear or 0), 0.0)


def viewpoints(document: Document, hierarchy: Hierarchy) -> list[Floats]:
    """Where the cameras' views begin: the middle of each near plane."""
    points = []
    for holder in hierarchy.in_scene:
        if (index := document.root.nodes[holder].camera) is not None:
            with suppress(SceneError):  # `read_cameras` says what is wrong with it.
                camera = _camera(
                    document.decode("cameras", index), "", hierarchy.transforms[holder], UNIT_BOX
                )
                points.append(camera.eye + camera.near * camera.basis()[2])
    return points
