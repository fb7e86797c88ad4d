"""Seconds of CPU time to read a PLY, an OBJ or an STL file into a `Scene`.

The files are generated, and hold a wavy grid. Those without normals are smoothed as they are read, which
takes longer in a noisy scan, with its many creases.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.loading import grid
from core import load_scene
from core.formats.stl import FACET
from core.scene import Mesh


def write_ply(path: Path, mesh: Mesh, has_normals: bool) -> None:
    names = ["x", "y", "z", "nx", "ny", "nz"][: 6 if has_normals else 3]
    vertices = np.column_stack([mesh.positions, np.asarray(mesh.normals)])[:, : len(names)]
    faces = np.empty(len(mesh.triangles), [("count", "u1"), ("corners", "<i4", 3)])
    faces["count"] = 3
    faces["corners"] = mesh.triangles
    header = [
        *("ply", "format binary_little_endian 1.0", f"element vertex {len(vertices)}"),
        *(f"property float {name}" for name in names),
        *(f"element face {len(faces)}", "property list uchar int vertex_indices", "end_header\n"),
    ]
    path.write_bytes("\n".join(header).encode() + vertices.astype("<f4").tobytes() + faces.tobytes())


def write_obj(path: Path, mesh: Mesh, has_normals: bool) -> None:
    """With normals, it has UVs too."""
    with path.open("w") as file:
        np.savetxt(file, mesh.positions, "v %f %f %f")
        if has_normals:
            np.savetxt(file, np.asarray(mesh.uvs), "vt %f %f")
            np.savetxt(file, np.asarray(mesh.normals), "vn %f %f %f")
            np.savetxt(file, mesh.triangles.repeat(3, axis=1) + 1, "f" + " %d/%d/%d" * 3)
        else:
            np.savetxt(file, mesh.triangles + 1, "f %d %d %d")


def write_stl(path: Path, mesh: Mesh, has_normals: bool) -> None:
    facets = np.zeros(len(mesh.triangles), FACET)
    facets["corners"] = mesh.positions[mesh.triangles]
    path.write_bytes(bytes(80) + len(facets).to_bytes(4, "little") + facets.tobytes())


def with_noise(mesh: Mesh, deviation: float) -> Mesh:
    """The standard deviation of each coordinate is that share of the grid's spacing."""
    spacing = np.linalg.norm(mesh.positions[1] - mesh.positions[0])
    offsets = np.random.default_rng(0).normal(0, deviation * spacing, mesh.positions.shape)
    return replace(mesh, positions=mesh.positions + offsets)


WRITERS: dict[str, Callable[[Path, Mesh, bool], None]] = {
    "ply": write_ply,
    "obj": write_obj,
    "stl": write_stl,
}
CASES = [  # A format, whether it has normals, and its noise.
    ("ply", True, 0.0),
    ("ply", False, 0.0),
    ("ply", False, 0.1),
    ("ply", False, 0.3),
    ("obj", True, 0.0),
    ("obj", False, 0.0),
    ("stl", False, 0.0),
]


def seconds_to_load(path: Path, triangle_count: int) -> float:
    start = time.process_time()
    if (loaded := load_scene(path).triangle_count) != triangle_count:
        raise SystemExit(f"{loaded:,} triangles were loaded, of {triangle_count:,}")
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--formats", nargs="+", choices=WRITERS, default=WRITERS)
    formats = parser.parse_args().formats
    meshes = grid(1_000_000), grid(10_000_000)
    print("| Format | Normals | Noise | 1 M triangles, s | 10 M, s |\n|---|---|--:|--:|--:|")
    for suffix, has_normals, noise in (case for case in CASES if case[0] in formats):
        seconds = []
        for mesh in meshes:
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, f"model.{suffix}")
                WRITERS[suffix](path, with_noise(mesh, noise), has_normals)
                seconds.append(f"{seconds_to_load(path, len(mesh.triangles)):.2f}")
        cells = suffix.upper(), "given" if has_normals else "made", f"{noise:.0%}", *seconds
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
