"""How large the window starts."""

Size = tuple[int, int]  # Width and height, in pixels.

LEAST_HEIGHT = 720
TITLE_BAR = 40  # Its real height is known only once the window is shown.


def starting_size(resolution: Size, screen: Size) -> Size:
    """`resolution`, enlarged to a useful height and then shrunk to fit the screen, keeping its aspect."""
    width, height = resolution
    scale = min(max(1, LEAST_HEIGHT / height), screen[0] / width, (screen[1] - TITLE_BAR) / height)
    return max(1, round(width * scale)), max(1, round(height * scale))
