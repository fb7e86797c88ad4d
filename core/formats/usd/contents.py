"""What a stage draws, found by walking its prims."""

from copy import copy
from dataclasses import replace

import numpy as np
from pxr import Sdf, Usd, UsdGeom, UsdLux, UsdShade

from core.errors import SceneError, located
from core.formats import limits
from core.formats.usd import lights, solids
from core.formats.usd.cameras import read_camera
from core.formats.usd.materials import Shadings, shared_path
from core.formats.usd.meshes import MAX_LEVELS, Surface, read_surface
from core.formats.usd.placements import Placed, Placement
from core.formats.usd.resampling import (
    KEYED_TRANSFORMS,
    RESHAPING,
    Reading,
    resampled_codes,
    surface_values,
    with_courses,
)
from core.formats.usd.skinning import Skins
from core.formats.usd.stage import Stage, UnplayableError, matrices, require_playable
from core.scene import Camera, Light
from core.scene.arrays import Floats
from core.scene.transforms import is_invertible

DRAWN = Usd.TraverseInstanceProxies()
# An instancer's prototypes are often put below an `over` or a class, so that they are not drawn themselves.
ACTIVE = Usd.TraverseInstanceProxies(Usd.PrimIsActive)
FLIPPED_TRIANGLES = limits.Limit(2**25, "triangles in all the frames of the meshes that are read anew")


class Contents:
    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.lights: list[Light] = []
        self.domes: list[Placed] = []
        self.cameras: list[Camera] = []
        self.lamps: list[Placed] = []  # The prims of `lights`, and of those that show only later.
        self.views: list[Placed] = []  # Those of `cameras`.
        self.refusal = ""  # Why its animation cannot be played, if so.
        self.shadings = Shadings(stage)
        self.skins = Skins(stage)
        self._surfaces: dict[object, tuple[list[object], Surface]] = {}  # The latest, with its values.
        self._flipped_triangles = 0
        self._may_be_animated = stage.may_be_animated
        self._prototypes: dict[Sdf.Path, Reading] = {}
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
        lamp_count = len(self._found_lamps)
        own = self._drawn(prim, transform, is_prototype, is_hidden)
        if not is_prototype and (resampled := self._resampled(prim, transform)):
            own, lamps = resampled
            self._found_lamps[lamp_count:] = (
                [each._replace(is_hidden=True) for each in lamps] if is_hidden else lamps
            )
        placements = [replace(each, is_hidden=True) for each in own] if is_hidden else own
        if not prim.IsA(UsdGeom.PointInstancer):
            for child in prim.GetFilteredChildren(ACTIVE if is_prototype else DRAWN):
                placements += self._below(child, transform, is_prototype, is_hidden)
        return placements

    def _drawn(
        self, prim: Usd.Prim, transform: Floats, is_prototype: bool, is_hidden: bool
    ) -> list[Placement]:
        if prim.IsA(UsdGeom.PointInstancer):
            return self._instances(prim, transform, is_hidden)
        with located(prim.GetPath()):
            return self._own(prim, transform, is_prototype, is_hidden)

    def _resampled(self, prim: Usd.Prim, transform: Floats) -> Reading | None:
        """Read a prim at each frame, if a rig cannot play it otherwise."""
        may_need_it = self._may_be_animated and prim.GetTypeName() in RESHAPING and not self.refusal
        if not (may_need_it and (codes := resampled_codes(self.stage, prim))):
            return None
        readings = []
        seen: set[Surface] = set()
        rows = 0
        try:
            for stage in (self.stage, *map(self.stage.at, codes)):
                placements, lamps = self._reading(prim, transform, stage)
                readings.append((placements, lamps))
                surfaces = {each.geometry for each in placements if isinstance(each.geometry, Surface)}
                self._flipped_triangles += sum(each.triangle_count(MAX_LEVELS) for each in surfaces - seen)
                require_playable(FLIPPED_TRIANGLES, self._flipped_triangles)
                seen |= surfaces
                rows += len(lamps) + sum(len(each.offsets) for each in placements)
                require_playable(KEYED_TRANSFORMS, rows)
            return with_courses(readings, codes, transform)
        except (UnplayableError, SceneError) as error:
            self.refusal = f"at time code {stage.time.GetValue():g}, {error}"
            return None

    def _reading(self, prim: Usd.Prim, transform: Floats, stage: Stage) -> Reading:
        """Give what a gprim or a point instancer draws at that stage's time."""
        other = copy(self)
        other.stage = stage
        other.shadings = self.shadings.at(stage)
        other.skins = self.skins.at(stage)
        other._prototypes = {}
        other._found_lamps = []
        return other._drawn(prim, transform, is_prototype=False, is_hidden=False), other._found_lamps

    def _own(self, prim: Usd.Prim, transform: Floats, is_prototype: bool, is_hidden: bool) -> list[Placement]:
        kind, name = prim.GetTypeName(), str(prim.GetPath())[1:]
        if kind == "Mesh":
            return [self._mesh(name, prim, transform, is_prototype)]
        if kind in solids.KINDS:
            shape, local = solids.read_solid(self.stage, prim)
            looks = [self.shadings.of(prim, prim).look]
            return [Placement(name, shape, looks, (transform @ local)[None], prim, local[None], [prim])]
        if kind in lights.SURFACES:
            mesh, local, look = lights.Lamp(self.stage, prim, transform).surface()
            return [Placement(name, mesh, [look], (transform @ local)[None], prim, local[None], [prim])]

        if kind == "SkelRoot":
            self.skins.add_root(prim)
        elif is_prototype and kind in ("DistantLight", *lights.DOMES, "Camera"):
            self.stage.notes.ignore("suns, domes and cameras in point instancers")
        elif kind in lights.ANALYTIC:
            self._found_lamps.append(Placed(prim, transform, is_hidden))
        elif kind in lights.DOMES:
            self.domes.append(Placed(prim, transform, is_hidden))
        elif is_hidden and kind == "Camera":
            pass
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
        if (self._may_be_animated or lamp.instancer) and not is_invertible(lamp.transform):  # It may grow.
            lamp = lamp._replace(is_hidden=True)
        try:
            light = lights.Lamp(self.stage, prim, np.eye(4) if lamp.is_hidden else lamp.transform).light()
            self.lights += [] if lamp.is_hidden else [light]
            self.lamps.append(lamp)
        except SceneError as error:
            if prim.GetTypeName() not in lights.AREAS:
                raise
            self.stage.notes.warn(f"{prim.GetPath()}: {error}, so it is left out")  # It may have no area.

    def _mesh(self, name: str, prim: Usd.Prim, transform: Floats, is_prototype: bool) -> Placement:
        if prim.HasAPI(UsdLux.LightAPI):
            self.stage.notes.ignore("mesh lights")
        subsets = [child for child in prim.GetFilteredChildren(ACTIVE) if _binds_faces(child)]
        shadings = [self.shadings.of(each, prim) for each in (prim, *subsets)]
        uv_name = next(filter(None, (each.uv_name for each in shadings)), None)
        color_name = next(filter(None, (each.color_name for each in shadings)), None)
        key = shared_path(prim), uv_name, color_name
        values = surface_values(self.stage, prim) if self._may_be_animated else []
        if key not in self._surfaces or self._surfaces[key][0] != values:
            self._surfaces[key] = values, read_surface(self.stage, prim, subsets, uv_name, color_name)
        _, surface = self._surfaces[key]
        polygons = self.skins.morphed(prim, surface.polygons)
        offset = np.eye(4)
        if bent := self.skins.bent(prim, polygons):
            polygons, to_stage = bent
            offset = np.linalg.pinv(self.stage.world_transform(prim)) @ to_stage
            offset[3] = 0, 0, 0, 1
            transform = transform @ offset if is_prototype else to_stage
        if polygons is not surface.polygons:
            surface = replace(surface, polygons=polygons)
        looks = [each.look for each in shadings]
        return Placement(name, surface, looks, transform[None], prim, offset[None], [prim, *subsets])

    def _instances(self, prim: Usd.Prim, transform: Floats, is_hidden: bool) -> list[Placement]:
        instancer = UsdGeom.PointInstancer(prim)
        time = self.stage.time
        numbers = self.stage.array(prim, "protoIndices", int)
        limits.OBJECTS.check(len(numbers))
        if not len(numbers):
            return []
        own = instance_transforms(instancer, time)
        if len(own) != len(numbers):  # The library has said why.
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
                Placed(
                    lamp.prim,
                    transforms[index] @ lamp.transform,
                    is_hidden,
                    instancer=prim,
                    instance=index,
                    offset=own[index] @ lamp.transform,
                    within=lamp.transform,
                )
                for lamp in lamps
                for index in chosen.tolist()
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
        return placements

    def _prototype(self, prim: Usd.Prim) -> Reading:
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
