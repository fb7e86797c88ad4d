"""A grid of densities, and the coarse cells that bound them."""

from core.bvh.ray import Ray
from core.device import Array, Record, func
from core.device.language import cast, floor, ivec3, maximum, minimum, select, static, vec3
from core.device.math import HUGE, ROUNDING, Matrix, largest

CELLS = 16  # Along each side.
NUDGE = 2.0**-10  # Of a cell. A point this near a wall counts to the cell that its ray is about to enter.


class Grid(Record):
    voxels: Array[float]  # With x running fastest.
    majorants: Array[float]  # For each cell, a density that none in it or just beside it exceeds.
    size: ivec3
    densest: float  # Anything denser is thinned to this, since tracking takes steps in proportion.
    corner: vec3
    to_cells: Matrix

    @func
    def density(self, point: vec3) -> float:
        in_cells, density = self.to_cells.times(point - self.corner), 0.0
        if largest(abs(in_cells - 0.5 * CELLS)) <= 0.5 * CELLS:
            at = maximum(in_cells * cast(self.size, float) * (1.0 / CELLS) - 0.5, 0.0)
            low, blend = cast(at, int), at - floor(at)
            high = minimum(low + 1, self.size - 1)
            for z, z_weight in static(((low.z, 1.0 - blend.z), (high.z, blend.z))):
                for y, y_weight in static(((low.y, 1.0 - blend.y), (high.y, blend.y))):
                    row = (z * self.size.y + y) * self.size.x
                    left, right = self.voxels[row + low.x], self.voxels[row + high.x]
                    density += z_weight * y_weight * (left + blend.x * (right - left))
        return min(density, self.densest)

    @func
    def peak(self, ray: Ray, t: float) -> tuple[float, float]:
        """A bound on the density along a ray from `t` on, and the greater t up to which it holds.

        It keeps no state from cell to cell, so a ray can walk through several grids at once.
        """
        origin, direction = self.to_cells.times(ray.origin - self.corner), self.to_cells.times(ray.direction)
        rises = direction > 0.0
        cell = floor(origin + t * direction + select(rises, vec3(NUDGE), -NUDGE))
        cell = minimum(maximum(cell, -1.0), CELLS)  # All that is outside is one more layer of cells.
        wall = select(rises, cell + 1.0, cell)
        has_wall = (abs(wall - 0.5 * CELLS) <= 0.5 * CELLS) & (abs(direction) > 1e-20)
        end = -largest(-select(has_wall, (wall - origin) / select(has_wall, direction, 1.0), HUGE))
        peak = 0.0
        if largest(abs(cell + 0.5 - 0.5 * CELLS)) < 0.5 * CELLS:
            peak = min(self.majorants[int((cell.z * CELLS + cell.y) * CELLS + cell.x)], self.densest)
        return peak, max(end, t * (1.0 + 4.0 * ROUNDING))
