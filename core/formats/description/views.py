"""Cameras, and the turn or the mirror that makes a file's space Wavelight's."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from core.formats.description.placing import mirrors, unit
from core.formats.import_options import Axis
from core.formats.notes import Notes
from core.scene import Camera
from core.scene.arrays import Floats, as_vector
from core.scene.subject import subject_distance
from core.scene.transforms import scaling
from core.settings import MAX_DEPTH, MAX_IMAGE_SIDE, MAX_SPP, RenderSettings

LEVEL = 0.1  # The sine of the greatest roll at which a camera still counts as level.


@dataclass(frozen=True, eq=False)
class View:
    to_world: Floats  # Its columns are right in the image, up, forward and the eye, in the file's space.
    optics: Mapping[str, Any]  # The other fields of its `Camera`.

    @property
    def mirror(self) -> Floats:
        """The transform of the world after which Wavelight's camera sees the same image.

        That camera is right-handed, and pbrt's is not, unless a file mirrors it.
        """
        return np.eye(4) if mirrors(self.to_world) else scaling((-1, 1, 1))

    @property
    def up_axis(self) -> Axis:
        """Neither format has one. Most scenes take y or z, and hold their camera level."""
        right, up = (unit(axis, "each axis of a camera") for axis in self.to_world[:3, :2].T)
        return "z" if up[2] > abs(up[1]) and abs(right[2]) < LEVEL else "y"

    def camera(self, mirror: Floats, bounds: tuple[Floats, Floats], notes: Notes) -> Camera:
        to_world = mirror @ self.to_world
        if not mirrors(to_world):
            notes.ignore("the mirroring of further cameras")
        up, forward = (unit(axis, "each axis of a camera") for axis in to_world[:3, 1:3].T)
        eye = to_world[:3, 3]
        target = eye + forward * subject_distance(eye, forward, bounds)
        return Camera(eye=as_vector(eye), look_at=as_vector(target), up=as_vector(up), **self.optics)


def film_settings(width: int, height: int, spp: int, depth: int, notes: Notes) -> RenderSettings:
    """Give a file's settings within Wavelight's limits. `depth` counts the segments of a path."""
    shrinking = min(MAX_IMAGE_SIDE / max(width, height), 1)
    if shrinking < 1 or spp > MAX_SPP or depth > MAX_DEPTH:
        notes.approximate("the resolution, samples or depth as the most that Wavelight takes")
    resolution = max(round(width * shrinking), 1), max(round(height * shrinking), 1)
    return RenderSettings(resolution=resolution, spp=min(spp, MAX_SPP), depth=min(max(depth, 1), MAX_DEPTH))
