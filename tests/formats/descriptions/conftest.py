import logging
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from core.formats.images import write_image
from tests.formats.descriptions.probing import PLY, TEXELS


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch, caplog):
    """The working folder holds what the scenes name."""
    monkeypatch.chdir(tmp_path)
    caplog.set_level(logging.INFO)
    Image.fromarray(TEXELS).save("image.png")
    write_image(Path("sky.exr"), np.random.default_rng(0).random((4, 4, 3), np.float32))
    Path("mesh.ply").write_text(PLY)
    Path("part.pbrt").write_text('Shape "cylinder" "float phimax" 90')
    Path("part.xml").write_text('<scene version="3.0.0"><shape type="cube"/></scene>')
