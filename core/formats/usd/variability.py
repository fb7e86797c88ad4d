"""Which attributes of a prim change in time, and whether a rig can play them."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

import numpy as np
from pxr import Sdf, Usd, UsdGeom, UsdSkel

from core.formats.usd import animation_limits, lights, solids
from core.formats.usd.animation_limits import require_playable
from core.formats.usd.stage import Stage, samples_of

JUST_BEFORE = 1e-3  # In time codes. A value that USD holds until its next sample is read there once more.

# For each kind of prim, the attributes that neither a node nor a morph target can play.
RESHAPING = {
    "Mesh": ("faceVertex*", "holeIndices", "crease*", "corner*"),
    "GeomSubset": ("indices",),
    "PointInstancer": ("protoIndices", "invisibleIds", "ids"),
    **dict.fromkeys(solids.KINDS, ("radius*", "size", "height", "width", "length")),
    **dict.fromkeys(lights.SURFACES, ("*radius", "*length")),
}
# Those that a rig does play, but not within the prototype of a point instancer.
PLACING = ("xformOp:*", "visibility")
DEFORMING = (
    *("points", "normals", "primvars:normals*"),
    *("positions", "orientations*", "scales", "translations", "rotations", "blendShapeWeights"),
)
HELD = {*RESHAPING["PointInstancer"], "visibility"}
# Between the samples of these alone, every part keeps to a straight line.
STRAIGHT = {*HELD, "positions"}
INSTANCE_ATTRIBUTES = ("positions", "orientations", "orientationsf", "scales")
RATES = ("velocities", "accelerations", "angularVelocities")
SOURCES = ("prototypes", "skel:skeleton", "skel:animationSource")
UV_TYPES = (Sdf.ValueTypeNames.Float2Array.type, Sdf.ValueTypeNames.Double2Array.type)


class SampleTimes(NamedTuple):
    """The time codes at which a prim is read."""

    frames: list[float]
    hold_ends: set[float]  # Each is just before a frame in which instances may jump.


def sample_times(stage: Stage, prim: Usd.Prim) -> SampleTimes | None:
    """Tell when a gprim or a point instancer must be read anew. Most need not. Raises `UnplayableError`."""
    is_instancer = prim.IsA(UsdGeom.PointInstancer)
    sources = instanced_prims(prim) if is_instancer else []
    reshaping = [attribute for each in (*_with_subsets(prim), *sources) for attribute in _reshaping(each)]
    moving = [attribute for each in sources for attribute in _varying(each, PLACING + DEFORMING)]
    if not any(map(changes, reshaping + moving)):
        return None

    # What a node could have played is read along with it, all but the prim's own transform and visibility.
    attributes = reshaping + moving + _varying(prim, DEFORMING)
    if skinned := UsdSkel.BindingAPI(prim).GetInheritedSkeleton():
        animation = UsdSkel.BindingAPI(skinned).GetInheritedAnimationSource()
        movers = {*_ancestors(skinned.GetPrim())} ^ {*_ancestors(prim)}
        for each in filter(None, (animation, *movers)):
            attributes += _varying(each, PLACING + DEFORMING)
    codes = stage.codes(samples_of(attributes))
    if not codes:
        return None
    is_straight = STRAIGHT.issuperset(attribute.GetName() for attribute in attributes)
    if not is_straight or any(map(_has_rates, (prim, *sources))):
        require_playable(animation_limits.FRAMES, stage.frame_count(codes))
        codes = stage.codes(codes, in_every_frame=True) or codes
    jumps = samples_of(each for each in attributes if each.GetName() in HELD) if is_instancer else []
    return SampleTimes(codes, {code - JUST_BEFORE for code in jumps if codes[0] < code <= codes[-1]})


def instance_codes(stage: Stage, instancer: Usd.Prim) -> list[float]:
    """Give the time codes between which the transforms of a fixed set of instances can be interpolated."""
    samples = samples_of(map(instancer.GetAttribute, INSTANCE_ATTRIBUTES))
    # A transform does not tell its orientation where a scale is 0, or which axis mirrors.
    scales = instancer.GetAttribute("scales")
    collapses = any((np.asarray(scales.Get(code) or ()) <= 0).any() for code in samples_of([scales]))
    return stage.codes(samples, in_every_frame=collapses or _has_rates(instancer))


def shaping_attributes(mesh: Usd.Prim) -> list[Usd.Attribute]:
    """List those that may make a mesh prim another surface at another time, the quickest to compare first."""
    reshaping = [attribute for each in _with_subsets(mesh) for attribute in _reshaping(each)]
    return _varying(mesh, ("points", "*normals*")) + reshaping


def instanced_prims(instancer: Usd.Prim) -> list[Usd.Prim]:
    """List the prims of its prototypes, and those that deform them."""
    return list(dict.fromkeys(_sources(instancer, set())))


def changes(attribute: Usd.Attribute) -> bool:
    """Many programs write the same value for every frame."""
    values = map(attribute.Get, attribute.GetTimeSamples())
    first = next(values, None)
    return any(value != first for value in values)


def _has_rates(prim: Usd.Prim) -> bool:
    """With these, USD extrapolates a point instancer from its last sample, and does not interpolate."""
    return prim.IsA(UsdGeom.PointInstancer) and any(prim.GetAttribute(n).HasAuthoredValue() for n in RATES)


def _reshaping(prim: Usd.Prim) -> list[Usd.Attribute]:
    attributes = _varying(prim, RESHAPING.get(prim.GetTypeName(), ()))
    for primvar in UsdGeom.PrimvarsAPI(prim).GetAuthoredPrimvars() if prim.IsA(UsdGeom.Mesh) else ():
        kind = primvar.GetTypeName()
        is_painted = kind.role == "Color" and primvar.GetInterpolation() != "constant"
        if (is_painted or kind.type in UV_TYPES) and primvar.ValueMightBeTimeVarying():
            attributes += filter(None, (primvar.GetAttr(), primvar.GetIndicesAttr()))
    return attributes


def _varying(prim: Usd.Prim, patterns: Sequence[str]) -> list[Usd.Attribute]:
    varying = (each for each in prim.GetAuthoredAttributes() if each.ValueMightBeTimeVarying())
    return [each for each in varying if any(fnmatchcase(each.GetName(), pattern) for pattern in patterns)]


def _with_subsets(prim: Usd.Prim) -> list[Usd.Prim]:
    return [prim, *(subset.GetPrim() for subset in UsdGeom.Subset.GetAllGeomSubsets(UsdGeom.Imageable(prim)))]


def _ancestors(prim: Usd.Prim) -> Iterator[Usd.Prim]:
    """Yield the prim too."""
    while prim:
        yield prim
        prim = prim.GetParent()


def _sources(prim: Usd.Prim, seen: set[Sdf.Path]) -> Iterator[Usd.Prim]:
    """Yield the prims of an instancer's prototypes, and those that deform them. Changes `seen`."""
    for relationship in filter(None, map(prim.GetRelationship, SOURCES)):
        for path in relationship.GetForwardedTargets():
            if path not in seen and (top := prim.GetStage().GetPrimAtPath(path)):
                seen.add(path)
                for each in Usd.PrimRange(top, Usd.TraverseInstanceProxies(Usd.PrimIsActive)):
                    yield each
                    yield from _sources(each, seen)
