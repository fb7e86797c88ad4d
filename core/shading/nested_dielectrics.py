"""Nested dielectrics: a stack of the solids that a path is inside (after Wächter and Raab 2019).

The path travels through the top solid, which it entered last. So where two solids overlap, leaving the other
is a false interface, and does not refract.

Alpha may cut holes into a solid. A path is in such a solid only if it has entered through a part that is
there, and it may leave through a hole. Refraction does not scale radiance there, since a hole would not.
"""

from core.device import Record, func
from core.device.language import exp, select, static, vec3
from core.shading.material import Materials
from core.shading.material_stack import AIR, MaterialStack


class Crossing(Record):
    """The solids on the two sides of a surface. Each is the index of a material, or `AIR`."""

    here: int  # The one that the ray has come through.
    beyond: int  # The one that it is in, if it is transmitted.
    after: MaterialStack  # The stack, if it is transmitted.
    absorbs: bool  # Whether `here` absorbs along the ray.
    gain: float  # A factor on transmitted radiance. At a solid with holes, it undoes that of refraction.

    @staticmethod
    @func
    def of(
        stack: MaterialStack, material: int, from_front: bool, touching: int, materials: Materials
    ) -> "Crossing":
        """Find the two sides of a hit on solid glass, or with `AIR` as `material` on anything else.

        `touching` is a solid whose own surface coincides with it, or `AIR`.
        """
        codes = materials.stack_codes
        top = stack.top(codes)
        crossing = Crossing(top, top, stack, True, 1.0)
        if material != AIR:
            # A path that leaves what it never entered has started inside it.
            leaving = select(from_front, touching, material)
            if leaving != AIR:
                was_inside = crossing.after.remove(leaving, codes)
                crossing.here = select(was_inside, top, leaving)
            if from_front:
                crossing.after.push(material, codes)
            crossing.beyond = crossing.after.top(codes)
        return crossing

    @func
    def disperses(self, materials: Materials) -> bool:
        """Whether refraction here depends on the wavelength."""
        return (
            self.beyond != self.here
            and _ior_spread(materials, self.here) + _ior_spread(materials, self.beyond) > 0.0
        )

    @func
    def eta(self, materials: Materials, shift: float) -> float:
        """Give the index of refraction beyond the surface over that before it, at a `Wavelength`'s shift."""
        ratio = ior_of(materials, self.beyond, shift) / ior_of(materials, self.here, shift)
        return select(self.beyond == self.here, 1.0, ratio)

    @func
    def allow_for_holes(self, stack: MaterialStack, materials: Materials, shift: float) -> None:
        """Changes `absorbs` and `gain`, if a solid on either side has holes. `stack` is the one before."""
        has_holes_here = _has_holes(materials, self.here)
        if has_holes_here or _has_holes(materials, self.beyond):
            self.absorbs = not has_holes_here or self.here == stack.top(materials.stack_codes)
            whole_here = select(has_holes_here, _innermost_whole(stack, materials), self.here)
            whole_beyond = _innermost_whole(self.after, materials)
            whole_eta = ior_of(materials, whole_beyond, shift) / ior_of(materials, whole_here, shift)
            self.gain = (self.eta(materials, shift) / whole_eta) ** 2


@func
def transmittance(materials: Materials, solid: int, distance: float) -> vec3:
    """Give the transmittance over a distance in a solid, by the Beer-Lambert law."""
    result = vec3(1.0)
    if solid != AIR:
        result = exp(-distance * materials.parameters[solid].absorption)
    return result


@func
def any_has_holes(stack: MaterialStack, materials: Materials) -> bool:
    found = False
    rest = stack
    while not (found or rest.is_empty()):
        found = _has_holes(materials, rest.pop(materials.stack_codes))
    return found


@func
def _innermost_whole(stack: MaterialStack, materials: Materials) -> int:
    """Give the topmost solid that has no holes, or `AIR`."""
    rest = stack
    solid = rest.pop(materials.stack_codes)
    while _has_holes(materials, solid):
        solid = rest.pop(materials.stack_codes)
    return solid


@func
def _has_holes(materials: Materials, solid: int) -> bool:
    return solid != AIR and materials.parameters[max(solid, 0)].has_holes


@func
def ior_of(materials: Materials, solid: int, shift: float) -> float:
    """Give the index of refraction of a solid, or of `AIR`, at a `Wavelength`'s shift."""
    ior = select(solid == AIR, 1.0, materials.parameters[max(solid, 0)].ior)
    if static(materials.features.dispersive):
        ior += shift * _ior_spread(materials, solid)
    return ior


@func
def _ior_spread(materials: Materials, solid: int) -> float:
    return select(solid == AIR, 0.0, materials.parameters[max(solid, 0)].ior_spread)
