"""Seconds to read a glTF into a `Scene`, and then to pack it and upload it, without building its BVH.

The files are generated. Every mesh is a wavy grid with normals, UVs and buffer views of its own, under a node
that moves and turns it. Each figure is the least of three runs, and of one for the tenfold sizes.
"""

import argparse
import json
import math
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

from core import Renderer, RenderSettings, load_scene
from core.scene import Mesh

CASES = [(1, 1_000_000, 3), (1, 10_000_000, 1), (20_000, 50, 3), (200_000, 50, 1)]  # Nodes, triangles, runs.
MATERIALS = 100
TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3"}
FLOAT, UNSIGNED_INT = 5126, 5125


def grid(triangle_count: int) -> Mesh:
    cells = math.ceil(math.sqrt(triangle_count / 2))
    u, v = np.mgrid[: cells + 1, : cells + 1].reshape(2, -1).astype(np.float32) / cells
    normals = np.column_stack([-0.9 * np.cos(9 * u), 0 * u, 1 + 0 * u])
    corners = np.arange((cells + 1) ** 2, dtype=np.uint32).reshape(cells + 1, -1)[:-1, :-1].reshape(-1, 1)
    return Mesh(
        positions=np.column_stack([u, v, 0.1 * np.sin(9 * u)]),
        triangles=(corners + np.array([0, cells + 1, 1, 1, cells + 1, cells + 2], np.uint32)).reshape(-1, 3),
        normals=normals / np.linalg.norm(normals, axis=1, keepdims=True),
        uvs=np.column_stack([u, v]),
    )


def write_model(path: Path, mesh: Mesh, node_count: int) -> None:
    """Written without pygltflib, which would take minutes over so many objects."""
    views: list[dict[str, int]] = []
    accessors: list[dict[str, Any]] = []
    blob = bytearray()

    def add(values: Any) -> int:
        views.append({"buffer": 0, "byteOffset": len(blob), "byteLength": values.nbytes})
        blob.extend(values.tobytes())
        accessors.append(
            {
                "bufferView": len(views) - 1,
                "componentType": FLOAT if values.dtype.kind == "f" else UNSIGNED_INT,
                "count": len(values),
                "type": TYPES[values.shape[1]],
            }
        )
        return len(accessors) - 1

    def primitive(index: int) -> dict[str, Any]:
        attributes = {
            "POSITION": add(mesh.positions),
            "NORMAL": add(mesh.normals),
            "TEXCOORD_0": add(mesh.uvs),
        }
        indices = add(mesh.triangles.reshape(-1, 1))
        return {"attributes": attributes, "indices": indices, "material": index % MATERIALS}

    content = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": list(range(node_count))}],
        "nodes": [
            {
                "name": f"part {i}",
                "mesh": i,
                "translation": [i % 100, 0, i // 100],
                "rotation": [0, 0.6, 0, 0.8],
            }
            for i in range(node_count)
        ],
        "meshes": [{"primitives": [primitive(index)]} for index in range(node_count)],
        "materials": [{"pbrMetallicRoughness": {"roughnessFactor": i / MATERIALS}} for i in range(MATERIALS)],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"uri": "model.bin", "byteLength": len(blob)}],
    }
    path.write_text(json.dumps(content))
    path.with_name("model.bin").write_bytes(blob)


def seconds_to_load(path: Path, triangle_count: int, arch: str) -> tuple[float, float]:
    start = time.perf_counter()
    scene = load_scene(path)
    read = time.perf_counter()
    renderer = Renderer(scene, RenderSettings(resolution=(1, 1), bvh="none"), arch=arch)
    if renderer.stats().triangles != triangle_count:
        raise SystemExit(f"{scene.triangle_count:,} triangles were loaded, of {triangle_count:,}")
    return read - start, time.perf_counter() - read


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arch", choices=("cuda", "cpu"), default="cuda")
    arch = parser.parse_args().arch
    print("| Nodes | Triangles | Reading, s | Uploading, s |\n|--:|--:|--:|--:|")
    for node_count, triangles, runs in CASES:
        mesh = grid(triangles)
        total = node_count * len(mesh.triangles)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "model.gltf")
            write_model(path, mesh, node_count)
            reading, uploading = np.min([seconds_to_load(path, total, arch) for _ in range(runs)], axis=0)
        print(f"| {node_count:,} | {total:,} | {reading:.2f} | {uploading:.2f} |", flush=True)


if __name__ == "__main__":
    main()
