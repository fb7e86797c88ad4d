"""Triangulation, smoothing and indexing, against arithmetic and brute force."""

import math
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

from core.formats.notes import Notes
from core.formats.polygons import CREASE_ANGLE, Attribute, PolygonMesh, smoothed
from core.scene import CUBE, Mesh
from core.scene.transforms import euler_rotation

NOTES = Notes(Path("model"))


def face_vectors(mesh):
    """Each triangle's normal, as long as its area."""
    a, b, c = mesh.positions.astype(float)[mesh.triangles.T]
    return np.cross(b - a, c - a) / 2


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def prism(sides):
    """Around the z axis, with caps."""
    angles = 2 * np.pi * np.arange(sides) / sides
    positions = np.array([(np.cos(angle), np.sin(angle), z) for z in (0, 3) for angle in angles])
    walls = [(i, (i + 1) % sides, (i + 1) % sides + sides, i + sides) for i in range(sides)]
    vertices = np.r_[np.ravel(walls), np.arange(sides)[::-1], sides + np.arange(sides)]
    return PolygonMesh(positions, np.array([4] * sides + [sides] * 2), vertices)


def soup(mesh):
    return Mesh(mesh.positions[mesh.triangles.ravel()], np.arange(mesh.triangles.size).reshape(-1, 3))


@pytest.mark.parametrize("seed", range(30))
def test_a_concave_polygon_is_covered_once_and_keeps_its_front(seed):
    rng = np.random.default_rng(seed)
    size = 4 + seed % 9
    angles = 2 * np.pi * (np.arange(size) + rng.uniform(0, 0.9, size)) / size
    x, y = rng.choice([0.1, 1], size) * [np.cos(angles), np.sin(angles)]
    area = (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2
    rotation = euler_rotation(rng.uniform(0, 360, 3))
    polygon = PolygonMesh(np.column_stack([x, y, 0 * x]) @ rotation.T, np.array([size]), np.arange(size))
    areas = face_vectors(polygon.mesh(NOTES)) @ rotation[:, 2]
    assert areas.min() > 0
    assert areas.sum() == pytest.approx(area)


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-15, 0), (1e15, 0), (0.01, 6e6)])
@pytest.mark.parametrize("form", [lambda mesh: mesh, soup])
def test_a_cylinder_is_round_with_flat_caps_at_any_size_and_place(form, scale, offset):
    flat = form(prism(16).mesh(NOTES))
    mesh = smoothed(Mesh(flat.positions * scale + offset, flat.triangles), CREASE_ANGLE)
    faces = unit(face_vectors(flat))
    is_cap = np.abs(faces[:, 2:, None]) > 0.5
    expected = np.where(is_cap, faces[:, None], flat.positions[flat.triangles] * (1, 1, 0))
    assert mesh.normals[mesh.triangles] == pytest.approx(expected, abs=1e-4)


def test_each_side_of_a_sheet_is_smoothed_by_itself():
    front = prism(16).mesh(NOTES)
    mesh = smoothed(Mesh(front.positions, np.r_[front.triangles, front.triangles[:, ::-1]]), CREASE_ANGLE)
    fronts, backs = np.split(mesh.normals[mesh.triangles], 2)
    alone = smoothed(front, CREASE_ANGLE)
    assert fronts == pytest.approx(alone.normals[alone.triangles], abs=1e-5)
    assert backs[:, ::-1] == pytest.approx(-fronts, abs=1e-5)


def test_a_wide_angle_rounds_a_cube():
    mesh = smoothed(CUBE, 180)
    assert mesh.normals == pytest.approx(unit(mesh.positions), abs=1e-6)


def brute_force_normals(mesh, degrees):
    vectors, triangles = face_vectors(mesh), mesh.triangles.tolist()
    normals = np.empty((len(triangles), 3, 3))
    for vertex, position in enumerate(mesh.positions):
        fans = {face: {face} for face, corners in enumerate(triangles) if vertex in corners}
        for a, b in combinations(fans, 2):
            is_smooth = unit(vectors[a]) @ unit(vectors[b]) >= math.cos(math.radians(degrees))
            if is_smooth and len({*triangles[a]} & {*triangles[b]}) == 2:
                fans |= dict.fromkeys(fans[a] | fans[b], fans[a] | fans[b])
        weighted = {}
        for face in fans:
            first, second = unit(mesh.positions[list({*triangles[face]} - {vertex})] - position)
            weighted[face] = vectors[face] * math.acos(first @ second)
        for face, fan in fans.items():
            normals[face, triangles[face].index(vertex)] = unit(sum(weighted[other] for other in fan))
    return normals


@pytest.mark.parametrize("degrees", [10, 35, 60, 120])
@pytest.mark.parametrize("block", [4, 50, 1000])
def test_rough_ground_is_smoothed_as_by_brute_force(degrees, block, monkeypatch):
    monkeypatch.setattr("core.formats.polygons.smoothing.BLOCK", block)
    x, y = np.mgrid[:7, :7].reshape(2, -1)
    heights = np.random.default_rng(degrees).normal(0, 0.3, 49)
    cells = np.arange(49).reshape(7, 7)[:-1, :-1].reshape(-1, 1)
    ground = Mesh(np.column_stack([x, y, heights]), (cells + np.array([0, 7, 1, 1, 7, 8])).reshape(-1, 3))
    mesh = smoothed(ground, degrees)
    assert mesh.normals[mesh.triangles] == pytest.approx(brute_force_normals(ground, degrees), abs=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_every_corner_keeps_its_values_in_its_part_and_equal_corners_share_a_vertex(seed):
    rng = np.random.default_rng(seed)
    positions, uvs, colors = (
        rng.random((9, 3)),
        rng.random((3, 2), np.float32),
        rng.random((2, 4), np.float32),
    )
    indices = np.array([rng.integers(len(values), size=120) for values in (positions, uvs, colors)])
    attributes = {"uvs": Attribute(uvs, indices[1]), "colors": Attribute(colors, indices[2])}
    parts = rng.choice([2, 5, 9], 40)
    meshes = PolygonMesh(positions, np.full(40, 3), indices[0], attributes).meshes(NOTES, 0, parts)
    assert list(meshes) == [2, 5, 9]
    for part, mesh in meshes.items():
        own = indices[:, parts.repeat(3) == part]
        corners = mesh.triangles.ravel()
        assert np.array_equal(mesh.positions[corners], positions[own[0]])
        assert np.array_equal(mesh.uvs[corners], uvs[own[1]])
        assert np.array_equal(mesh.colors[corners], colors[own[2]])
        assert len(mesh.positions) == len(np.unique(own.T, axis=0))
