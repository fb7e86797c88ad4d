"""A heterogeneous medium's density: a grid of voxels, and a coarse majorant grid over it."""

from core.bvh.ray import Ray
from core.device import Array, Record, func
from core.device.language import cast, floor, ivec3, maximum, minimum, select, static, vec3
from core.device.math import HUGE, ROUNDING, Matrix, largest

CELLS = 16  # Of the majorant grid, along each side.
NUDGE = 2.0**-10  # Of a cell. A point this near a wall counts to the cell that its ray is about to enter.


class Grid(Record):
    voxels: Array[float]  # With x running fastest.
    majorants: Array[float]  # For each cell, the greatest density in it or within a nudge of it.
    size: ivec3
    max_density: float  # The density is clamped to this, since tracking takes steps in proportion to it.
    corner: vec3  # In world space.
    to_cells: Matrix  # From an offset in world space to one in cells.

    @func
    def density(self, point: vec3) -> float:
        """Interpolate the voxels trilinearly at a point in world space. Outside the grid it is 0."""
        in_cells = self.to_cells.times(point - self.corner)
        density = 0.0
        if largest(abs(in_cells - 0.5 * CELLS)) <= 0.5 * CELLS:
            at = maximum(in_cells * cast(self.size, float) * (1.0 / CELLS) - 0.5, 0.0)
            low = cast(at, int)
            blend = at - floor(at)
            high = minimum(low + 1, self.size - 1)
            for z, z_weight in static(((low.z, 1.0 - blend.z), (high.z, blend.z))):
                for y, y_weight in static(((low.y, 1.0 - blend.y), (high.y, blend.y))):
                    row = (z * self.size.y + y) * self.size.x
                    left, right = self.voxels[row + low.x], self.voxels[row + high.x]
                    density += z_weight * y_weight * (left + blend.x * (right - left))
        return min(density, self.max_density)

    @func
    def majorant(self, ray: Ray, t: float) -> tuple[float, float]:
        """Give a majorant of the density along a ray from `t` on, and the greater t up to which it holds.

        It is a step of a DDA that keeps no state, so a ray can cross several grids at once.
        """
        # Find the cell that the ray is in at `t`.
        origin = self.to_cells.times(ray.origin - self.corner)
        direction = self.to_cells.times(ray.direction)
        rises = direction > 0.0
        cell = floor(origin + t * direction + select(rises, vec3(NUDGE), -NUDGE))
        cell = minimum(maximum(cell, -1.0), CELLS)  # All that is outside is one more layer of cells.

        # Find where the ray leaves it.
        wall = select(rises, cell + 1.0, cell)
        has_wall = (abs(wall - 0.5 * CELLS) <= 0.5 * CELLS) & (abs(direction) > 1e-20)
        end = -largest(-select(has_wall, (wall - origin) / select(has_wall, direction, 1.0), HUGE))

        # Look up its majorant. The end lies beyond `t` in spite of rounding, so that tracking advances.
        majorant = 0.0
        if largest(abs(cell + 0.5 - 0.5 * CELLS)) < 0.5 * CELLS:
            majorant = min(self.majorants[int((cell.z * CELLS + cell.y) * CELLS + cell.x)], self.max_density)
        return majorant, max(end, t * (1.0 + 4.0 * ROUNDING))
