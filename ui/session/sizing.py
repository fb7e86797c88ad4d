"""How large the window starts."""

Size = tuple[int, int]  # Width and height, in pixels.

MIN_HEIGHT = 720
TITLE_BAR = 40  # Its real height is known only once the window is shown.


def starting_size(resolution: Size, screen: Size, dpi_scale: float = 1.0, margins: Size = (0, 0)) -> Size:
    """`resolution`, enlarged to a useful height and then shrunk to fit the screen, keeping its aspect.

    That is the image's size. The window is larger by `margins`, which the panels take.
    """
    width, height = resolution
    least, most = dpi_scale * MIN_HEIGHT, screen[1] - margins[1] - dpi_scale * TITLE_BAR
    scale = min(max(1, least / height), (screen[0] - margins[0]) / width, most / height)
    return max(1, round(width * scale)) + margins[0], max(1, round(height * scale)) + margins[1]
