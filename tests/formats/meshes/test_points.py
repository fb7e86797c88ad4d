"""Point clouds, and scans at map coordinates."""

import numpy as np
import pytest
from pytest import approx

from core.formats import load_scene, points
from core.scene.enclosure import closure_of
from tests.formats.gltf.builder import Builder

PLY_HEADER = "ply\nformat ascii 1.0\nelement vertex {}\n" + "".join(f"property double {x}\n" for x in "xyz")
PLY_COLORS = "".join(f"property uchar {name}\n" for name in ("red", "green", "blue"))
MAP = np.array([500_000, 5_400_000, 100])


def green_cloud(folder, suffix, positions):
    path = folder / f"cloud.{suffix}"
    rows = [f"{x!r} {y!r} {z!r} 0 255 0\n" for x, y, z in positions.tolist()]
    if suffix == "glb":
        model = Builder(folder)
        colors = np.float32([(0, 1, 0)] * len(positions))
        model.node(mesh=model.mesh(mode=0, POSITION=np.float32(positions), COLOR_0=colors))
        path.write_bytes(model.glb())
    elif suffix == "ply":
        path.write_text(PLY_HEADER.format(len(rows)) + PLY_COLORS + "end_header\n" + "".join(rows))
    else:
        path.write_text("".join(f"v {row}" for row in rows))
    [placed] = load_scene(path).objects
    return placed


def radii(mesh, count):
    """Of the spheres with the same area."""
    a, b, c = mesh.positions[mesh.triangles.T]
    return np.sqrt(
        np.linalg.norm(np.cross(b - a, c - a), axis=1).reshape(count, -1).sum(axis=1) / (8 * np.pi)
    )


@pytest.mark.parametrize("suffix", ["glb", "ply", "obj"])
@pytest.mark.parametrize("most_triangles", [2**20, 2**16, 1])
def test_points_cover_their_surface_at_any_density(tmp_path, monkeypatch, caplog, suffix, most_triangles):
    monkeypatch.setattr(points, "MAX_TRIANGLES_OF_ROUNDER_SHAPES", most_triangles)
    square = np.random.default_rng(0).random((2000, 3)) * (1, 1, 0)
    positions = np.r_[square, 0.25 * square + (2, 0, 0)]
    placed = green_cloud(tmp_path, suffix, positions)
    mesh = placed.shape
    assert mesh.positions.reshape(4000, -1, 3).mean(axis=1) == approx(positions, abs=1e-5)
    assert (mesh.colors[:, :3] == (0, 1, 0)).all()
    assert (placed.material.base_color, placed.material.metallic) == ((1, 1, 1), 0)
    sparse, dense = np.split(np.pi * radii(mesh, 4000) ** 2, 2)
    assert 1 < 2000 * np.median(sparse) < 3
    assert 1 < 2000 * np.median(dense) / 0.25**2 < 3
    closure = closure_of([mesh])
    assert closure.border == 0 < closure.volume
    assert not caplog.messages


@pytest.mark.parametrize("positions", [[(1, 2, 3)], [(1, 2, 3)] * 5, [(0, 0, 0), (1, 0, 0), (np.nan, 0, 0)]])
def test_a_few_points_are_small(tmp_path, positions):
    mesh = green_cloud(tmp_path, "glb", np.array(positions, float)).shape
    assert radii(mesh, len(mesh.triangles) // 20) == approx(0.015, abs=0.0051)


@pytest.mark.parametrize("suffix", ["ply", "obj"])
def test_points_at_map_coordinates_keep_their_precision(tmp_path, suffix):
    positions = np.random.default_rng(0).random((50, 3)) - 0.5
    placed = green_cloud(tmp_path, suffix, positions + MAP)
    assert placed.shape.positions.reshape(50, -1, 3).mean(axis=1) + placed.transform[:3, 3] == approx(
        positions, abs=1e-5
    )


def test_faces_at_map_coordinates_keep_their_precision(tmp_path):
    corners = np.array([(-0.501, -0.502, 0), (0.503, -0.504, 0), (0, 0.505, 0.006)])
    text = "".join(f"v {x!r} {y!r} {z!r}\n" for x, y, z in (corners + MAP).tolist())
    (tmp_path / "scan.obj").write_text(text + "f 1 2 3\n")
    [placed] = load_scene(tmp_path / "scan.obj").objects
    as_rendered = np.float32(placed.shape.positions) + np.float32(placed.transform[:3, 3])
    assert as_rendered[placed.shape.triangles[0]] == approx(corners, abs=1e-6)
