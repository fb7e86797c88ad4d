"""Nested dielectrics: a stack of the solids that a path is inside (after Wächter and Raab 2019).

The stack is an `ivec4` of material indices, with the top in x and `AIR` in unused places. The path travels
through the top solid, which it entered last. So where two solids overlap, leaving the other is a false
interface, and does not refract.
"""

from core.device import Record, func
from core.device.language import exp, ivec4, select, static, vec3
from core.shading.material import Materials

AIR = -1


class Crossing(Record):
    """The solids on the two sides of a surface."""

    here: int  # The solid that the ray has come through, or `AIR`.
    after: ivec4  # The stack, if the path is transmitted.

    @staticmethod
    @func
    def of(stack: ivec4, material: int, is_solid: bool, from_front: bool, touching: int) -> "Crossing":
        """Find the two sides of a hit.

        `touching` is a solid whose own surface coincides with it, or `AIR`.
        """
        crossing = Crossing(stack.x, stack)
        if is_solid and from_front:
            crossing.after = pushed(without(stack, touching), material)
        elif is_solid:
            crossing.after = without(stack, material)

        # A path that leaves what it never entered has started inside it.
        leaving = select(from_front, touching, material)
        if is_solid and leaving != AIR and not any(stack == leaving):
            crossing.here = leaving
        return crossing

    @func
    def disperses(self, materials: Materials) -> bool:
        """Whether refraction here depends on the wavelength."""
        return (
            self.after.x != self.here
            and _ior_spread(materials, self.here) + _ior_spread(materials, self.after.x) > 0.0
        )

    @func
    def eta(self, materials: Materials, shift: float) -> float:
        """Give the index of refraction beyond the surface over that before it, at a `Wavelength`'s shift."""
        ratio = _ior(materials, self.after.x, shift) / _ior(materials, self.here, shift)
        return select(self.after.x == self.here, 1.0, ratio)


@func
def transmittance(materials: Materials, solid: int, distance: float) -> vec3:
    """Give the transmittance over a distance in a solid, by the Beer-Lambert law."""
    result = vec3(1.0)
    if solid != AIR:
        result = exp(-distance * materials.parameters[solid].absorption)
    return result


@func
def _ior(materials: Materials, solid: int, shift: float) -> float:
    ior = select(solid == AIR, 1.0, materials.parameters[max(solid, 0)].ior)
    if static(materials.features.dispersive):
        ior += shift * _ior_spread(materials, solid)
    return ior


@func
def _ior_spread(materials: Materials, solid: int) -> float:
    return select(solid == AIR, 0.0, materials.parameters[max(solid, 0)].ior_spread)


@func
def pushed(stack: ivec4, solid: int) -> ivec4:
    """Give the stack with a solid on top. A full stack loses its bottom entry."""
    return ivec4(solid, stack.x, stack.y, stack.z)


@func
def crossed(stack: ivec4, solid: int, enters: bool) -> ivec4:
    """Give the stack after entering or leaving a solid.

    A full stack takes no more, since an entry that it dropped would stay lost after the others are left.
    """
    return select(enters, select(stack.w == AIR, pushed(stack, solid), stack), without(stack, solid))


@func
def without_first(stack: ivec4) -> ivec4:
    """Give the stack with its top popped."""
    return ivec4(stack.y, stack.z, stack.w, AIR)


@func
def without(stack: ivec4, solid: int) -> ivec4:
    """Give the stack without its topmost entry for a solid, if it has one."""
    shifted = without_first(stack)
    found = False
    for place in static(range(4)):
        found = found or stack[place] == solid
        stack[place] = select(found, shifted[place], stack[place])
    return stack
