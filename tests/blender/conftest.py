import json

import pytest

from blender.links import Links
from blender.model import outline_gltf
from blender.scene_file import scene_file
from core import load_scene
from tests.blender.mocks import LENS, SCENE, place


@pytest.fixture
def warnings():
    return []


@pytest.fixture
def convert(tmp_path, warnings, caplog):
    """Writes a scene file, and gives the scene that Wavelight reads from it without complaint."""

    def save_shape(shape):
        (tmp_path / f"{shape}.gltf").write_text(json.dumps(outline_gltf(shape)))
        return f"{shape}.gltf"

    def converted(*lights, camera=None, scene=SCENE, receivers=(), **keys):
        links = Links(lights, receivers, warnings.append)
        file = scene_file(scene, camera or place(LENS), lights, links, save_shape, warnings.append)
        (tmp_path / "scene.json").write_text(json.dumps(file | keys))
        loaded = load_scene(tmp_path / "scene.json")
        assert not caplog.records
        return loaded

    return converted
