"""How far the views `blender-agx` and `blender-agx-punchy` are from Blender's, on random colours.

python -m benchmarks.agx BLENDER/datafiles/colormanagement/config.ocio
"""

import sys

import numpy as np
import OpenImageIO as oiio  # noqa: N813

from core import RenderSettings
from core.device import backend
from core.film.film import Film
from core.film.pixel import Pixel

COLORS = 1_000_000
LOOKS = {"blender-agx": "", "blender-agx-punchy": "AgX - Punchy"}


def main(config: str) -> None:
    # Over 26 stops, and with many on the edge of the gamut.
    random = np.random.default_rng(0)
    colors = random.random((COLORS, 3)) ** 2 * np.exp2(random.uniform(-13, 13, (COLORS, 1)))
    colors[random.random(colors.shape) < 0.15] = 0

    backend.start()
    film, pixels = Film((COLORS, 1)), Pixel.table(COLORS)
    pixels["total"], pixels["samples"] = colors, 1
    film.pixels.write(pixels)
    source = oiio.ImageBuf(colors[None].astype(np.float32))
    for view, look in LOOKS.items():
        film.tonemap(RenderSettings(tonemap=view))
        shown = oiio.ImageBufAlgo.ociodisplay(
            source, "sRGB", "AgX", "Linear Rec.709", look, colorconfig=config
        )
        errors = np.abs(film.screen_image()[..., :3] - 255 * np.clip(np.asarray(shown.get_pixels()), 0, 1))
        print(f"{view}: {errors.mean():.2f} levels of 255 on average, and {errors.max():.2f} at most")


if __name__ == "__main__":
    main(sys.argv[1])
