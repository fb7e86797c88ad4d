import struct

import numpy as np
import pytest

from core import SceneError
from core.scene import Wrap
from tests.formats.meshes.files import at_corners, model_3mf, object_3mf, package_3mf, world_corners


def assembly(number, *targets):
    components = "".join(f'<component objectid="{target}"/>' for target in targets)
    return f'<object id="{number}"><components>{components}</components></object>'


def test_materials_colours_and_textures(load):
    red, colored, textured = load("a.3mf", package_3mf()).objects
    assert (red.name, red.material.name, red.material.base_color, red.shape.colors) == (
        "tile",
        "red",
        (1, 0, 0),
        None,
    )
    green, grey, mixed = (0, 1, 0), (0.216, 0.216, 0.216), (0.25, 0, 0.75)
    expected = np.array([(green, grey, green), [mixed] * 3, [grey] * 3])
    assert at_corners(colored, "colors")[..., :3] == pytest.approx(expected, abs=1e-3)
    assert at_corners(textured, "uvs").tolist() == [[[0, 1], [1, 0.75], [1, 0.75]]]
    texture = textured.material.base_color_texture
    assert (texture.pixels[0, 0, 0], texture.wrap_u, texture.wrap_v) == (200, Wrap.CLAMP, Wrap.REPEAT)


def test_components_of_another_part_are_placed_in_the_files_unit_and_share_their_mesh(load):
    component = '<component objectid="1" p:path="/3D/b.model" transform="0 1 0 -1 0 0 0 0 1 0 0 0"/>'
    root = f'<object id="1" name="flag"><components>{component}</components></object>'
    items = '<item objectid="1" transform="1 0 0 0 1 0 0 0 1 10 0 5"/><item objectid="1"/>'
    data = package_3mf(model_3mf(root, items, "centimeter"), b=model_3mf(object_3mf(keys='id="1"'), ""))
    first, second = load("a.3mf", data).objects
    assert world_corners(first) == pytest.approx(np.array([[(10, 5, 0), (10, 5, -1), (8, 5, 0)]]) / 100)
    assert (first.name, first.shape) == ("flag", second.shape)


def test_a_slicers_paint_is_mentioned_once(load, caplog):
    load("a.3mf", package_3mf(model_3mf(object_3mf('paint_color="4"', 'paint_color="8"'))))
    assert caplog.text.count("painted in a slicer") == 1


def with_huge_entries(data):
    """The central directory says that each unpacks to 2 GB."""
    start, *entries = data.split(b"PK\1\2")
    return b"PK\1\2".join([start, *(e[:20] + struct.pack("<I", 2**31) + e[24:] for e in entries)])


ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
DOUBLINGS = "".join(assembly(n, n + 1, n + 1) for n in range(1, 60)) + object_3mf(keys='id="60"')
BROKEN = {
    "not a readable ZIP": b"solid",
    "6,442,450,944 bytes once it is unpacked; the limit": with_huge_entries(package_3mf()),
    "allows no DOCTYPE": package_3mf(f'<!DOCTYPE m [<!ENTITY e0 "a">{ENTITIES}]><model unit="&e12;"/>'),
    "is a component of itself": package_3mf(model_3mf(assembly(1, 2) + assembly(2, 1))),
    "objects, instances counted; the limit": package_3mf(model_3mf(DOUBLINGS)),
    "has no object with the id 1": package_3mf(model_3mf("")),
    "line 3: 'z' is missing": package_3mf(model_3mf(object_3mf().replace('z="0"', ""))),
    "no group of properties with the id 4": package_3mf(model_3mf(object_3mf('pid="4" p1="0"'))),
    "not valid XML": package_3mf(model_3mf("<object")),
}


@pytest.mark.parametrize("cause", BROKEN)
def test_a_broken_file_is_refused_with_its_cause(load, cause):
    with pytest.raises(SceneError, match=f"a.3mf: .*{cause}"):
        load("a.3mf", BROKEN[cause])
