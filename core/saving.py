"""Saving a frame that has no renderer."""

from pathlib import Path

from core.formats.frames import is_frame_file, write_frame
from core.frame import Frame


def save_frame(path: Path, frame: Frame, arch: str) -> None:
    """Only a picture starts the device, which has the view transforms. Raises `OSError`."""
    if is_frame_file(path):
        write_frame(path, frame)
        return
    from core.device import backend
    from core.film.film import Film, film_format
    from core.film.pictures import save_picture

    backend.start(arch)
    film = Film(*film_format(frame.recipe.settings))
    film.load(frame)
    save_picture(path, film, frame.recipe, frame.samples, denoised=None)
