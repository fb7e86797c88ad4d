"""What a stage draws, found by walking its prims."""

from dataclasses import dataclass, replace

import numpy as np
from pxr import Sdf, Usd, UsdGeom, UsdLux, UsdShade

from core.errors import SceneError, located
from core.formats import limits
from core.formats.looks import Look
from core.formats.usd import lights, solids
from core.formats.usd.cameras import read_camera
from core.formats.usd.materials import Shadings, shared_path
from core.formats.usd.meshes import Surface, read_surface
from core.formats.usd.skinning import Skins
from core.formats.usd.stage import Stage, matrices
from core.scene import Camera, Light
from core.scene.arrays import Floats
from core.scene.shapes import Shape

DRAWN = Usd.TraverseInstanceProxies()
# An instancer's prototypes are often put below an `over` or a class, so that they are not drawn themselves.
ACTIVE = Usd.TraverseInstanceProxies(Usd.PrimIsActive)


@dataclass(frozen=True)
class Placement:
    name: str  # The prim's path, without the first slash.
    geometry: Surface | Shape
    looks: list[Look]  # For each part of a surface.
    transforms: Floats  # Instances × 4 × 4.


class Contents:
    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.lights: list[Light] = []
        self.domes: list[lights.Lamp] = []
        self.cameras: list[Camera] = []
        self._shadings = Shadings(stage)
        self._skins = Skins(stage)
        self._surfaces: dict[object, Surface] = {}
        self._prototypes: dict[Sdf.Path, list[Placement]] = {}
        _count_prims(stage.usd.GetPseudoRoot(), {})
        self.placements = self._below(stage.usd.GetPseudoRoot(), np.eye(4), is_prototype=False)

    def _below(self, prim: Usd.Prim, parent: Floats, is_prototype: bool) -> list[Placement]:
        """What the prim and its descendants place. `parent` is the transform of the prim's parent."""
        is_hidden = self.stage.value(prim, "visibility") == "invisible"
        if (
            is_hidden
            or self.stage.value(prim, "purpose") in ("guide", "proxy")
            or prim.IsA(UsdShade.Material)
        ):
            return []
        transform = parent
        if xformable := UsdGeom.Xformable(prim):
            local = self.stage.local_transform(xformable)
            transform = local if xformable.GetResetXformStack() else parent @ local
        if prim.IsA(UsdGeom.PointInstancer):
            return self._instances(prim, transform)
        with located(prim.GetPath()):
            placements = self._own(prim, transform, is_prototype)
        for child in prim.GetFilteredChildren(ACTIVE if is_prototype else DRAWN):
            placements += self._below(child, transform, is_prototype)
        return placements

    def _own(self, prim: Usd.Prim, transform: Floats, is_prototype: bool) -> list[Placement]:
        kind, name = prim.GetTypeName(), str(prim.GetPath())[1:]
        if kind == "Mesh":
            return [self._mesh(name, prim, transform)]
        if kind in solids.KINDS:
            shape, local = solids.read_solid(self.stage, prim)
            return [Placement(name, shape, [self._shadings.of(prim, prim).look], (transform @ local)[None])]
        if kind in lights.SURFACES:
            mesh, local, look = lights.Lamp(self.stage, prim, transform).surface()
            return [Placement(name, mesh, [look], (transform @ local)[None])]

        if kind == "SkelRoot":
            self._skins.add_root(prim)
        elif is_prototype and kind in (*lights.ANALYTIC, *lights.DOMES, "Camera"):
            self.stage.notes.ignore("lights and cameras in point instancers")
        elif kind in lights.ANALYTIC:
            self._add_light(prim, transform)
        elif kind in lights.DOMES:
            self.domes.append(lights.Lamp(self.stage, prim, transform))
        elif kind == "Camera":
            try:
                self.cameras.append(read_camera(self.stage, prim, transform))
            except SceneError as error:  # The model can still be seen through another.
                self.stage.notes.warn(f"{prim.GetPath()}: {error}, so it is left out")
        elif prim.IsA(UsdGeom.Gprim) or prim.HasAPI(UsdLux.LightAPI):
            self.stage.notes.ignore(f"{kind} prims")
        return []

    def _add_light(self, prim: Usd.Prim, transform: Floats) -> None:
        try:
            self.lights.append(lights.Lamp(self.stage, prim, transform).light())
        except SceneError as error:
            if prim.GetTypeName() not in lights.AREAS:
                raise
            self.stage.notes.warn(f"{prim.GetPath()}: {error}, so it is left out")  # It may have no area.

    def _mesh(self, name: str, prim: Usd.Prim, transform: Floats) -> Placement:
        if prim.HasAPI(UsdLux.LightAPI):
            self.stage.notes.ignore("mesh lights")
        subsets = [child for child in prim.GetFilteredChildren(ACTIVE) if _binds_faces(child)]
        shadings = [self._shadings.of(each, prim) for each in (prim, *subsets)]
        uv_name = next(filter(None, (each.uv_name for each in shadings)), None)
        color_name = next(filter(None, (each.color_name for each in shadings)), None)
        key = shared_path(prim), uv_name, color_name
        if key not in self._surfaces:
            self._surfaces[key] = read_surface(self.stage, prim, subsets, uv_name, color_name)
        surface = self._surfaces[key]
        if bent := self._skins.bent(prim, surface.polygons):
            polygons, transform = bent
            surface = replace(surface, polygons=polygons)
        return Placement(name, surface, [each.look for each in shadings], transform[None])

    def _instances(self, prim: Usd.Prim, transform: Floats) -> list[Placement]:
        instancer, time = UsdGeom.PointInstancer(prim), self.stage.time
        numbers = self.stage.array(prim, "protoIndices", int)
        limits.OBJECTS.check(len(numbers))
        own = instancer.ComputeInstanceTransformsAtTime(
            time, time, instancer.ExcludeProtoXform, instancer.IgnoreMask
        )
        if not own or len(own) != len(numbers):  # If it is not just empty, the library has said why.
            return []
        transforms = transform @ matrices(own)
        is_shown = np.array(instancer.ComputeMaskAtTime(time) or True)

        placements = []
        total = 0
        for number, path in enumerate(instancer.GetPrototypesRel().GetForwardedTargets()):
            chosen = transforms[(numbers == number) & is_shown]
            if not len(chosen) or not (prototype := self.stage.usd.GetPrimAtPath(path)):
                continue
            if path not in self._prototypes:
                self._prototypes[path] = self._below(prototype, np.eye(4), is_prototype=True)
            for each in self._prototypes[path]:
                total += len(chosen) * len(each.transforms)
                limits.OBJECTS.check(total)
                placements.append(
                    replace(each, transforms=(chosen[:, None] @ each.transforms).reshape(-1, 4, 4))
                )
        return placements


def _binds_faces(prim: Usd.Prim) -> bool:
    subset = UsdGeom.Subset(prim)
    is_of_faces = subset and subset.GetElementTypeAttr().Get() == "face"
    return bool(
        is_of_faces and any(r.GetName().startswith("material:binding") for r in prim.GetRelationships())
    )


def _count_prims(prim: Usd.Prim, counts: dict[Usd.Prim, int]) -> int:
    """Instances of instances multiply, so they are counted before any is followed."""
    source = prim.GetPrototype() if prim.IsInstance() else prim
    if source not in counts:
        counts[source] = 1 + sum(_count_prims(child, counts) for child in source.GetChildren())
        limits.OBJECTS.check(counts[source])
    return counts[source]
