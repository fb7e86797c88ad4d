"""Seconds of CPU time to read a PLY, an OBJ or an STL file into a `Scene`.

The files are generated, and hold a wavy grid. Those without normals are smoothed as they are read.
"""

import tempfile
import time
from collections.abc import Callable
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


CASES: list[tuple[str, Callable[[Path, Mesh, bool], None], bool]] = [
    ("ply", write_ply, True),
    ("ply", write_ply, False),
    ("obj", write_obj, True),
    ("obj", write_obj, False),
    ("stl", write_stl, False),
]


def seconds_to_load(path: Path, triangle_count: int) -> float:
    start = time.process_time()
    if (loaded := load_scene(path).triangle_count) != triangle_count:
        raise SystemExit(f"{loaded:,} triangles were loaded, of {triangle_count:,}")
    return time.process_time() - start


def main() -> None:
    meshes = grid(1_000_000), grid(10_000_000)
    print("| Format | Normals | 1 M triangles, s | 10 M, s |\n|---|---|--:|--:|")
    for suffix, write, has_normals in CASES:
        seconds = []
        for mesh in meshes:
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, f"model.{suffix}")
                write(path, mesh, has_normals)
                seconds.append(f"{seconds_to_load(path, len(mesh.triangles)):.2f}")
        print(
            f"| {suffix.upper()} | {'given' if has_normals else 'made'} | {' | '.join(seconds)} |", flush=True
        )


if __name__ == "__main__":
    main()
