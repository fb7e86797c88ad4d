"""Saving a frame that has no renderer."""

from pathlib import Path

from core.checkpoint import Checkpoint
from core.formats.checkpoints import is_checkpoint_file, write_checkpoint


def save_checkpoint(path: Path, checkpoint: Checkpoint, arch: str) -> None:
    """Only a picture starts the device, which has the view transforms. Raises `OSError`."""
    if is_checkpoint_file(path):
        write_checkpoint(path, checkpoint)
        return
    from core.device import backend
    from core.film.film import Film, film_format
    from core.render.pictures import save_picture

    backend.start(arch)
    film = Film(*film_format(checkpoint.provenance.settings))
    film.load(checkpoint)
    save_picture(path, film, checkpoint.provenance, checkpoint.samples, denoised=None)
