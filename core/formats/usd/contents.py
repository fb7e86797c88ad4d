"""What a stage draws, found by walking its prims."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace

import numpy as np
from pxr import Sdf, Usd, UsdGeom, UsdLux, UsdShade

from core.errors import SceneError, located
from core.formats import limits
from core.formats.polygons.surface import Surface
from core.formats.usd import lights, solids
from core.formats.usd.animation_limits import UnplayableError
from core.formats.usd.cameras import read_camera
from core.formats.usd.materials import Shadings, shared_path
from core.formats.usd.meshes import read_surface
from core.formats.usd.placements import Geometry, GprimPlacement, Placement, PrimInstance
from core.formats.usd.resampling import Resampler
from core.formats.usd.skinning import Skins
from core.formats.usd.stage import Stage, matrices
from core.formats.usd.variability import RESHAPING, shaping_attributes
from core.scene import Camera, Light
from core.scene.arrays import Floats
from core.scene.document import IDENTITY
from core.scene.transforms import is_invertible

DRAWN = Usd.TraverseInstanceProxies()
# An instancer's prototypes are often put below an `over` or a class, so that they are not drawn themselves.
ACTIVE = Usd.TraverseInstanceProxies(Usd.PrimIsActive)


class Contents:
    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.lights: list[Light] = []
        self.domes: list[PrimInstance] = []
        self.cameras: list[Camera] = []
        self.lamps: list[PrimInstance] = []  # The prims of `lights`, and of those that show only later.
        self.views: list[PrimInstance] = []  # Those of `cameras`.
        self.refusal = ""  # Why its animation cannot be played, if so.
        self.shadings = Shadings(stage)
        self.skins = Skins(stage)
        self._surfaces: dict[object, dict[Usd.TimeCode, Surface]] = {}
        self._may_be_animated = stage.may_be_animated
        self._prototypes: dict[Sdf.Path, list[Placement]] = {}
        self._reshapable: list[PrimInstance] = []  # The prims of a kind that may need reading at each frame.

        _count_prims(stage.usd.GetPseudoRoot(), {})
        placements = self._below(stage.usd.GetPseudoRoot(), np.eye(4), is_prototype=False)
        try:
            placements = Resampler(stage, self._placements_at).resampled(placements, self._reshapable)
        except UnplayableError as error:
            self.refusal = str(error)
        self.placements = [each for each in placements if isinstance(each, GprimPlacement)]
        lamps = [each for each in placements if not isinstance(each, GprimPlacement)]
        limits.LIGHTS.check(sum(len(each.transforms) for each in lamps))
        for each in lamps:
            with located(each.source.GetPath()):
                for row, transform in enumerate(each.transforms):
                    self._add_light(PrimInstance(each.source, transform, each.is_hidden, each, row))

    def _below(
        self, prim: Usd.Prim, parent: Floats, is_prototype: bool, is_hidden: bool = False
    ) -> list[Placement]:
        """What the prim and its descendants place. `parent` is the transform of the prim's parent."""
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
        own = self._drawn(prim, transform, is_prototype, is_hidden)
        if self._may_be_animated and not is_prototype and prim.GetTypeName() in RESHAPING:
            self._reshapable.append(PrimInstance(prim, transform, is_hidden))
        placements = [replace(each, is_hidden=True) for each in own] if is_hidden else own
        if not prim.IsA(UsdGeom.PointInstancer):
            for child in prim.GetFilteredChildren(ACTIVE if is_prototype else DRAWN):
                placements += self._below(child, transform, is_prototype, is_hidden)
        return placements

    def _drawn(
        self, prim: Usd.Prim, transform: Floats, is_prototype: bool, is_hidden: bool
    ) -> list[Placement]:
        if prim.IsA(UsdGeom.PointInstancer):
            return self._instances(prim, transform)
        with located(prim.GetPath()):
            return self._own(prim, transform, is_prototype, is_hidden)

    def _placements_at(self, prim: Usd.Prim, stage: Stage) -> list[Placement]:
        """Give what a gprim or a point instancer draws at that stage's time, in its own space."""
        other = copy(self)
        other.stage = stage
        other.shadings = self.shadings.at(stage)
        other.skins = self.skins.at(stage)
        other._prototypes = {}
        return other._drawn(prim, IDENTITY, is_prototype=False, is_hidden=False)

    def _own(self, prim: Usd.Prim, transform: Floats, is_prototype: bool, is_hidden: bool) -> list[Placement]:
        kind = prim.GetTypeName()
        if kind == "Mesh":
            return [self._mesh(prim, transform, is_prototype)]
        if kind in solids.KINDS:
            shape, local = solids.read_solid(self.stage, prim)
            geometry = Geometry(shape, [self.shadings.of(prim, prim).look])
            return [_gprim(prim, geometry, transform @ local, local)]
        if kind in lights.SURFACES:
            mesh, local, look = lights.Lamp(self.stage, prim, transform).surface()
            return [_gprim(prim, Geometry(mesh, [look]), transform @ local, local)]

        if kind == "SkelRoot":
            self.skins.add_root(prim)
        elif is_prototype and kind in ("DistantLight", *lights.DOMES, "Camera"):
            self.stage.notes.ignore("suns, domes and cameras in point instancers")
        elif kind in lights.ANALYTIC:
            return [Placement(source=prim, transforms=transform[None], prim=prim, offsets=IDENTITY[None])]
        elif kind in lights.DOMES:
            self.domes.append(PrimInstance(prim, transform, is_hidden))
        elif is_hidden and kind == "Camera":
            pass
        elif kind == "Camera":
            try:
                self.cameras.append(read_camera(self.stage, prim, transform))
                self.views.append(PrimInstance(prim, transform))
            except SceneError as error:  # The model can still be seen through another.
                self.stage.notes.warn(f"{prim.GetPath()}: {error}, so it is left out")
        elif prim.IsA(UsdGeom.Gprim) or prim.HasAPI(UsdLux.LightAPI):
            self.stage.notes.ignore(f"{kind} prims")
        return []

    def _add_light(self, lamp: PrimInstance) -> None:
        prim = lamp.prim
        is_instanced = lamp.placement and lamp.placement.instances
        if (self._may_be_animated or is_instanced) and not is_invertible(lamp.transform):  # It may grow.
            lamp = lamp._replace(is_hidden=True)
        try:
            light = lights.Lamp(self.stage, prim, np.eye(4) if lamp.is_hidden else lamp.transform).light()
            self.lights += [] if lamp.is_hidden else [light]
            self.lamps.append(lamp)
        except SceneError as error:
            if prim.GetTypeName() not in lights.AREAS:
                raise
            self.stage.notes.warn(f"{prim.GetPath()}: {error}, so it is left out")  # It may have no area.

    def _mesh(self, prim: Usd.Prim, transform: Floats, is_prototype: bool) -> GprimPlacement:
        if prim.HasAPI(UsdLux.LightAPI):
            self.stage.notes.ignore("mesh lights")
        subsets = [child for child in prim.GetFilteredChildren(ACTIVE) if _binds_faces(child)]
        shadings = [self.shadings.of(each, prim) for each in (prim, *subsets)]
        uv_name = next(filter(None, (each.uv_name for each in shadings)), None)
        color_name = next(filter(None, (each.color_name for each in shadings)), None)
        surface = self._surface(prim, subsets, uv_name, color_name)
        polygons = self.skins.morphed(prim, surface.polygons)
        offset = np.eye(4)
        if bent := self.skins.bent(prim, polygons):
            polygons, to_stage = bent
            offset = np.linalg.pinv(self.stage.world_transform(prim)) @ to_stage
            offset[3] = 0, 0, 0, 1
            transform = transform @ offset if is_prototype else to_stage
        if polygons is not surface.polygons:
            surface = replace(surface, polygons=polygons)
        return _gprim(prim, Geometry(surface, [each.look for each in shadings]), transform, offset, subsets)

    def _surface(
        self, prim: Usd.Prim, subsets: list[Usd.Prim], uv_name: str | None, color_name: str | None
    ) -> Surface:
        """Instances share it, and so do the frames in which it stays the same."""
        by_time = self._surfaces.setdefault((shared_path(prim), uv_name, color_name), {})
        time = self.stage.time
        if time not in by_time:
            last = next(reversed(by_time), None)
            if last is not None and all(a.Get(last) == a.Get(time) for a in shaping_attributes(prim)):
                by_time[time] = by_time[last]
            else:
                by_time[time] = read_surface(self.stage, prim, subsets, uv_name, color_name)
        return by_time[time]

    def _instances(self, prim: Usd.Prim, transform: Floats) -> list[Placement]:
        instancer = UsdGeom.PointInstancer(prim)
        time = self.stage.time
        numbers = self.stage.array(prim, "protoIndices", int)
        limits.OBJECTS.check(len(numbers))
        if not len(numbers):
            return []
        own = instance_transforms(instancer, time)
        if len(own) != len(numbers):  # The library has said why.
            return []
        transforms = own if transform is IDENTITY else transform @ own
        is_shown = np.array(instancer.ComputeMaskAtTime(time) or True)

        placements = []
        total = 0
        for number, path in enumerate(instancer.GetPrototypesRel().GetForwardedTargets()):
            chosen = np.flatnonzero((numbers == number) & is_shown)
            if not len(chosen) or not (prototype := self.stage.usd.GetPrimAtPath(path)):
                continue
            if path not in self._prototypes:
                self._prototypes[path] = self._below(prototype, np.eye(4), is_prototype=True)
            for each in self._prototypes[path]:
                total += len(chosen) * len(each.transforms)
                limits.OBJECTS.check(total)
                offsets = _products(own[chosen], each.transforms)
                whole = offsets if transforms is own else _products(transforms[chosen], each.transforms)
                within = np.broadcast_to(each.transforms, (len(chosen), *each.transforms.shape))
                instances = chosen.repeat(len(each.transforms)), within.reshape(-1, 4, 4)
                placements.append(
                    replace(each, transforms=whole, prim=prim, offsets=offsets, instances=instances)
                )
        return placements


def _gprim(
    prim: Usd.Prim, geometry: Geometry, transform: Floats, offset: Floats, subsets: Sequence[Usd.Prim] = ()
) -> GprimPlacement:
    return GprimPlacement(
        source=prim,
        transforms=transform[None],
        prim=prim,
        offsets=offset[None],
        geometry=geometry,
        subsets=subsets,
    )


def _products(outer: Floats, inner: Floats) -> Floats:
    """Multiply each of one stack of transforms by each of another."""
    return np.asarray((outer[:, None] @ inner).reshape(-1, 4, 4))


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
