"""A message over the last frame, which can be shown in the middle of the next.

Dear ImGui cannot draw then, so this copies rectangles with plain OpenGL, and Pillow sets the text.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from imgui_bundle import ImVec4
from OpenGL import GL
from PIL import Image, ImageDraw, ImageFont

from ui.panels import theme
from ui.session.sizing import Size

WINDOW = 0  # Its framebuffer.


class StallMessage:
    def __init__(self) -> None:
        self._frame = _Buffer()
        self._banner = _Buffer()

    def keep_frame(self, size: Size) -> None:
        """Call this before a swap, after which the window's pixels cannot be read on every system."""
        if size != self._frame.size:
            self._frame.allocate(size)
        _copy(WINDOW, self._frame.framebuffer, size, (0, 0))

    def draw(self, text: str, scale: float) -> None:
        """Put the kept frame back, with `text` in the middle. `scale` is pixels to a unit of the theme."""
        banner = _banner(text, theme.FONT_SIZE * scale).transpose(Image.Transpose.FLIP_TOP_BOTTOM)
        self._banner.allocate(banner.size, banner.tobytes())
        width, height = self._frame.size
        _copy(self._frame.framebuffer, WINDOW, (width, height), (0, 0))
        corner = max(width - banner.width, 0) // 2, (height - banner.height) // 2
        _copy(self._banner.framebuffer, WINDOW, banner.size, corner)


class _Buffer:
    """A texture that can be copied to and from. It goes with the OpenGL context."""

    def __init__(self) -> None:
        self.framebuffer = int(GL.glGenFramebuffers(1))
        self._texture = int(GL.glGenTextures(1))
        self.allocate((1, 1))

    def allocate(self, size: Size, pixels: bytes | None = None) -> None:
        self.size = size
        with _bound(self._texture):
            GL.glTexImage2D(
                GL.GL_TEXTURE_2D, 0, GL.GL_RGBA8, *size, 0, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, pixels
            )
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self.framebuffer)
        GL.glFramebufferTexture2D(
            GL.GL_FRAMEBUFFER, GL.GL_COLOR_ATTACHMENT0, GL.GL_TEXTURE_2D, self._texture, 0
        )
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, WINDOW)


@contextmanager
def _bound(texture: int) -> Iterator[None]:
    """The work that is interrupted may have bound a texture of its own."""
    before = int(GL.glGetIntegerv(GL.GL_TEXTURE_BINDING_2D))
    GL.glBindTexture(GL.GL_TEXTURE_2D, texture)
    yield
    GL.glBindTexture(GL.GL_TEXTURE_2D, before)


def _copy(source: int, target: int, size: Size, corner: Size) -> None:
    (width, height), (x, y) = size, corner
    GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, source)
    GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, target)
    GL.glBlitFramebuffer(
        0, 0, width, height, x, y, x + width, y + height, GL.GL_COLOR_BUFFER_BIT, GL.GL_NEAREST
    )
    GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, WINDOW)


def _banner(text: str, font_size: float) -> Image.Image:
    font = ImageFont.truetype(str(theme.FONT), font_size)
    width, height = round(font.getlength(text) + 3 * font_size), round(3.2 * font_size)
    banner = Image.new("RGBA", (width, height), _color(theme.SURFACE))
    canvas = ImageDraw.Draw(banner)
    canvas.rectangle((0, 0, width - 1, height - 1), outline=_color(theme.ACCENT))
    canvas.text((width / 2, height / 2), text, _color(theme.TEXT), font, anchor="mm")
    return banner


def _color(color: ImVec4) -> tuple[int, int, int]:
    return round(255 * color.x), round(255 * color.y), round(255 * color.z)
