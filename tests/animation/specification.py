"""A slow, plain evaluation of glTF's animation, from the specification. It shares no code with core."""

import json
import struct
from functools import cache

import numpy as np

MODELS = {
    "InterpolationTest": "assets/formats/gltf/InterpolationTest/InterpolationTest.glb",
    "BoxAnimated": "assets/formats/gltf/BoxAnimated/BoxAnimated.glb",
    "Fox": "assets/more/gltf/Fox/glTF-Binary/Fox.glb",
    "CesiumMan": "assets/gltf/CesiumMan/glTF-Binary/CesiumMan.glb",
    "MorphStressTest": "assets/formats/gltf/MorphStressTest/MorphStressTest.glb",
    "RecursiveSkeletons": "assets/formats/gltf/RecursiveSkeletons/RecursiveSkeletons.glb",
}
TYPES = {5120: "i1", 5121: "u1", 5122: "i2", 5123: "u2", 5125: "u4", 5126: "f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


class Glb:
    def __init__(self, path):
        data = path.read_bytes()
        (length,) = struct.unpack_from("<I", data, 12)
        self.json = json.loads(data[20 : 20 + length])
        self.binary = data[28 + length :]
        self.read = cache(self._read)

    def _read(self, index):
        accessor = self.json["accessors"][index]
        assert "sparse" not in accessor
        view = self.json["bufferViews"][accessor["bufferView"]]
        kind, width = np.dtype(TYPES[accessor["componentType"]]), WIDTHS[accessor["type"]]
        offset = view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
        strides = view.get("byteStride", width * kind.itemsize), kind.itemsize
        values = np.ndarray((accessor["count"], width), kind, self.binary, offset, strides).astype(float)
        return values / np.iinfo(kind).max if accessor.get("normalized") else values

    def duration(self, clip):
        return max(self.read(sampler["input"]).max() for sampler in self.json["animations"][clip]["samplers"])

    def triangles(self, clip, seconds):
        """Give triangles × corners × xyz for each primitive that has a volume, depth first."""
        nodes = [dict(node) for node in self.json["nodes"]]
        animation = self.json["animations"][clip]
        for channel in animation["channels"]:
            target = channel["target"]
            sampler = animation["samplers"][channel["sampler"]]
            nodes[target["node"]][target["path"]] = self._sample(sampler, target["path"], seconds)

        world = {}

        def descend(index, above):
            world[index] = above @ _local(nodes[index])
            for child in nodes[index].get("children", ()):
                descend(child, world[index])

        for root in self.json["scenes"][self.json.get("scene", 0)]["nodes"]:
            descend(root, np.eye(4))
        return [
            self._corners(primitive, nodes[index], matrix, world)
            for index, matrix in world.items()
            if "mesh" in nodes[index] and matrix[:3, :3].any()
            for primitive in self.json["meshes"][nodes[index]["mesh"]]["primitives"]
        ]

    def _corners(self, primitive, node, matrix, world):
        attributes = primitive["attributes"]
        positions = self.read(attributes["POSITION"])
        weights = node.get("weights", self.json["meshes"][node["mesh"]].get("weights", ()))
        for target, weight in zip(primitive.get("targets", ()), weights, strict=False):
            positions = positions + weight * self.read(target["POSITION"])
        matrices = np.tile(matrix, (len(positions), 1, 1))
        if "skin" in node:
            skin = self.json["skins"][node["skin"]]
            binds = self.read(skin["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1)
            joints = np.array([world[joint] for joint in skin["joints"]]) @ binds
            used = joints[self.read(attributes["JOINTS_0"]).astype(int)]
            matrices = (self.read(attributes["WEIGHTS_0"])[..., None, None] * used).sum(axis=1)
        points = (matrices @ np.c_[positions, np.ones(len(positions))][..., None])[:, :3, 0]
        indices = self.read(primitive["indices"]) if "indices" in primitive else np.arange(len(points))
        return points[indices.astype(int).reshape(-1, 3)]

    def _sample(self, sampler, path, seconds):
        times = self.read(sampler["input"])[:, 0]
        interpolation = sampler.get("interpolation", "LINEAR")
        rows = self.read(sampler["output"]).reshape(
            len(times), 3 if interpolation == "CUBICSPLINE" else 1, -1
        )
        values = rows[:, rows.shape[1] // 2]
        if seconds <= times[0] or seconds >= times[-1]:
            return values[0 if seconds <= times[0] else -1]
        k = np.flatnonzero(times <= seconds)[-1]
        span = times[k + 1] - times[k]
        t = (seconds - times[k]) / span
        if interpolation == "STEP":
            return values[k]
        if interpolation == "CUBICSPLINE":
            return (
                (2 * t**3 - 3 * t**2 + 1) * values[k]
                + span * (t**3 - 2 * t**2 + t) * rows[k, 2]
                + (-2 * t**3 + 3 * t**2) * values[k + 1]
                + span * (t**3 - t**2) * rows[k + 1, 0]
            )
        cosine = values[k] @ values[k + 1]
        if path != "rotation" or abs(cosine) > 1 - 1e-9:
            return (1 - t) * values[k] + t * values[k + 1] * (-1 if path == "rotation" and cosine < 0 else 1)
        angle = np.arccos(abs(cosine))
        sign = -1 if cosine < 0 else 1
        return (np.sin(angle * (1 - t)) * values[k] + sign * np.sin(angle * t) * values[k + 1]) / np.sin(
            angle
        )


def _local(node):
    if "matrix" in node:
        return np.reshape(node["matrix"], (4, 4)).T
    quaternion = np.array(node.get("rotation", (0, 0, 0, 1)), float)
    x, y, z, w = quaternion / np.linalg.norm(quaternion)
    cross = np.array([(0, -z, y), (z, 0, -x), (-y, x, 0)])
    matrix = np.eye(4)
    matrix[:3, :3] = (np.eye(3) + 2 * w * cross + 2 * cross @ cross) @ np.diag(node.get("scale", (1, 1, 1)))
    matrix[:3, 3] = node.get("translation", (0, 0, 0))
    return matrix


def corners_of(placed):
    """Give triangles × corners × xyz of one of our objects, in world space."""
    mesh = placed.posed_shape
    return (mesh.positions @ placed.transform[:3, :3].T + placed.transform[:3, 3])[mesh.triangles]
