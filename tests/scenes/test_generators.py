import hashlib
import re
from pathlib import Path

import numpy as np
import pytest

from core.formats.scene_json.procedural import size_of
from core.scene import Mesh, Texture
from scenes import GENERATORS

OBJECTS = [name for name in GENERATORS if name != "cumulus"]
UNSEEDED = {
    "backdrop",
    "bevelled-prism",
    "brilliant",
    "drinks-table",
    "jade-bowl",
    "jade-knot",
    "lantern",
    "light-bars",
    "prism",
}


def fingerprint(parts):
    arrays = {}  # By identity, so that what parts share is read once.
    for part in parts:
        used = [part.transform, *(v.pixels for v in vars(part.material).values() if isinstance(v, Texture))]
        used.append(np.array(part.material.base_color))
        if isinstance(part.shape, Mesh):
            used += [array for array in vars(part.shape).values() if array is not None]
        arrays.update({id(array): array for array in used})
    return hashlib.sha256(b"".join(array.tobytes() for array in arrays.values())).hexdigest()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", OBJECTS)
def test_the_seed_and_nothing_else_decides_the_object(name):
    first, other, again = (fingerprint(GENERATORS[name](seed)) for seed in (0, 2**32 - 1, 0))
    assert first == again
    assert (first == other) == (name in UNSEEDED)


def test_the_manual_lists_every_generator():
    manual = (Path(__file__).parents[2] / "docs/scenes.md").read_text(encoding="utf-8")
    section = manual.partition("### Procedural objects")[2].partition("\n### ")[0]
    names_with_sizes = re.findall(r"`([a-z-]+)`\s\(\d", section)
    assert sorted(names_with_sizes) == sorted(OBJECTS)


@pytest.mark.parametrize("name", OBJECTS)
def test_a_generator_states_about_its_size_and_never_more(name, monkeypatch):
    monkeypatch.undo()  # The cavern and the forest are whole.
    least, size = GENERATORS[name].least, size_of(GENERATORS[name](7))
    assert 0.9 * size.objects <= least.objects <= size.objects
    assert 0.9 * size.triangles <= least.triangles <= size.triangles
