"""Catmull-Clark subdivision, against the rules of B-splines."""

import numpy as np
import pytest

from core.formats.polygons import Attribute, PolygonMesh
from core.formats.polygons.subdivision import Sharpness, subdivide
from core.scene import CUBE

SIDES = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])
CAGE = PolygonMesh(2 * CUBE.positions, np.full(6, 4), SIDES.ravel())


def sharp(cage, vertices=0.0, edges=0.0):
    return Sharpness(np.full(len(cage.vertices), vertices), np.full(len(cage.vertices), edges))


@pytest.mark.parametrize(
    ("vertices", "edges", "corner", "edge"),
    [(0, 0, 5 / 9, 3 / 4), (0, 1, 1, 1), (1, 0, 1, 3 / 4), (0, 0.5, 7 / 9, 7 / 8)],
)
def test_one_level_of_a_cube(vertices, edges, corner, edge):
    points = subdivide(CAGE, 1, sharp(CAGE, vertices, edges), pins_corners=True).positions
    expected = [[corner] * 3] * 8 + [[0, edge, edge]] * 12 + [[0, 0, 1]] * 6
    assert np.sort(np.abs(points)) == pytest.approx(np.array(expected))


def test_a_crease_lasts_for_as_many_levels_as_it_is_sharp():
    assert np.abs(subdivide(CAGE, 2, sharp(CAGE, edges=2), True).positions).max(axis=1) == pytest.approx(1)
    assert np.abs(subdivide(CAGE, 3, sharp(CAGE, edges=2), True).positions[:8]).max() < 0.99


def test_a_grid_becomes_the_product_of_two_b_splines_and_its_uvs_follow():
    x, y = np.mgrid[:4, :4].reshape(2, -1)
    heights = np.random.default_rng(0).random((4, 4))
    corners = (np.arange(16).reshape(4, 4)[:-1, :-1].reshape(-1, 1) + np.array([0, 4, 5, 1])).ravel()
    positions = np.column_stack([x, y, heights.ravel()])
    uvs = Attribute(positions[corners, :2], np.arange(36))
    cage = PolygonMesh(positions, np.full(9, 4), corners, {"uvs": uvs})
    fine = subdivide(cage, 1, sharp(cage), pins_corners=True)
    curve = [[8, 0, 0, 0], [4, 4, 0, 0], [1, 6, 1, 0], [0, 4, 4, 0], [0, 1, 6, 1], [0, 0, 4, 4], [0, 0, 0, 8]]
    expected = np.array(curve) @ heights @ np.transpose(curve) / 64
    rows, columns = np.rint(2 * fine.positions[:, :2]).astype(int).T
    assert fine.positions[:, 2] == pytest.approx(expected[rows, columns])
    uvs = fine.attributes["uvs"]
    assert uvs.values[uvs.indices] == pytest.approx(fine.positions[fine.vertices, :2])
