import json

import pytest

from blender.links import Links
from blender.scene_file import scene_file
from core import load_scene
from tests.blender.mocks import LENS, SCENE, place


@pytest.fixture
def warnings():
    return []


@pytest.fixture
def convert(tmp_path, warnings, caplog):
    """Writes a scene file, and gives the scene that Wavelight reads from it without complaint."""

    def converted(*lights, camera=None, scene=SCENE, receivers=(), **keys):
        links = Links(lights, receivers, warnings.append)
        file = scene_file(scene, camera or place(LENS), lights, links, warnings.append)
        (tmp_path / "scene.json").write_text(json.dumps(file | keys))
        loaded = load_scene(tmp_path / "scene.json")
        assert not caplog.records
        return loaded

    return converted
