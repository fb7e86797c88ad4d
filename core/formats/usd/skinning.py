"""Meshes that a skeleton bends. As in glTF, it is in the pose that it has without its animation."""

from dataclasses import replace

import numpy as np
from pxr import Usd, UsdGeom, UsdSkel, Vt

from core.formats.polygons import Attribute, PolygonMesh
from core.formats.usd.stage import Stage, matrices
from core.scene.arrays import Floats

UNANIMATED = Usd.TimeCode.Default()


class Skins:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._cache = UsdSkel.Cache()
        self._bound: dict[Usd.Prim, tuple[UsdSkel.Skeleton, UsdSkel.SkinningQuery]] = {}
        self.bent_prims: set[Usd.Prim] = set()

    def add_root(self, prim: Usd.Prim) -> None:
        root, which = UsdSkel.Root(prim), Usd.TraverseInstanceProxies()
        self._cache.Populate(root, which)
        for binding in self._cache.ComputeSkelBindings(root, which):
            for query in binding.GetSkinningTargets():
                self._bound[query.GetPrim()] = binding.GetSkeleton(), query

    def binding(self, prim: Usd.Prim) -> tuple[UsdSkel.SkeletonQuery, UsdSkel.SkinningQuery] | None:
        if prim not in self._bound:
            return None
        skeleton, query = self._bound[prim]
        return self._cache.GetSkelQuery(skeleton), query

    def bent(self, prim: Usd.Prim, polygons: PolygonMesh) -> tuple[PolygonMesh, Floats] | None:
        """The mesh in its skeleton's space, and the transform from that to the stage's. None without one."""
        if prim not in self._bound or not self._bound[prim][1].HasJointInfluences():
            return None
        skeleton, query = self._bound[prim]
        joints = self._cache.GetSkelQuery(skeleton).ComputeSkinningTransforms(UNANIMATED)

        def skinned(points: Floats) -> Floats | None:
            moved = Vt.Vec3fArray.FromNumpy(np.array(points, np.float32))
            return (
                np.array(moved)
                if joints and query.ComputeSkinnedPoints(joints, moved, self._stage.time)
                else None
            )

        if (positions := skinned(polygons.positions)) is None:
            self._stage.notes.warn("a skin does not fit its skeleton, so it is not bent")
            return None
        attributes = dict(polygons.attributes)
        if normals := attributes.get("normals"):
            # Skinning is affine at each vertex, so a step along each axis shows where that axis goes.
            step = np.abs(polygons.positions).max() or 1
            x, y, z = (
                np.asarray(skinned(polygons.positions + axis)) - positions for axis in step * np.eye(3)
            )
            cofactors = np.stack([np.cross(y, z), np.cross(z, x), np.cross(x, y)], axis=1) / step**2
            if normals.indices is None:
                attributes["normals"] = Attribute(np.einsum("vi,vij->vj", normals.values, cofactors))
            else:
                turned = np.einsum(
                    "ci,cij->cj", normals.values[normals.indices], cofactors[polygons.vertices]
                )
                attributes["normals"] = Attribute(turned, np.arange(len(turned)))
        self.bent_prims.add(prim)
        to_stage = matrices(UsdGeom.Xformable(skeleton).ComputeLocalToWorldTransform(self._stage.time))
        return replace(polygons, positions=positions, attributes=attributes), to_stage
