"""Pictures other than the image: what surfaces are like, heat maps, and the outline of a selection."""

from typing import Any

from core.device import Array, Record, func, kernel
from core.device.language import log, select, static, u32, uvec4, vec2, vec3
from core.device.math import TINY, clamp
from core.film.film import Film
from core.film.gbuffer import NO_OBJECT, GBufferPixel
from core.film.pixel import DARK, Pixel
from core.film.tonemap import packed
from core.film.view_transforms import encode_srgb
from core.integrator.passes.traversal_stats import TraversalCosts
from core.realtime.frame import Grid
from core.render.passes.views import HEAT_COLORS, VIEWS
from core.shading.sampling.sampler import hashed, to_unit_interval

OUTLINE_COLOR = (1.0, 0.62, 0.1)
ROWS_PER_OUTLINE_PIXEL = 600  # A preview is stretched over the window, and its outline with it.
_VIEW = {name: index for index, name in enumerate(VIEWS)}


class Scale(Record):
    """Maps values to the colours of a legend."""

    low: float
    high: float
    logarithmic: bool

    @func
    def color(self, value: float) -> vec3:
        place = (value - self.low) / max(self.high - self.low, TINY)
        if self.logarithmic:
            place = log(max(value, self.low) / self.low) / log(self.high / self.low)
        color = vec3(HEAT_COLORS[0])
        for step in static(range(len(HEAT_COLORS) - 1)):
            rise = vec3(HEAT_COLORS[step + 1]) - vec3(HEAT_COLORS[step])
            color += rise * clamp(place * (len(HEAT_COLORS) - 1) - step, 0.0, 1.0)
        return color


class ViewSources(Record):
    """The images that a view may read. Only the film and the one pass that it needs have an address."""

    pixels: Array[Pixel]
    gbuffer: Array[GBufferPixel]
    costs: Array[TraversalCosts]

    @staticmethod
    def of(film: Film, pass_pixels: "Array[Any] | None" = None) -> "ViewSources":
        address = pass_pixels.address if pass_pixels else 0
        return ViewSources(film.pixels, Array[GBufferPixel](address), Array[TraversalCosts](address))

    @func
    def measure(self, view: int, index: int) -> tuple[float, bool]:
        """The number that a heat map shows, and whether the pixel has one yet."""
        value = 0.0
        is_known = False
        if view == _VIEW["depth"]:
            value, is_known = self.gbuffer[index].distance, self.gbuffer[index].samples > 0
        elif view == _VIEW["variance"]:
            pixel = self.pixels[index]
            value, is_known = pixel.relative_variance(DARK), pixel.samples > 0
        elif view == _VIEW["samples"]:
            value, is_known = float(self.pixels[index].samples), self.pixels[index].samples > 0
        else:
            costs = self.costs[index]
            total = select(view == _VIEW["path length"], costs.rays, costs.nodes + costs.primitives)
            value, is_known = total / max(costs.paths, 1), costs.paths > 0
        return value, is_known


@kernel
def paint_view(screen: Array[u32], sources: ViewSources, count: int, view: int, scale: Scale) -> None:
    """Like the image, it is transparent where nothing is known yet."""
    for index in range(count):
        color = vec3(0.0)
        is_known = False
        if view >= _VIEW["depth"]:
            value, is_known = sources.measure(view, index)
            color = select(view == _VIEW["depth"] and value == 0.0, vec3(0.0), scale.color(value))
        else:
            hit = sources.gbuffer[index]
            albedo, normal = hit.means()
            color, is_known = encode_srgb(albedo), hit.samples > 0
            if view == _VIEW["normals"]:
                color = 0.5 + 0.5 * normal
            elif view == _VIEW["material"]:
                hue = to_unit_interval(hashed(uvec4(hit.material, 0, 0, 0))).xyz
                color = select(hit.object == NO_OBJECT, vec3(0.0), 0.15 + 0.85 * hue)
        screen[index] = select(is_known, packed(color, 1.0), u32(0))


@kernel
def paint_outline(
    screen: Array[u32], size: Grid, gbuffer: Array[GBufferPixel], grid: Grid, selected: Array[int]
) -> None:
    """Paint just inside the edge of what is seen of the selection. `selected` has a flag for each object."""
    for index in range(size.count()):
        film = size.center(index)
        if _is_selected(gbuffer[grid.index_at(film)], selected):
            reach = (1 + size.height // ROWS_PER_OUTLINE_PIXEL) / size.sides()
            is_at_edge = False
            for direction in static([(1, 0), (-1, 0), (0, 1), (0, -1)]):
                beside = film + reach * vec2(direction)
                is_inside = 0.0 < beside.x < 1.0 and 0.0 < beside.y < 1.0
                if not (is_inside and _is_selected(gbuffer[grid.index_at(beside)], selected)):
                    is_at_edge = True
            if is_at_edge:
                screen[index] = packed(vec3(OUTLINE_COLOR), 1.0)


@func
def _is_selected(hit: GBufferPixel, selected: Array[int]) -> bool:
    return hit.samples > 0 and hit.object != NO_OBJECT and selected[max(hit.object, 0)] != 0
