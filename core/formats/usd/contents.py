"""What a stage draws, found by walking its prims."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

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
from core.formats.usd.unplayed import unplayed
from core.scene import Camera, Light
from core.scene.arrays import Floats, Integers
from core.scene.shapes import Shape
from core.scene.transforms import is_invertible

DRAWN = Usd.TraverseInstanceProxies()
# An instancer's prototypes are often put below an `over` or a class, so that they are not drawn themselves.
ACTIVE = Usd.TraverseInstanceProxies(Usd.PrimIsActive)


@dataclass(frozen=True)
class Placement:
    name: str  # The prim's path, without the first slash.
    geometry: Surface | Shape
    looks: list[Look]  # For each part of a surface.
    transforms: Floats  # Instances × 4 × 4.
    # What an animation needs to know.
    prim: Usd.Prim  # The gprim, or the point instancer.
    offsets: Floats  # As `transforms`, but to that prim's space.
    shaded: Sequence[Usd.Prim] = ()  # The prim that each look is bound to.
    # For each transform: its instance, and its part below that.
    instances: tuple[Integers, Floats] | None = None
    is_hidden: bool = False  # At first.


class Placed(NamedTuple):
    """A light or a camera."""

    prim: Usd.Prim
    transform: Floats
    is_hidden: bool = False
    instance: tuple[Usd.Prim, int] | None = None  # Its outermost point instancer, and its index there.


class Contents:
    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.lights: list[Light] = []
        self.domes: list[lights.Lamp] = []
        self.cameras: list[Camera] = []
        self.lamps: list[Placed] = []  # The prims of `lights`, and of those that show only later.
        self.views: list[Placed] = []  # Those of `cameras`.
        self._shadings = Shadings(stage)
        self.skins = Skins(stage)
        self._surfaces: dict[object, Surface] = {}
        self._may_be_animated = stage.may_be_animated
        self._prototypes: dict[Sdf.Path, tuple[list[Placement], list[Placed]]] = {}
        self._found_lamps: list[Placed] = []  # In the stage, or in the prototype that is being walked.
        _count_prims(stage.usd.GetPseudoRoot(), {})
        self.placements = self._below(stage.usd.GetPseudoRoot(), np.eye(4), is_prototype=False)
        for lamp in self._found_lamps:
            with located(lamp.prim.GetPath()):
                self._add_light(lamp)

    def _below(
        self, prim: Usd.Prim, parent: Floats, is_prototype: bool, is_hidden: bool = False
    ) -> list[Placement]:
        """What the prim and its descendants place. `parent` is the transform of the prim's parent."""
        if self._may_be_animated:
            self.stage.notes.ignore(*unplayed(prim, is_prototype))
        if self.stage.value(prim, "visibility") == "invisible":
            if is_prototype or not prim.GetAttribute("visibility").ValueMightBeTimeVarying():
                return []
            is_hidden = True
        if self.stage.value(prim, "purpose") in ("guide", "proxy") or prim.IsA(UsdShade.Material):
            return []
        transform = parent
        if xformable := UsdGeom.Xformable(prim):
            local = self.stage.local_transform(xformable)
            transform = local if xformable.GetResetXformStack() else parent @ local
        if prim.IsA(UsdGeom.PointInstancer):
            return self._instances(prim, transform, is_hidden)
        with located(prim.GetPath()):
            own = self._own(prim, transform, is_prototype, is_hidden)
        placements = [replace(each, is_hidden=True) for each in own] if is_hidden else own
        for child in prim.GetFilteredChildren(ACTIVE if is_prototype else DRAWN):
            placements += self._below(child, transform, is_prototype, is_hidden)
        return placements

    def _own(self, prim: Usd.Prim, transform: Floats, is_prototype: bool, is_hidden: bool) -> list[Placement]:
        kind, name = prim.GetTypeName(), str(prim.GetPath())[1:]
        if kind == "Mesh":
            return [self._mesh(name, prim, transform)]
        if kind in solids.KINDS:
            shape, local = solids.read_solid(self.stage, prim)
            looks = [self._shadings.of(prim, prim).look]
            return [Placement(name, shape, looks, (transform @ local)[None], prim, local[None], [prim])]
        if kind in lights.SURFACES:
            mesh, local, look = lights.Lamp(self.stage, prim, transform).surface()
            return [Placement(name, mesh, [look], (transform @ local)[None], prim, local[None])]

        if kind == "SkelRoot":
            self.skins.add_root(prim)
        elif is_prototype and kind in ("DistantLight", *lights.DOMES, "Camera"):
            self.stage.notes.ignore("suns, domes and cameras in point instancers")
        elif kind in lights.ANALYTIC:
            self._found_lamps.append(Placed(prim, transform, is_hidden))
        elif is_hidden and kind in (*lights.DOMES, "Camera"):
            pass
        elif kind in lights.DOMES:
            self.domes.append(lights.Lamp(self.stage, prim, transform))
        elif kind == "Camera":
            try:
                self.cameras.append(read_camera(self.stage, prim, transform))
                self.views.append(Placed(prim, transform))
            except SceneError as error:  # The model can still be seen through another.
                self.stage.notes.warn(f"{prim.GetPath()}: {error}, so it is left out")
        elif prim.IsA(UsdGeom.Gprim) or prim.HasAPI(UsdLux.LightAPI):
            self.stage.notes.ignore(f"{kind} prims")
        return []

    def _add_light(self, lamp: Placed) -> None:
        prim = lamp.prim
        try:
            light = lights.Lamp(self.stage, prim, lamp.transform).light()
            self.lights += [] if lamp.is_hidden else [light]
            self.lamps.append(lamp)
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
        if bent := self.skins.bent(prim, surface.polygons):
            polygons, transform = bent
            surface = replace(surface, polygons=polygons)
        looks = [each.look for each in shadings]
        return Placement(name, surface, looks, transform[None], prim, np.eye(4)[None], [prim, *subsets])

    def _instances(self, prim: Usd.Prim, transform: Floats, is_hidden: bool) -> list[Placement]:
        instancer = UsdGeom.PointInstancer(prim)
        time = self.stage.time
        numbers = self.stage.array(prim, "protoIndices", int)
        limits.OBJECTS.check(len(numbers))
        own = instance_transforms(instancer, time)
        if not len(own) or len(own) != len(numbers):  # If it is not just empty, the library has said why.
            return []
        transforms = transform @ own
        is_shown = np.array(instancer.ComputeMaskAtTime(time) or True)

        placements = []
        total = 0
        for number, path in enumerate(instancer.GetPrototypesRel().GetForwardedTargets()):
            chosen = np.flatnonzero((numbers == number) & is_shown)
            if not len(chosen) or not (prototype := self.stage.usd.GetPrimAtPath(path)):
                continue
            parts, lamps = self._prototype(prototype)
            limits.LIGHTS.check(len(self._found_lamps) + len(chosen) * len(lamps))
            self._found_lamps += [
                Placed(lamp.prim, transforms[index] @ lamp.transform, is_hidden, (prim, index))
                for lamp in lamps
                for index in chosen.tolist()
                if is_invertible(transforms[index])
            ]
            for each in parts:
                total += len(chosen) * len(each.transforms)
                limits.OBJECTS.check(total)
                whole, offsets = (
                    (m[chosen, None] @ each.transforms).reshape(-1, 4, 4) for m in (transforms, own)
                )
                instances = chosen.repeat(len(each.transforms)), np.tile(each.transforms, (len(chosen), 1, 1))
                placements.append(
                    replace(each, transforms=whole, prim=prim, offsets=offsets, instances=instances)
                )
        return [replace(each, is_hidden=is_hidden) for each in placements]

    def _prototype(self, prim: Usd.Prim) -> tuple[list[Placement], list[Placed]]:
        """Give what it draws, and its lamps."""
        if prim.GetPath() not in self._prototypes:
            outside = self._found_lamps
            self._found_lamps = []
            parts = self._below(prim, np.eye(4), is_prototype=True)
            self._prototypes[prim.GetPath()] = parts, self._found_lamps
            self._found_lamps = outside
        return self._prototypes[prim.GetPath()]


def instance_transforms(instancer: UsdGeom.PointInstancer, time: Usd.TimeCode) -> Floats:
    own = instancer.ComputeInstanceTransformsAtTime(
        time, time, instancer.ExcludeProtoXform, instancer.IgnoreMask
    )
    return matrices(own) if own else np.zeros((0, 4, 4))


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
