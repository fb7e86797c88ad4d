import numpy as np

from core.scene import CUBE, Mesh
from core.scene.topology import is_closed, weld


def loose(triangles):
    """Some of the cube's triangles, with no vertex shared."""
    return Mesh(CUBE.positions[triangles.ravel()], np.arange(triangles.size).reshape(-1, 3))


def test_welding_groups_vertices_as_comparing_them_whole_does():
    rng = np.random.default_rng(0)
    positions, uvs = rng.choice([-1, -0.0, 0.0, 1, 2], (5000, 3)), rng.choice([0, 0.5, 1], (5000, 2))
    rows = [tuple(row) for row in np.hstack([positions, uvs]).tolist()]
    numbers = weld(positions, uvs).tolist()
    assert len(set(zip(rows, numbers, strict=True))) == len(set(rows)) == len(set(numbers))


def test_cube_is_closed_however_its_vertices_are_split():
    assert is_closed([CUBE])
    assert is_closed([loose(CUBE.triangles)])


def test_parts_of_a_cube_are_closed_only_together():
    lid, rest = loose(CUBE.triangles[:2]), loose(CUBE.triangles[2:])
    assert (is_closed([lid]), is_closed([rest]), is_closed([lid, rest])) == (False, False, True)


def test_collapsed_triangle_opens_no_hole():
    assert is_closed([loose(np.vstack([CUBE.triangles, (0, 0, 1)]))])
