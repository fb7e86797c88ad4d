"""Prims that are read anew at each frame, since their time samples change what they draw."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

import numpy as np
from pxr import Sdf, Usd, UsdGeom, UsdSkel

from core.formats.limits import Limit
from core.formats.usd import lights, solids
from core.formats.usd.placements import Course, Placed, Placement
from core.formats.usd.stage import Stage, require_playable, samples_of
from core.scene.arrays import Floats, Integers

KEYED_TRANSFORMS = Limit(2**23, "transforms of instances in all its frames")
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
MOVING = (
    *("xformOp:*", "visibility", "points", "normals", "primvars:normals*"),
    *("positions", "orientations*", "scales", "translations", "rotations", "blendShapeWeights"),
)
# Between the samples of these alone, every part keeps to a straight line.
STRAIGHT = {*RESHAPING["PointInstancer"], "positions", "visibility"}
SOURCES = ("prototypes", "skel:skeleton", "skel:animationSource")
UV_TYPES = (Sdf.ValueTypeNames.Float2Array.type, Sdf.ValueTypeNames.Double2Array.type)

Reading = tuple[list[Placement], list[Placed]]  # What a prim draws at one time, and its lamps.


def resampled_codes(stage: Stage, prim: Usd.Prim) -> list[float]:
    """Give the time codes at which a gprim or a point instancer must be read. Most need none."""
    is_instancer = prim.IsA(UsdGeom.PointInstancer)
    own = _with_subsets(prim)
    sources = dict.fromkeys(_sources(prim, set())) if is_instancer else {}
    reshaping = [attribute for each in (*own, *sources) for attribute in _reshaping(each)]
    moving = [attribute for each in sources for attribute in _varying(each, MOVING)]
    if not any(map(_changes, reshaping + moving)):
        return []

    # What a node could have played is read along with it, all but the prim's own transform and visibility.
    attributes = reshaping + moving + _varying(prim, MOVING[2:])
    if skinned := UsdSkel.BindingAPI(prim).GetInheritedSkeleton():
        animation = UsdSkel.BindingAPI(skinned).GetInheritedAnimationSource()
        movers = {*_ancestors(skinned.GetPrim())} ^ {*_ancestors(prim)}
        attributes += [a for each in filter(None, (animation, *movers)) for a in _varying(each, MOVING)]
    samples = samples_of(attributes)
    if is_instancer:
        held = (a for a in attributes if a.GetName() in STRAIGHT - {"positions"})
        samples += [code - JUST_BEFORE for code in samples_of(held)]
    is_straight = STRAIGHT.issuperset(attribute.GetName() for attribute in attributes)
    return stage.codes(samples, in_every_frame=not is_straight)


def surface_values(stage: Stage, prim: Usd.Prim) -> list[object]:
    """Give the values that may make a mesh prim another surface at another time."""
    attributes = [attribute for each in _with_subsets(prim) for attribute in _reshaping(each)]
    return [each.Get(stage.time) for each in attributes + _varying(prim, ("points", "*normals*"))]


def with_courses(readings: Sequence[Reading], codes: Sequence[float], transform: Floats) -> Reading:
    """Join the readings at rest and at each code into one, with all that ever shows.

    `transform` leads from the prim's space to the stage's. Raises `UnplayableError`.
    """
    placements = []
    for series in _by_name([placements for placements, _ in readings]):
        rows = {time: (_indices(each), each.offsets) for time, each in series.items()}
        geometries = [series[time].geometry if time in series else None for time in range(1, len(readings))]
        offsets, is_shown = _matched(rows, len(readings))
        for chosen in filter(len, map(np.flatnonzero, (is_shown[0], ~is_shown[0]))):
            at_rest = offsets[0, chosen]
            placements.append(
                replace(
                    series[min(series)],
                    transforms=transform @ at_rest,
                    offsets=at_rest,
                    instances=None,
                    is_hidden=not is_shown[0, chosen[0]],
                    course=Course(codes, offsets[1:, chosen], is_shown[1:, chosen], geometries),
                )
            )

    by_prim: defaultdict[Usd.Prim, defaultdict[int, list[Placed]]] = defaultdict(lambda: defaultdict(list))
    for time, (_, found) in enumerate(readings):
        for lamp in found:
            by_prim[lamp.prim][time].append(lamp)
    lamps = []
    for copies in by_prim.values():
        rows = {
            time: (np.array([each.instance for each in own]), np.array([each.offset for each in own]))
            for time, own in copies.items()
        }
        offsets, is_shown = _matched(rows, len(readings))
        lamps += [
            copies[min(copies)][0]._replace(
                transform=transform @ offset,
                offset=offset,
                is_hidden=not is_shown[0, row],
                course=Course(codes, offsets[1:, [row]], is_shown[1:, [row]]),
            )
            for row, offset in enumerate(offsets[0])
        ]
    return placements, lamps


def _by_name(readings: Sequence[list[Placement]]) -> list[dict[int, Placement]]:
    """Give each gprim's placements, by the numbers of the readings that have it."""
    series: defaultdict[tuple[str, int], dict[int, Placement]] = defaultdict(dict)
    for time, placements in enumerate(readings):
        seen: Counter[str] = Counter()  # Nested instancers may share a prototype.
        for each in placements:
            series[each.name, seen[each.name]][time] = each
            seen[each.name] += 1
    return list(series.values())


def _indices(placement: Placement) -> Integers:
    return placement.instances[0] if placement.instances else np.zeros(1, int)


def _matched(rows: dict[int, tuple[Integers, Floats]], count: int) -> tuple[Floats, np.ndarray]:
    """Follow instances through `count` readings by their indices, as USD's interpolation does.

    `rows` has indices and offsets, by the number of a reading. Give the offsets and whether they show, both
    by the reading and then by the instance. One that does not show waits where it was last, or will be first.
    """
    ids = {time: _distinct(indices) for time, (indices, _) in rows.items()}
    known = np.unique(np.concatenate(list(ids.values())))
    require_playable(KEYED_TRANSFORMS, count * len(known))
    offsets = np.zeros((count, len(known), 4, 4))
    is_shown = np.zeros((count, len(known)), bool)
    for time, (_, transforms) in rows.items():
        columns = known.searchsorted(ids[time])
        offsets[time, columns] = transforms
        is_shown[time, columns] = True
    latest = np.maximum.accumulate(np.where(is_shown, np.arange(count)[:, None], is_shown.argmax(axis=0)))
    return offsets[latest, np.arange(len(known))], is_shown


def _distinct(indices: Integers) -> Integers:
    """Number the repeats of an index, which the instances of a nested instancer are."""
    order = np.argsort(indices, kind="stable")
    repeats = np.empty(len(indices), np.int64)
    repeats[order] = np.arange(len(indices)) - indices[order].searchsorted(indices[order])
    return np.asarray(indices.astype(np.int64) << 32 | repeats)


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


def _changes(attribute: Usd.Attribute) -> bool:
    """Many programs write the same value for every frame."""
    values = map(attribute.Get, attribute.GetTimeSamples())
    first = next(values, None)
    return any(value != first for value in values)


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
