"""Naming the time samples that the rig does not play."""

from fnmatch import fnmatchcase

from pxr import Usd

from core.formats.usd import lights, solids

# For some kinds of prim, the names of such attributes.
UNPLAYED = {
    "Mesh": ("faceVertex*", "holeIndices", "primvars:st*", "primvars:uv*", "primvars:UV*"),
    "PointInstancer": ("protoIndices", "invisibleIds"),
    **dict.fromkeys(solids.KINDS, ("radius*", "size", "height", "width", "length")),
    **dict.fromkeys(lights.SURFACES, ("inputs:*",)),
    **dict.fromkeys(lights.DOMES, ("inputs:*", "xformOp:*", "visibility")),
}
# What would move a prototype of a point instancer by itself. Its materials do play.
MOTION = ("xformOp:*", "visibility", "points", "positions", "orientations*", "scales")
IN_PROTOTYPES = "motion within the prototypes of point instancers"


def unplayed(prim: Usd.Prim, is_prototype: bool) -> list[str]:
    """Describe those of one prim, for the notes."""
    kind = prim.GetTypeName()
    found = [f"the time samples of a {kind}'s {name}" for name in _varying(prim, UNPLAYED.get(kind, ()))]
    if is_prototype and (_varying(prim, MOTION) or _has_animated_skeleton(prim)):
        found.append(IN_PROTOTYPES)
    return found


def _varying(prim: Usd.Prim, patterns: tuple[str, ...]) -> list[str]:
    attributes = prim.GetAuthoredAttributes() if patterns else ()
    names = (each.GetName() for each in attributes if each.ValueMightBeTimeVarying())
    return [name for name in names if any(fnmatchcase(name, pattern) for pattern in patterns)]


def _has_animated_skeleton(prim: Usd.Prim) -> bool:
    source = prim.GetRelationship("skel:animationSource")
    animations = map(prim.GetStage().GetPrimAtPath, source.GetForwardedTargets() if source else ())
    return any(animation and _varying(animation, ("*",)) for animation in animations)
