import logging

import pytest

from core import load_scene
from tests.formats.meshes import files


@pytest.fixture
def load(tmp_path, caplog):
    """Writes a model beside the sample OBJ's other files, and opens it."""
    caplog.set_level(logging.INFO, "core")
    (tmp_path / "the paints.mtl").write_text(files.MTL)
    (tmp_path / "wood grain.png").write_bytes(files.png())

    def load(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return load_scene(tmp_path / name, **options)

    return load
