"""Where the picture is in an image file, and what its colours mean. OpenEXR leaves both open."""

from collections import defaultdict
from itertools import count, takewhile
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from core.errors import SceneError
from core.scene.arrays import Floats
from core.scene.color import BRADFORD

if TYPE_CHECKING:
    from OpenImageIO import ImageInput, ImageSpec

PICTURE_LAYERS = ("", "combined", "beauty", "rgba", "rgb", "image", "c")  # As programs call it, best first.

# The chromaticities x and y of red, green, blue and white.
D65, ACES_WHITE = (0.3127, 0.3290), (0.32168, 0.33767)
REC709 = (0.64, 0.33, 0.30, 0.60, 0.15, 0.06, *D65)
NAMED_SPACES = {  # By their Color Interop ID, which newer programs write in place of the numbers.
    "lin_ap0_scene": (0.7347, 0.2653, 0.0, 1.0, 0.0001, -0.077, *ACES_WHITE),
    "lin_ap1_scene": (0.713, 0.293, 0.165, 0.830, 0.128, 0.044, *ACES_WHITE),
    "lin_rec2020_scene": (0.708, 0.292, 0.170, 0.797, 0.131, 0.046, *D65),
    "lin_p3d65_scene": (0.680, 0.320, 0.265, 0.690, 0.150, 0.060, *D65),
}
SAME_CHROMATICITY = 1e-3  # Files round them.


class Picture(NamedTuple):
    """Indices into a file."""

    part: int
    color: list[int]  # The channels of red, green and blue. In a grey image they are the same.
    alpha: int | None


def find_picture(file: "ImageInput") -> Picture:
    """Choose the layer with the finished picture, rather than a pass such as ambient occlusion."""
    ranked = []
    part_count = 1
    if file.format_name() == "openexr":  # In other formats, further images are pages or frames.
        part_count = len(list(takewhile(lambda part: file.seek_subimage(part, 0), count())))
        file.geterror()  # The last step fails.
    for part in range(part_count):
        spec = file.spec(part, 0)
        layers: defaultdict[str, dict[str, int]] = defaultdict(dict)
        for index, name in enumerate(spec.channelnames):
            layer, _, channel = name.lower().rpartition(".")
            layers[layer or spec.get_string_attribute("name").lower()][channel] = index
        for layer, channels in layers.items():
            if channels.keys() >= set("rgb"):
                kind = layer.rpartition(".")[2]
                rank = PICTURE_LAYERS.index(kind) if kind in PICTURE_LAYERS else len(PICTURE_LAYERS)
                ranked.append((rank, Picture(part, [channels[c] for c in "rgb"], channels.get("a"))))
    if ranked:
        return min(ranked, key=lambda pair: pair[0])[1]
    spec = file.spec(0, 0)
    alpha = spec.alpha_channel if spec.alpha_channel > 0 else None
    return Picture(0, [0, 1, 2] if spec.nchannels >= 3 else [0, 0, 0], alpha)


def in_display_window(pixels: Floats, spec: "ImageSpec") -> Floats:
    """Crop what lies outside the display window, and fill what the data window leaves of it with zeros."""
    top, left = spec.y - spec.full_y, spec.x - spec.full_x
    if (top, left, spec.height, spec.width) == (0, 0, spec.full_height, spec.full_width):
        return pixels
    whole = np.zeros((spec.full_height, spec.full_width, pixels.shape[2]), pixels.dtype)
    shown = pixels[
        max(-top, 0) : max(spec.full_height - top, 0), max(-left, 0) : max(spec.full_width - left, 0)
    ]
    whole[max(top, 0) :, max(left, 0) :][: shown.shape[0], : shown.shape[1]] = shown
    return whole


def to_rec709(pixels: Floats, spec: "ImageSpec") -> None:
    """Changes linear RGB pixels from the file's primaries. Colours beyond Rec.709 are clipped."""
    named = NAMED_SPACES.get(spec.get_string_attribute("colorInteropID"), REC709)
    stated = spec.getattribute("chromaticities")
    source = stated if isinstance(stated, tuple) and len(stated) == len(REC709) else named
    if np.allclose(source, REC709, rtol=0, atol=SAME_CHROMATICITY):
        return
    with np.errstate(all="ignore"):
        try:
            matrix = np.linalg.solve(_to_cones(REC709), _to_cones(source))
        except np.linalg.LinAlgError:
            matrix = np.full((3, 3), np.nan)
        if not np.isfinite(matrix).all():
            raise SceneError("its chromaticities are those of no colour space")
        for row in pixels:
            row[:] = (np.nan_to_num(row, posinf=float(np.finfo(np.float16).max)) @ matrix.T).clip(min=0)


def _to_cones(chromaticities: tuple[float, ...]) -> Floats:
    """The matrix from RGB to cone responses relative to white's, which adapts that white (Bradford)."""
    x, y = np.reshape(chromaticities, (4, 2)).T
    cones = BRADFORD @ np.array([x, y, 1 - x - y])
    primaries = cones[:, :3] / cones[:, 3:]
    return np.asarray(primaries * np.linalg.solve(primaries, np.ones(3)))
