"""Tone mapping: from sums of samples to the sRGB bytes of a picture."""

from core.device import Array, Record, func, kernel
from core.device.intrinsics import sqrt
from core.device.language import cast, minimum, select, u32, vec3, vec4
from core.device.math import Matrix, largest
from core.film.pixel import Sums
from core.film.view_transforms import BRIGHTEST, ViewTransform
from core.scene.temperature import white_balance
from core.settings import RenderSettings

# What shows through a transparent background.
BLACK, CHECKERBOARD, CLEAR, COLOR = range(4)
SQUARES_PER_COLUMN = 48


class DisplayParams(Record):
    exposure: float
    white_balance: Matrix
    transform: ViewTransform
    backdrop: int
    background: vec3  # In sRGB. The view transform leaves it alone, so that white is white.

    @staticmethod
    def of(settings: RenderSettings, backdrop: int) -> "DisplayParams":
        """A background colour replaces every backdrop, unless a transparent image is asked for."""
        if settings.background and not (settings.transparent and backdrop == CLEAR):
            backdrop = COLOR
        return DisplayParams(
            exposure=settings.gain,
            white_balance=Matrix.of(white_balance(settings.white_balance, settings.tint)),
            transform=ViewTransform.named(settings.tonemap),
            backdrop=backdrop if settings.has_alpha else BLACK,
            background=vec3(*settings.background_color),
        )

    @func
    def shown(self, radiance: vec3, alpha: float, index: int, width: int, height: int) -> u32:
        """The RGBA bytes of a pixel. Its radiance is premultiplied by alpha, and a PNG's colours are not."""
        if self.backdrop == BLACK:
            alpha = 1.0
        if self.backdrop == COLOR:  # Light without alpha, such as a lamp's, would otherwise be lost.
            alpha = max(alpha, min(largest(radiance) * self.exposure, 1.0))
        exposed = minimum(radiance * (self.exposure / max(alpha, 1 / 255)), BRIGHTEST)
        color = self.transform.to_display(self.white_balance.times(exposed))
        if self.backdrop == CHECKERBOARD and alpha < 1.0:
            side = max(height // SQUARES_PER_COLUMN, 1)
            grey = select((index // width // side + index % width // side) % 2 == 0, 0.2, 0.27)
            color = color * alpha + grey * (1.0 - alpha)
            alpha = 1.0
        if self.backdrop == COLOR:  # Squares of sRGB are nearly linear light, in which shadows are right.
            mixed = color * color * alpha + self.background * self.background * (1.0 - alpha)
            color = vec3([sqrt(channel) for channel in mixed])
            alpha = 1.0
        return packed(color, alpha)


@kernel
def tonemap(
    sums: Sums, denoised: Array[vec3], screen: Array[u32], width: int, height: int, display: DisplayParams
) -> None:
    """Fill `screen` from the film, or from `denoised` unless that is null."""
    for index in range(width * height):
        rgba = u32(0)
        if sums.pixels[index].samples > 0:
            composed = sums.composed(index)
            radiance = composed.xyz
            alpha = composed.w
            if denoised.address != 0:
                radiance = denoised[index]
                if sums.catches_shadows:
                    alpha = sums.with_caught_alpha(index, denoised[width * height + index].x)
            rgba = display.shown(radiance, alpha, index, width, height)
        screen[index] = rgba


@func
def packed(color: vec3, alpha: float) -> u32:
    """Pack a colour as RGBA bytes, with red in the lowest."""
    red, green, blue, opacity = cast(255.0 * vec4(color, alpha) + 0.5, u32)
    return u32(red | green << 8 | blue << 16 | opacity << 24)
