"""Measuring emitters on the device, as leaves of a light BVH: each one's box, emission cone and power."""

from math import pi

from core.bvh.box import Box
from core.bvh.build.binary_tree import BinaryTree
from core.device import Array, Record, func, kernel
from core.device.language import floor, select, static, vec2, vec3
from core.device.math import clamp, dot
from core.scene.arrays import LUMINANCE
from core.shading.lights.area import triangle_area
from core.shading.lights.cluster import ALL_AROUND, FLAT, EmissionCone
from core.shading.lights.local import NONE, Emitter
from core.shading.material import Materials
from core.shading.sampling.warps import in_triangle, on_cap
from core.shading.shapes import Shapes
from core.shading.surface import Surface
from core.shading.texture import NO_TEXTURE, TextureMap
from core.upload.analytic_lights import AnalyticBounds
from core.upload.light_bvh import LightBounds

GOLDEN = 0.6180339887  # The step of a Fibonacci lattice.
TEXELS_A_PROBE = 4
MIN_PROBES, MAX_PROBES = 8, 2**14  # The lookups that average an emission texture over one primitive.
MAX_PROBES_IN_ALL = 2**26
DIMMEST_TEXTURE = 1e-4  # A primitive whose probes all fell on black may still have a bright texel.


class Survey(Record):
    """All that is needed to measure an emitter. Analytic lights have been measured on the host."""

    shapes: Shapes
    materials: Materials
    analytic: Array[AnalyticBounds]

    def measure(self, emitters: Array[Emitter]) -> tuple[BinaryTree, Array[LightBounds]]:
        """The leaves of a tree over the emitters, as `build_light_bvh` takes them."""
        count = len(emitters)
        tree = BinaryTree.empty(count)
        bounds = Array[LightBounds].empty(2 * count - 1)
        max_probes = min(max(MAX_PROBES_IN_ALL // count, MIN_PROBES), MAX_PROBES)
        _measure(tree, bounds, emitters, self, max_probes)
        return tree, bounds

    @func
    def light_bounds(self, emitter: Emitter, max_probes: int) -> LightBounds:
        """The bounds of an emissive primitive."""
        geometry = self.shapes.geometry
        primitive = emitter.primitive
        surface = self._probe(emitter, vec2(0.5))

        # Find its mean radiance.
        material = self.materials.parameters[surface.material]
        radiance = material.emission
        if static(self.materials.features.textured):  # noqa: SIM102
            if material.emission_texture != NO_TEXTURE:
                radiance *= self._mean(
                    self.materials.textures[material.emission_texture], emitter, max_probes
                )

        # Find its area, and where it shines.
        area = 0.0
        cone = EmissionCone(vec3(0.0, 0.0, 1.0), ALL_AROUND)
        if geometry.is_triangle(primitive):
            area = triangle_area(geometry.drawn(primitive, emitter.instance))
            if not material.double_sided:
                cone = EmissionCone(surface.normal, FLAT)
        else:
            reach = geometry.sphere(primitive).reach()
            area = 4.0 / 3.0 * pi * dot(reach, reach.yzx)  # Exact for a sphere, and near enough for others.

        # A diffuse emitter's power is π × area × radiance, on each side.
        sides = select(material.double_sided, 2.0, 1.0)
        return LightBounds(cone, pi * sides * area * dot(radiance, vec3(LUMINANCE)), vec3(0.0))

    @func
    def _mean(self, texture: TextureMap, emitter: Emitter, max_probes: int) -> vec3:
        """The mean of a texture over a primitive, from a Fibonacci lattice of probes."""
        # Count the texels that the primitive covers.
        texels = float(texture.width) * float(texture.height)
        if self.shapes.geometry.is_triangle(emitter.primitive):
            a, b, c = [
                texture.coordinates(
                    self.shapes.on_triangle(emitter.primitive, emitter.instance, vec2(weights))
                )
                for weights in ((0.0, 0.0), (1.0, 0.0), (0.0, 1.0))
            ]
            texels *= 0.5 * abs((b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x))

        # Take a probe for every few of them.
        probes = int(clamp(texels / TEXELS_A_PROBE, MIN_PROBES, max_probes))
        total = vec3(0.0)
        for probe in range(probes):
            turns = (probe + 0.5) * GOLDEN
            total += texture.on(self._probe(emitter, vec2((probe + 0.5) / probes, turns - floor(turns)))).xyz
        return total / probes + DIMMEST_TEXTURE

    @func
    def _probe(self, emitter: Emitter, u: vec2) -> Surface:
        """A point of the primitive, uniform by area in its object space."""
        surface = Surface.zero()
        if self.shapes.geometry.is_triangle(emitter.primitive):
            surface = self.shapes.on_triangle(emitter.primitive, emitter.instance, in_triangle(u))
        else:
            surface = self.shapes.on_sphere(emitter.primitive, on_cap(2.0, u))
        return surface


@kernel
def _measure(
    tree: BinaryTree, bounds: Array[LightBounds], emitters: Array[Emitter], survey: Survey, max_probes: int
) -> None:
    for leaf in range(tree.leaf_count):
        emitter = emitters[leaf]
        box = Box.zero()
        if emitter.analytic == NONE:
            bounds[leaf] = survey.light_bounds(emitter, max_probes)
        else:
            bounds[leaf] = survey.analytic[emitter.analytic].emission

        if emitter.primitive == NONE:
            light = survey.analytic[emitter.analytic]
            box = Box(light.center - light.radius, light.center + light.radius)
        else:
            box = survey.shapes.geometry.bounds(emitter.primitive, emitter.instance)
        tree.set_leaf(leaf, box)
