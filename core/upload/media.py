"""The media of a scene, and their grids."""

import math
from collections.abc import Sequence

import numpy as np

from core.device import Array
from core.device.language import ivec3, vec3
from core.device.math import HUGE, TINY, Matrix
from core.scene import Camera, DensityGrid, Medium, PointLight, Scene, SceneObject
from core.scene.arrays import Floats
from core.scene.links import ALL_GROUPS
from core.scene.shapes import rough_bounds_of
from core.shading.media import medium as device
from core.shading.media.grid import CELLS, NUDGE, Grid

MOST_DEPTH = 2048  # Mean free paths across a grid. Denser matter looks no different, and only takes longer.
LEAST_GLOWING_DEPTH = 32  # Collisions across a grid at its densest, so that glow is found without extinction.
FLATTEST = 1e-6  # The shortest side of a grid's box, over its longest.
NO_GRID = Grid(Array[float](0), Array[float](0), ivec3(0), 0.0, vec3(0.0), Matrix.of(np.zeros((3, 3))))


class UploadedMedia:
    """`users` has an object for each slot of the material table, or None. Grids of `previous` are kept."""

    def __init__(
        self, scene: Scene, users: Sequence[SceneObject | None], previous: "UploadedMedia | None"
    ) -> None:
        self._grids: dict[DensityGrid, tuple[Array[float], Array[float]]] = {}
        self._spare = previous._grids if previous else {}
        rows = {
            slot: self._row(medium, placed.shape.box, placed.transform, placed.light_mask)
            for slot, placed in enumerate(users)
            if placed and (medium := placed.material.filling)
        }
        self._everywhere, self._center, self._radius = device.NO_MEDIUM, np.zeros(3), 0.0
        if scene.medium:
            box = rough_bounds_of(scene.objects)
            self._everywhere, self._center = len(users), box.mean(axis=0)
            lamps = [light for light in scene.lights if isinstance(light, PointLight)]
            reaches = [math.dist(lamp.position, self._center) + lamp.radius for lamp in lamps]
            self._radius = max([math.dist(*box) / 2, *reaches])
            rows[self._everywhere] = self._row(scene.medium, box, np.eye(4), ALL_GROUPS)
        self._spare = {}

        table = device.Medium.table(len(users) + 1)
        for slot, row in rows.items():
            table[slot] = np.frombuffer(bytes(row), table.dtype)[0]
        self._table = Array[device.Medium].of(table, pointing_to=self._grids)

    def seen_from(self, camera: Camera) -> device.Media:
        radius = max(self._radius, math.dist(camera.eye, self._center))
        return device.Media(
            self._table,
            self._everywhere,
            vec3(*self._center),
            radius,
            vec3(*camera.eye),
            not camera.view_height,
        )

    def _row(self, medium: Medium, box: Floats, transform: Floats, light_mask: int) -> device.Medium:
        sigma_a, sigma_s, emission = medium.density * np.array(
            [medium.sigma_a, medium.sigma_s, medium.emission]
        )
        rate, grid = sigma_a + sigma_s, NO_GRID
        if medium.grid:
            sides = np.ptp(box, axis=0)
            edges = transform[:3, :3] * np.maximum(sides, FLATTEST * (sides.max() or 1))
            longest = np.linalg.norm(edges, axis=0).max()
            if medium.glows and medium.grid.peak:
                rate = np.maximum(rate, min(LEAST_GLOWING_DEPTH / (longest * medium.grid.peak), HUGE))
            densest = min(MOST_DEPTH / max(longest * rate.max(), TINY), medium.grid.peak)
            corner, to_cells = transform[:3] @ [*box[0], 1], CELLS * np.linalg.inv(edges)
            size = ivec3(*medium.grid.values.shape[::-1])
            grid = Grid(*self._arrays(medium.grid), size, densest, vec3(*corner), Matrix.of(to_cells))
        return device.Medium(
            sigma_a=vec3(*sigma_a),
            g=medium.g,
            sigma_s=vec3(*sigma_s),
            light_mask=light_mask,
            emission=vec3(*emission),
            has_grid=medium.grid is not None,
            rate=vec3(*rate),
            padding=0.0,
            grid=grid,
        )

    def _arrays(self, grid: DensityGrid) -> tuple[Array[float], Array[float]]:
        if grid not in self._grids:
            kept = self._spare.get(grid)
            self._grids[grid] = kept or (Array[float].of(grid.values), Array[float].of(peaks_of(grid.values)))
        return self._grids[grid]


def peaks_of(values: Floats) -> Floats:
    """For each cell, the greatest of the voxels that interpolation reads in it or within a nudge of it."""
    for axis, count in enumerate(values.shape):
        cells = np.arange(CELLS)
        firsts = np.floor((cells - 2 * NUDGE) * count / CELLS - 0.5).astype(int).clip(min=0)
        lasts = np.ceil((cells + 1 + 2 * NUDGE) * count / CELLS - 0.5).astype(int)
        rows = np.moveaxis(values, axis, 0)
        values = np.stack(
            [rows[first : last + 1].max(axis=0) for first, last in zip(firsts, lasts, strict=True)], axis
        )
    return values
