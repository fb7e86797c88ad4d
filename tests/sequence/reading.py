"""Reading what a sequence has left on disk."""

from pathlib import Path

import av
import numpy as np
from PIL import Image

from core.sequence.frame_files import Pattern


def names(folder="."):
    return sorted(path.name for path in Path(folder).iterdir())


def pictures(pattern):
    return np.array(
        [np.asarray(Image.open(path), int) for path in Pattern.of(Path(pattern)).existing().values()]
    )


def decoded(path):
    with av.open(str(path)) as file:
        return np.array([frame.to_ndarray(format="rgb24") for frame in file.decode(video=0)], int)
