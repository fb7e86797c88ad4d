"""Uploading the media of a scene, with their density grids and majorant grids."""

import math
from collections.abc import Sequence

import numpy as np

from core.device import Array
from core.device.language import ivec3, vec3
from core.device.math import TINY, Matrix
from core.scene import Camera, DensityGrid, Medium, Scene, SceneObject
from core.scene.arrays import Floats
from core.scene.checks import LARGEST
from core.scene.lights import local_lights
from core.scene.links import ALL_GROUPS
from core.scene.shapes import rough_bounds_of
from core.shading.media import medium as device
from core.shading.media.grid import CELLS, NUDGE, Grid

MAX_OPTICAL_DEPTH = 2048  # Along a grid's shortest side. Denser matter would only take longer.
MIN_EMISSIVE_DEPTH = 32  # Collisions across a grid at its densest, to find emission without extinction.
FLATTEST = 1e-6  # The shortest side of a grid's box, over its longest.
NO_GRID = Grid(Array[float](0), Array[float](0), ivec3(0), 0.0, vec3(0.0), Matrix.of(np.zeros((3, 3))))


class UploadedMedia:
    """The media on the device. `filled` has the objects that hold the medium of each material.

    Grids that `previous` has uploaded are used again.
    """

    def __init__(
        self, scene: Scene, filled: Sequence[Sequence[SceneObject]], previous: "UploadedMedia | None"
    ) -> None:
        self._grids: dict[DensityGrid, tuple[Array[float], Array[float]]] = {}
        self._spare = previous._grids if previous else {}

        # Make a row for each material that holds a medium.
        rows = {}
        for slot, parts in enumerate(filled):
            if parts and (medium := parts[0].material.filling):
                corners = np.concatenate([part.shape.box for part in parts])
                box = np.array([corners.min(axis=0), corners.max(axis=0)])
                rows[slot] = self._row(medium, box, parts[0].transform, parts[0].effective_light_mask)

        # The scene's own medium fills a sphere around the objects and the lamps.
        has_media = bool(filled) or scene.medium is not None
        box = rough_bounds_of(scene.objects if has_media else ())
        lamps = local_lights(scene.lights) if has_media else []
        self._center = box.mean(axis=0)
        reaches = [math.dist(lamp.position, self._center) + lamp.bounding_radius for lamp in lamps]
        self._radius = max([math.dist(*box) / 2, *reaches])
        self._everywhere = len(filled) if scene.medium else device.NO_MEDIUM
        if scene.medium:
            rows[self._everywhere] = self._row(scene.medium, box, np.eye(4), ALL_GROUPS)
        self._spare = {}

        table = device.Medium.table(len(filled) + 1)
        for slot, row in rows.items():
            table[slot] = np.frombuffer(bytes(row), table.dtype)[0]
        self._table = Array[device.Medium].of(table, pointing_to=self._grids)

    def seen_from(self, camera: Camera, eye_in_glass: bool, lamp_in_glass: bool) -> device.Media:
        radius = max(self._radius, math.dist(camera.eye, self._center))
        eye = vec3(*camera.eye)
        center = vec3(*self._center)
        return device.Media(self._table, self._everywhere, center, radius, eye, eye_in_glass, lamp_in_glass)

    def _row(self, medium: Medium, box: Floats, transform: Floats, light_mask: int) -> device.Medium:
        sigma_a, sigma_s, emission = medium.density * np.array(
            [medium.sigma_a, medium.sigma_s, medium.emission]
        )
        majorant = sigma_a + sigma_s
        grid = NO_GRID
        if medium.grid:
            sides = np.ptp(box, axis=0)
            edges = transform[:3, :3] * np.maximum(sides, FLATTEST * (sides.max() or 1))
            shortest, _, longest = sorted(np.linalg.norm(edges, axis=0))
            if medium.glows and medium.grid.peak:
                least = min(MIN_EMISSIVE_DEPTH / shortest, MAX_OPTICAL_DEPTH / longest) / medium.grid.peak
                majorant = np.maximum(majorant, min(least, LARGEST))
            max_density = min(MAX_OPTICAL_DEPTH / max(shortest * majorant.max(), TINY), medium.grid.peak)
            corner = transform[:3] @ [*box[0], 1]
            to_cells = CELLS * np.linalg.inv(edges)
            size = ivec3(*medium.grid.values.shape[::-1])
            grid = Grid(*self._arrays(medium.grid), size, max_density, vec3(*corner), Matrix.of(to_cells))
        return device.Medium(
            sigma_a=vec3(*sigma_a),
            g=medium.g,
            sigma_s=vec3(*sigma_s),
            light_mask=light_mask,
            emission=vec3(*emission),
            has_grid=medium.grid is not None,
            majorant=vec3(*majorant),
            padding=0.0,
            grid=grid,
        )

    def _arrays(self, grid: DensityGrid) -> tuple[Array[float], Array[float]]:
        if grid not in self._grids:
            kept = self._spare.get(grid)
            self._grids[grid] = kept or (
                Array[float].of(grid.values),
                Array[float].of(majorants_of(grid.values)),
            )
        return self._grids[grid]


def majorants_of(values: Floats) -> Floats:
    """Find each cell's majorant: the greatest voxel that interpolation reads in it or within a nudge."""
    for axis, count in enumerate(values.shape):
        cells = np.arange(CELLS)
        firsts = np.floor((cells - 2 * NUDGE) * count / CELLS - 0.5).astype(int).clip(min=0)
        lasts = np.ceil((cells + 1 + 2 * NUDGE) * count / CELLS - 0.5).astype(int)
        rows = np.moveaxis(values, axis, 0)
        values = np.stack(
            [rows[first : last + 1].max(axis=0) for first, last in zip(firsts, lasts, strict=True)], axis
        )
    return values
