"""From sums of samples to the bytes of a picture."""

from core.device import Array, Record, func, kernel
from core.device.language import cast, select, u32, vec3, vec4
from core.film.pixel import Sums
from core.film.view_transforms import to_display

# What shows through a transparent background.
BLACK, CHECKS, CLEAR = range(3)
CHECKS_A_COLUMN = 48


class DisplayParams(Record):
    exposure: float
    transform: int
    backdrop: int


@kernel
def tonemap(
    sums: Sums, instead: Array[vec3], screen: Array[u32], width: int, height: int, display: DisplayParams
) -> None:
    """The film's colours are premultiplied by alpha, and those of a PNG are not."""
    for index in range(width * height):
        pixel, rgba = sums.pixels[index], u32(0)
        if pixel.samples > 0:
            radiance, alpha = pixel.mean(), 1.0
            if instead.address != 0:
                radiance = instead[index]
            if display.backdrop != BLACK:
                alpha = sums.alpha(index, pixel.samples)
            color = to_display(radiance * (display.exposure / max(alpha, 1 / 255)), display.transform)
            if display.backdrop == CHECKS and alpha < 1.0:
                side = max(height // CHECKS_A_COLUMN, 1)
                grey = select((index // width // side + index % width // side) % 2 == 0, 0.2, 0.27)
                color, alpha = color * alpha + grey * (1.0 - alpha), 1.0
            rgba = packed(color, alpha)
        screen[index] = rgba


@func
def packed(color: vec3, alpha: float) -> u32:
    """RGBA bytes."""
    red, green, blue, opacity = cast(255.0 * vec4(color, alpha) + 0.5, u32)
    return u32(red | green << 8 | blue << 16 | opacity << 24)
