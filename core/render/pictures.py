"""Saving a film in the formats that hold only a picture."""

from pathlib import Path

import numpy as np

from core.checkpoint import Provenance
from core.device import Array
from core.device.language import vec3
from core.film.film import Film
from core.film.tonemap import BLACK, CLEAR
from core.formats.images import write_image
from core.formats.metadata import describe_render
from core.render.passes.painting import Scale, ViewSources, paint_view
from core.render.passes.views import VIEWS


def save_picture(
    path: Path, film: Film, provenance: Provenance, samples: int, denoised: Array[vec3] | None
) -> None:
    """Write an `.hdr`, a `.png` or a `.jpg`. Only a PNG has alpha. The others lie over the background."""
    settings, text = provenance.settings, describe_render(provenance, samples)
    if path.suffix.lower() == ".hdr":
        color = np.ascontiguousarray(film.downloaded(denoised)[..., :3]) if denoised else film.linear()
        write_image(path, color, text)
    else:
        has_alpha = settings.transparent and path.suffix.lower() == ".png"
        film.tonemap(settings, denoised, CLEAR if has_alpha else BLACK)
        write_image(path, film.screen_image()[..., : 3 + has_alpha], text)


def save_sample_map(path: Path, film: Film) -> tuple[int, int]:
    """The view `samples`, on a logarithmic scale from the fewest to the most. Returns those two."""
    counts = film.pixels.to_numpy()["samples"]
    fewest, most = int(counts.min()), int(counts.max())
    scale = Scale(max(fewest, 1), max(most, fewest + 1, 2), logarithmic=True)
    paint_view(film.screen, ViewSources.of(film), len(counts), list(VIEWS).index("samples"), scale)
    write_image(path, film.screen_image()[..., :3], f"From {fewest} to {most} samples a pixel")
    return fewest, most
