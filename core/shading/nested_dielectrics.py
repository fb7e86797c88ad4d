"""Which solids a path is inside (after Wächter and Raab 2019).

The solid that it entered last is the one that it travels through. Where two overlap, leaving the other is
therefore no boundary at all. A solid is known by its material.
"""

from core.device import Record, func
from core.device.language import exp, ivec4, select, static, vec3
from core.shading.material import Materials

AIR = -1


class Crossing(Record):
    """The two sides of a surface."""

    here: int  # The solid that the ray has come through, or `AIR`.
    after: ivec4  # All that the path is inside if it goes through the surface, the last entered first.

    @staticmethod
    @func
    def of(inside: ivec4, material: int, is_solid: bool, from_front: bool, touching: int) -> "Crossing":
        """`touching` is a solid that ends at this very surface, or `AIR`."""
        crossing = Crossing(inside.x, inside)
        if is_solid and from_front:
            crossing.after = pushed(without(inside, touching), material)
        elif is_solid:
            crossing.after = without(inside, material)
        # A path that leaves what it never entered has started inside it.
        leaving = select(from_front, touching, material)
        if is_solid and leaving != AIR and not any(inside == leaving):
            crossing.here = leaving
        return crossing

    @func
    def disperses(self, materials: Materials) -> bool:
        return (
            self.after.x != self.here
            and _spread(materials, self.here) + _spread(materials, self.after.x) > 0.0
        )

    @func
    def eta(self, materials: Materials, shift: float) -> float:
        """The index of refraction beyond the surface, over that before it, for a `Wavelength`'s shift."""
        ratio = _ior(materials, self.after.x, shift) / _ior(materials, self.here, shift)
        return select(self.after.x == self.here, 1.0, ratio)


@func
def transmittance(materials: Materials, solid: int, distance: float) -> vec3:
    """The law of Beer and Lambert."""
    left = vec3(1.0)
    if solid != AIR:
        left = exp(-distance * materials.parameters[solid].absorption)
    return left


@func
def _ior(materials: Materials, solid: int, shift: float) -> float:
    ior = select(solid == AIR, 1.0, materials.parameters[max(solid, 0)].ior)
    if static(materials.features.dispersive):
        ior += shift * _spread(materials, solid)
    return ior


@func
def _spread(materials: Materials, solid: int) -> float:
    return select(solid == AIR, 0.0, materials.parameters[max(solid, 0)].ior_spread)


@func
def pushed(inside: ivec4, solid: int) -> ivec4:
    return ivec4(solid, inside.x, inside.y, inside.z)


@func
def crossed(inside: ivec4, solid: int, enters: bool) -> ivec4:
    """A full list takes no more, since an entry that it dropped would stay lost after the others are left."""
    return select(enters, select(inside.w == AIR, pushed(inside, solid), inside), without(inside, solid))


@func
def without_first(inside: ivec4) -> ivec4:
    return ivec4(inside.y, inside.z, inside.w, AIR)


@func
def without(inside: ivec4, solid: int) -> ivec4:
    """Drop the first entry for a solid, if there is one."""
    shifted, found = without_first(inside), False
    for place in static(range(4)):
        found = found or inside[place] == solid
        inside[place] = select(found, shifted[place], inside[place])
    return inside
