"""Meshes that a skeleton bends. As in glTF, it is in the pose that it has without its animation."""

from copy import copy
from dataclasses import replace

import numpy as np
from pxr import Usd, UsdSkel, Vt

from core.errors import SceneError
from core.formats.polygons import Attribute, PolygonMesh
from core.formats.usd.stage import Stage
from core.scene.arrays import Floats

UNANIMATED = Usd.TimeCode.Default()


class Skins:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._cache = UsdSkel.Cache()
        self._bound: dict[Usd.Prim, tuple[UsdSkel.Skeleton, UsdSkel.SkinningQuery]] = {}
        self.bent_prims: set[Usd.Prim] = set()

    def at(self, stage: Stage) -> "Skins":
        """Give skins that bend their meshes into the pose of another moment."""
        other = copy(self)
        other._stage = stage
        return other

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

    def morphed(self, prim: Usd.Prim, polygons: PolygonMesh) -> PolygonMesh:
        """Give the mesh with its blend shapes, of which none counts at rest."""
        if self._stage.is_at_rest or not (binding := self.binding(prim)):
            return polygons
        skeleton, query = binding
        if not (query.HasBlendShapes() and skeleton.GetAnimQuery()):
            return polygons
        shapes = UsdSkel.BlendShapeQuery(UsdSkel.BindingAPI(prim))
        weights = shapes.ComputeSubShapeWeights(blend_shape_weights(skeleton, query, self._stage.time))
        offsets = shapes.ComputeBlendShapePointIndices(), shapes.ComputeSubShapePointOffsets()
        points = Vt.Vec3fArray.FromNumpy(np.array(polygons.positions, np.float32))
        if not shapes.ComputeDeformedPoints(*weights, *offsets, points):
            raise SceneError("a blend shape does not fit it")
        return replace(polygons, positions=np.array(points))

    def bent(self, prim: Usd.Prim, polygons: PolygonMesh) -> tuple[PolygonMesh, Floats] | None:
        """The mesh in its skeleton's space, and the transform from that to the stage's. None without one."""
        if prim not in self._bound or not self._bound[prim][1].HasJointInfluences():
            return None
        skeleton, query = self._bound[prim]
        time = UNANIMATED if self._stage.is_at_rest else self._stage.time
        joints = self._cache.GetSkelQuery(skeleton).ComputeSkinningTransforms(time)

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
        to_stage = self._stage.world_transform(skeleton.GetPrim())
        return replace(polygons, positions=positions, attributes=attributes), to_stage


def blend_shape_weights(
    skeleton: UsdSkel.SkeletonQuery, query: UsdSkel.SkinningQuery, time: Usd.TimeCode | float
) -> list[float]:
    """Give them in the mesh's order."""
    animation = skeleton.GetAnimQuery()
    weights = animation.ComputeBlendShapeWeights(time) or ()
    stated = dict(zip(animation.GetBlendShapeOrder(), weights, strict=False))
    return [stated.get(name, 0.0) for name in query.GetBlendShapeOrder()]
