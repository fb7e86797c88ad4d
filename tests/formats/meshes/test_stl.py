import numpy as np
import pytest

from core import SceneError
from core.scene import CUBE
from tests.formats.meshes.files import at_corners, binary_stl, text_stl, world_corners

CUBES = {
    "binary": binary_stl(),
    "binary that starts like text": binary_stl(b"solid cube"),
    "binary with more after it": binary_stl() + b"\n",
    "binary without a count": binary_stl()[:80] + bytes(4) + binary_stl()[84:],
    "text": text_stl(),
    "text from Windows": b"\xef\xbb\xbf" + text_stl("würfel").upper().replace(b"\n", b"\r\n"),
}


@pytest.mark.parametrize("data", CUBES.values(), ids=CUBES)
def test_a_cube_has_its_corners_and_stays_sharp(load, data):
    [cube] = load("a.STL", data, up_axis="y", units="m").objects
    assert np.array_equal(world_corners(cube), CUBE.positions[CUBE.triangles])
    sides = np.trunc(2 * world_corners(cube).mean(axis=1, keepdims=True))
    assert (at_corners(cube, "normals") == sides).all()
    assert cube.shape.colors is None


def test_each_solid_is_an_object(load):
    scene = load("a.stl", text_stl("left leg") + text_stl(""))
    assert [(each.name, len(each.shape.triangles)) for each in scene.objects] == [("left leg", 12), ("a", 12)]


@pytest.mark.parametrize(
    ("header", "word", "color"),
    [
        (b"", 0x801F, (0, 0, 1)),
        (b"COLOR=\0\xff\0\xff", 0x001F, (1, 0, 0)),
        (b"COLOR=\0\xff\0\xff", 0x801F, (0, 1, 0)),
    ],
)
def test_colours_of_facets(load, header, word, color):
    assert (load("a.stl", binary_stl(header, word)).objects[0].shape.colors == (*color, 1)).all()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "the file is empty"),
        (binary_stl(b"solid")[:-1], "its header declares 12 facets, but the file has room for 11"),
        (text_stl().rpartition(b"endloop")[0], "the file ends in the middle of a facet"),
        (text_stl().replace(b"vertex", b"", 1), "line 7: a facet needs three vertices"),
        (b"solid\nendsolid", "has no facets"),
    ],
    ids=range(5),
)
def test_a_broken_file_is_refused_with_its_cause(load, data, cause):
    with pytest.raises(SceneError, match=f"a.stl: {cause}"):
        load("a.stl", data)
