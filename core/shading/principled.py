"""glTF's material as lobes, by appendix B of the specification and the KHR_materials extensions.

From the top: a clearcoat, sheen, and then metal, or a dielectric boundary over paint or glass. Each layer
passes on the light that it does not reflect. A thin film changes what the metal and the dielectric reflect.
Paint may let some light through to its other side, and take some of the rest below its surface.
"""

from core.device import Record, Static, func
from core.device.language import minimum, select, static, vec2, vec3
from core.device.math import dot, largest
from core.scene.features import SceneFeatures
from core.shading.bsdf import Bsdf
from core.shading.frame import frame_around
from core.shading.lobes.albedo import Albedos
from core.shading.lobes.clearcoat import Clearcoat, coat_reflectance
from core.shading.lobes.diffuse import Diffuse
from core.shading.lobes.fresnel import Reflectance, head_on_reflectance
from core.shading.lobes.ggx import Ggx
from core.shading.lobes.glass import Glass
from core.shading.lobes.sheen import Sheen
from core.shading.lobes.specular import Specular
from core.shading.lobes.subsurface import Subsurface
from core.shading.lobes.thin_film import film_reflectance
from core.shading.lobes.translucent import Translucent
from core.shading.material import Parameters


class Situation(Record):
    """What the lobes depend on, beside the material. Vectors are in the local frame."""

    wo: vec3
    coat_normal: vec3
    eta: float  # For solid glass: the index of refraction beyond the surface, over that before it.


@func
def principled(
    material: Parameters, at: Situation, albedos: Albedos, features: Static[SceneFeatures]
) -> Bsdf:
    clearcoat, sheen, left, anisotropy = Clearcoat.zero(), Sheen.zero(), 1.0, 0.0
    if static(features.layered):
        clearcoat = _clearcoat(material, at, albedos)
        left = 1.0 - clearcoat.lobe.reflectance.head_on.x
        sheen = _sheen(material, at.wo, albedos, left)
        left -= sheen.albedo
        anisotropy = material.anisotropy

    glass_eta = select(material.thin_walled, material.ior, at.eta)
    metal = Reflectance(material.base_color, vec3(1.0))
    boundary, glass_boundary = _dielectric(material, material.ior), _dielectric(material, glass_eta)
    if static(features.layered):  # noqa: SIM102
        if material.iridescence > 0.0 and material.film_thickness > 0.0:
            on_metal, on_dielectric = _film(material, at.wo, metal), _film(material, at.wo, boundary)
            metal = metal.towards(on_metal, material.iridescence)
            boundary = boundary.towards(on_dielectric, material.iridescence)
            glass_boundary = glass_boundary.towards(on_dielectric, material.iridescence)

    facets = Ggx.of(material.roughness, anisotropy)
    metallic, dielectric = left * material.metallic, left * (1.0 - material.metallic)
    opaque, transmissive = dielectric * (1.0 - material.transmission), dielectric * material.transmission
    reflectance = Reflectance(
        metallic * metal.head_on + opaque * boundary.head_on,
        metallic * metal.grazing + opaque * boundary.grazing,
    )
    specular = _specular(facets, reflectance, metallic + opaque, at.wo, albedos)
    glass = Glass(
        facets, transmissive, 1.0, glass_boundary, material.base_color, glass_eta, material.thin_walled
    )
    _compensate(glass, at.wo, albedos)

    paint, translucent, subsurface = opaque, Translucent.zero(), Subsurface.zero()
    if paint * largest(boundary.grazing) > 0.0:
        paint *= _left_for_paint(boundary, albedos.of_grazing(at.wo.z, material.roughness))
    if static(features.translucent):
        through = paint * material.diffuse_transmission
        translucent = Translucent(Diffuse(through * material.diffuse_transmission_color, boundary))
        paint -= through
    if static(features.subsurface):
        subsurface = Subsurface(paint * material.subsurface * (1.0 - largest(boundary.head_on)))
        paint *= 1.0 - material.subsurface
    diffuse = Diffuse(paint * material.base_color, boundary)
    return Bsdf(at.wo, diffuse, specular, glass, sheen, clearcoat, translucent, subsurface, features)


@func
def _left_for_paint(boundary: Reflectance, grazing_albedo: float) -> float:
    """The specification's diffuse term misses what a highlight takes at a low angle, and so creates light."""
    return min((1.0 - largest(boundary.at(grazing_albedo))) / max(1.0 - largest(boundary.head_on), 1e-6), 1.0)


@func
def _dielectric(material: Parameters, eta: float) -> Reflectance:
    head_on = minimum(head_on_reflectance(eta) * material.specular_color, 1.0)
    return Reflectance(material.specular * head_on, vec3(material.specular))


@func
def _film(material: Parameters, wo: vec3, base: Reflectance) -> vec3:
    return film_reflectance(wo.z, material.iridescence_ior, material.film_thickness, base.head_on)


@func
def _specular(facets: Ggx, reflectance: Reflectance, weight: float, wo: vec3, albedos: Albedos) -> Specular:
    """`reflectance` has been scaled by `weight`. Light that meets a second facet is tinted again."""
    gain = vec3(1.0)
    if not facets.is_delta() and largest(reflectance.head_on) > 0.0:
        gain += reflectance.head_on / weight * (1.0 / albedos.of_mirror(wo, facets) - 1.0)
    return Specular(facets, reflectance, gain)


@func
def _compensate(glass: Glass, wo: vec3, albedos: Albedos) -> None:
    # Where nothing refracts, no facet can be recovered from the two directions, and none matters.
    if not glass.is_thin and abs(glass.eta - 1.0) < 2e-3:
        glass.facets.alpha = vec2(0.0)
    # A solid is taken as isotropic, since errors in its albedo would grow with each inner reflection.
    if not glass.is_thin and glass.is_rough():
        glass.facets.alpha = vec2(0.5 * (glass.facets.alpha.x + glass.facets.alpha.y))
    if glass.weight > 0.0 and glass.is_rough():
        if glass.is_thin:
            glass.gain = 1.0 / albedos.of_mirror(wo, glass.facets)
        else:
            glass.gain = 1.0 / albedos.of_glass(wo.z, glass.facets.roughness(), glass.eta)


@func
def _clearcoat(material: Parameters, at: Situation, albedos: Albedos) -> Clearcoat:
    cosine = max(dot(at.wo, at.coat_normal), 0.0)
    reflected = vec3(material.clearcoat * coat_reflectance(cosine))
    facets = Ggx.of(material.clearcoat_roughness, 0.0)
    # It reflects all that it takes from the layers below, as a white metal would.
    lobe = _specular(facets, Reflectance(reflected, reflected), reflected.x, vec3(0.0, 0.0, cosine), albedos)
    return Clearcoat(lobe, frame_around(at.coat_normal))


@func
def _sheen(material: Parameters, wo: vec3, albedos: Albedos, arriving: float) -> Sheen:
    sheen = Sheen(arriving * material.sheen_color, material.sheen_roughness, 0.0)
    if largest(sheen.color) > 0.0:
        albedo = albedos.of_sheen(wo.z, material.sheen_roughness)
        # The fit creates light at the very horizon, which is taken back.
        sheen.color /= max(albedo, 1.0)
        sheen.albedo = largest(sheen.color) * albedo
    return sheen
