"""Files that ask for much load, or are refused with the cause, in a process whose memory is capped."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from core.formats import texture_images
from core.formats.limits import OBJECTS
from tests.formats.gltf.builder import Builder

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
CUBE = {"TYPE": "cube", "MATERIAL": "0"}

# The cap comes on top of what the imports have mapped, which grows with the number of cores.
LOAD = """
import resource, sys
import psutil, scenes, core.formats.scene_json
cap = psutil.Process().memory_info().vms + int(sys.argv[2]) * 2**20
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
try:
    print(len(scenes.open_scene(sys.argv[1]).objects), "loaded")
except core.SceneError as error:
    print(error)
"""


@pytest.fixture
def load(tmp_path):
    if sys.platform != "linux":
        pytest.skip("only Linux caps a process's address space")

    def load(megabytes, objects, textures=(None,)):
        materials = {str(i): {"TYPE": "Principled", "RGB_TEXTURE": file} for i, file in enumerate(textures)}
        view = {"EYE": [0, 0, 5], "LOOKAT": [0, 0, 0]}
        path = tmp_path / "a.json"
        path.write_text(json.dumps({"Camera": view, "Materials": materials, "Objects": objects}))
        command = [sys.executable, "-c", LOAD, path, str(megabytes)]
        result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
        return result.stdout + result.stderr

    return load


def procedural(name, seeds):
    return [{"TYPE": "procedural", "GENERATOR": name, "SEED": seed} for seed in seeds]


def test_a_texture_takes_little_more_than_its_texels(load, tmp_path):
    Image.new("1", (8192, 8192)).save(tmp_path / "big.png")
    assert load(256 + 256, [CUBE], ["big.png"]) == "1 loaded\n"


def test_textures_that_cannot_fit_are_refused_with_their_size(load, tmp_path):
    names = [f"{number}.png" for number in range(3)]
    for name in names:
        Image.new("1", (8192, 8192)).save(tmp_path / name)
    assert "a.json: its images take 768 MB" in load(512, [CUBE], names)


@pytest.mark.parametrize(
    ("objects", "cause"),
    [
        (procedural("crystal-cavern", range(25)), "triangles, with a repeated mesh counted once; the limit"),
        (procedural("hills", range(1500)), "triangles, with a repeated mesh counted once; the limit"),
        (procedural("forest", range(60)), "objects, instances counted; the limit"),
    ],
    ids=["caverns", "hills", "forests"],
)
def test_too_many_generated_objects_are_refused_before_one_is_made(load, objects, cause):
    assert cause in load(256, objects)


def test_too_many_entries_are_refused_before_each_is_kept(load):
    placed = CUBE | {"TRANS": [0.5, 1.5, 2.5]}
    assert "Objects: has 2,000,001 objects" in load(512, [placed] * (OBJECTS.most + 1))


def test_so_are_entries_that_pass_the_limit_together_with_a_generator(load):
    assert "objects, instances counted" in load(256, [CUBE] * 300_000 + procedural("forest", [0] * 50))


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB", "RGBA"])
def test_the_bands_of_a_texture_join_up(tmp_path, monkeypatch, mode):
    monkeypatch.setattr(texture_images, "BAND_TEXELS", 21)
    image = Image.fromarray(np.random.default_rng(0).integers(256, size=(11, 7, 4), dtype=np.uint8))
    model, image = Builder(tmp_path), image.convert(mode)
    model.material(emissiveTexture={"index": model.texture(model.image(image))})
    pixels = model.load().objects[0].material.emission_texture.pixels
    np.testing.assert_array_equal(pixels, image.convert("RGBA"))
