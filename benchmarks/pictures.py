"""The manual's pictures of the window, viewport.jpg and comparison.jpg, from the real viewport."""

import argparse
import time
from pathlib import Path
from unittest.mock import patch

from OpenGL import GL
from PIL import Image

from benchmarks.windowed import open_viewport
from core.device.compile_time import compile_seconds
from ui.editing.selection import Selection
from ui.viewport.viewport import Viewport
from ui.viewport.window import Window

SELECTED = "clear glass"  # The material of the ball in the pond.
SAMPLES, COMPARED_SAMPLES = 1024, 64
DIVIDER = 0.58
POINTER = (0.42, 0.28)  # On a cherry tree, as shares of the window.
QUALITY = 90


class PhotographedWindow(Window):
    """Saves its next frame at `path`, if that is set. After a swap the pixels could not be read."""

    path: Path | None = None

    def swap(self) -> None:
        if self.path:
            pixels = GL.glReadPixels(0, 0, *self.size, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE)
            image = Image.frombytes("RGBA", self.size, pixels).transpose(Image.Transpose.FLIP_TOP_BOTTOM)
            image.convert("RGB").save(self.path, quality=QUALITY)
            self.path = None
        super().swap()


def photograph(viewport: Viewport, path: Path, seconds: float) -> None:
    """Once the image is finished, or after that many seconds beside compiling."""
    session, end = viewport.session, time.monotonic() - compile_seconds() + seconds
    while time.monotonic() - compile_seconds() < end and (
        not session.finished or viewport.inspection.is_busy
    ):
        viewport.frame()
    viewport.notices.current = []
    width, height = viewport.window.size
    viewport.window.point_at(POINTER[0] * width, POINTER[1] * height)
    for _ in range(3):  # The panels lay out their last figures.
        viewport.frame()
    assert isinstance(viewport.window, PhotographedWindow)
    viewport.window.path = path
    viewport.frame()
    print(f"Saved {path}, with {session.samples:,} samples", flush=True)


def select_the_ball(viewport: Viewport) -> None:
    viewport.frame()  # The panels take their places.
    materials = [placed.material.name for placed in viewport.session.scene.objects]
    viewport.editor.select(Selection("object", materials.index(SELECTED)))


def compare_sides(viewport: Viewport) -> None:
    viewport.editor.select(None)
    for pane in ("Profiler", "Inspect"):
        viewport.layout.toggle(pane)
        viewport.frame()
    viewport.inspection.sides.is_wanted, viewport.inspection.sides.divider = True, DIVIDER
    viewport.session.change_settings(spp=COMPARED_SAMPLES, seed=1)  # Another seed starts the image again.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--arch", choices=("cuda", "cpu"), default="cuda")
    parser.add_argument("--seconds", type=float, default=20, help="the most that a picture converges for")
    parser.add_argument("--window", type=int, nargs=2, default=(1600, 900), metavar=("WIDTH", "HEIGHT"))
    flags = parser.parse_args()

    flags.folder.mkdir(parents=True, exist_ok=True)
    arguments = ["showcase", "--arch", flags.arch, "--spp", str(SAMPLES)]
    with (
        patch("ui.viewport.viewport.COMPILES_AHEAD_ON", ()),  # Or a picture may end before its kernels exist.
        open_viewport(arguments, tuple(flags.window), PhotographedWindow) as viewport,
    ):
        viewport.preferences.set("shows the final frame", False)
        viewport.preferences.set("has flown", True)
        for arrange, name in ((select_the_ball, "viewport.jpg"), (compare_sides, "comparison.jpg")):
            arrange(viewport)
            photograph(viewport, flags.folder / name, flags.seconds)


if __name__ == "__main__":
    main()
