"""The pictures that can be shown of a render. This does not import Taichi."""

from dataclasses import dataclass
from typing import Literal

# From cold to hot, as sRGB. They grow evenly lighter, so the order survives any colour blindness.
HEAT_COLORS = (
    (0.03, 0.02, 0.18),
    (0.32, 0.09, 0.55),
    (0.76, 0.22, 0.42),
    (0.98, 0.56, 0.15),
    (1.0, 0.98, 0.7),
)


@dataclass(frozen=True)
class View:
    help: str
    render_pass: Literal["auxiliary", "ids", "costs", None]  # The one that it needs beside the film.
    unit: str = ""  # Of a heat map. These come last.


VIEWS = {
    "image": View("The light that reaches the camera.", None),
    "albedo": View(
        "The colour of surfaces, as the denoiser gets it: through mirrors and clear glass.", "auxiliary"
    ),
    "normals": View(
        "Shading normals in world space, as the denoiser gets them. X is red, and Y green.", "auxiliary"
    ),
    "material": View("A colour for each material.", "ids"),
    "depth": View("How far the first surface is from the camera.", "ids", "scene units"),
    "traversal cost": View("The nodes and primitives that all rays of a path test.", "costs", "tests a path"),
    "path length": View("How many rays a path has, without its shadow rays.", "costs", "segments a path"),
    "variance": View(
        "How noisy one sample is: its variance over the squared mean.", None, "relative variance"
    ),
    "samples": View("How many samples each pixel has. They differ with a noise threshold.", None, "samples"),
}


@dataclass(frozen=True)
class Legend:
    low: float
    high: float
    logarithmic: bool = False
