"""The perspective cameras that a file's nodes place."""

import math

import numpy as np

from core.errors import SceneError
from core.formats.gltf.document import Document
from core.formats.gltf.nodes import PlacedNode
from core.formats.reading import located
from core.scene import Camera
from core.scene.arrays import Floats, as_vector
from core.scene.transforms import is_invertible


def read_cameras(document: Document, nodes: list[PlacedNode], bounds: tuple[Floats, Floats]) -> list[Camera]:
    """The cameras in the order of the file's `cameras` array. `bounds` is the box around the model."""
    cameras = []
    holders = [(placed.node.camera, placed) for placed in nodes if placed.node.camera is not None]
    for index, placed in sorted(holders, key=lambda holder: holder[0]):
        source = document.decode("cameras", index)
        if source.type == "orthographic":
            document.ignore("orthographic cameras")
            continue
        with located(f"cameras[{index}]"):
            if source.perspective is None or source.perspective.yfov is None:
                raise SceneError("perspective.yfov is missing")
            if not is_invertible(placed.transform):
                raise SceneError(f"nodes[{placed.index}] gives it a scale of zero")
            _, up, back, eye = placed.transform[:3].T
            forward = -back / np.linalg.norm(back)
            camera = Camera(
                eye=as_vector(eye),
                look_at=as_vector(eye + forward * _subject_distance(eye, forward, bounds)),
                up=as_vector(up / np.linalg.norm(up)),
                fov_y=math.degrees(source.perspective.yfov),
                aspect=source.perspective.aspectRatio or None,
                name=placed.node.name or source.name or "",  # Editors show the node's name.
            )
        cameras.append(camera)
    return cameras


def _subject_distance(eye: Floats, forward: Floats, bounds: tuple[Floats, Floats]) -> float:
    """glTF has no point to look at, but orbiting and focusing need one: the depth of the model's middle.

    A camera inside a room may have that behind it, so it looks at least a part of the model's size ahead.
    """
    low, high = bounds
    return max(float(((low + high) / 2 - eye) @ forward), math.dist(low, high) / 8) or 1.0
