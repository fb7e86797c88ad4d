"""glTF's material as lobes, by appendix B of the specification and the KHR_materials extensions.

The layers are, from the top: a clearcoat, sheen, and then metal, or a dielectric interface over a diffuse
base or glass. Each layer passes on the light that it does not reflect, which is albedo scaling. A thin film
changes the Fresnel term of the metal and the dielectric. The diffuse base may give a part of its light to
diffuse transmission, and a part of the rest to subsurface scattering.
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
from core.shading.lobes.fresnel import Reflectance, dielectric_f0
from core.shading.lobes.ggx import Ggx
from core.shading.lobes.glass import Glass
from core.shading.lobes.sheen import Sheen
from core.shading.lobes.specular import Specular
from core.shading.lobes.subsurface import Subsurface
from core.shading.lobes.thin_film import film_reflectance
from core.shading.lobes.translucent import Translucent
from core.shading.material import Parameters


class BsdfContext(Record):
    """What the lobes depend on, beside the material. Vectors are in the shading frame."""

    wo: vec3
    coat_normal: vec3
    eta: float  # For solid glass: the index of refraction beyond the surface, over that before it.
    delta_alpha: float  # As in `Ggx`.


@func
def principled(
    material: Parameters, context: BsdfContext, albedos: Albedos, features: Static[SceneFeatures]
) -> Bsdf:
    # The clearcoat and the sheen take their shares first, and the layers below get what remains.
    clearcoat = Clearcoat.zero()
    sheen = Sheen.zero()
    remaining = 1.0
    anisotropy = 0.0
    if static(features.layered):
        clearcoat = _clearcoat(material, context, albedos)
        remaining = 1.0 - clearcoat.lobe.reflectance.f0.x
        sheen = _sheen(material, context.wo, albedos, remaining)
        remaining -= sheen.albedo
        anisotropy = material.anisotropy

    # Find the Fresnel terms of the metal and the dielectric, with any thin film over them.
    glass_eta = select(material.thin_walled, material.ior, context.eta)
    metal = Reflectance(material.base_color, vec3(1.0))
    interface = _dielectric(material, material.ior)
    glass_interface = _dielectric(material, glass_eta)
    if static(features.layered):  # noqa: SIM102
        if material.iridescence > 0.0 and material.film_thickness > 0.0:
            on_metal = _film(material, context.wo, metal)
            on_dielectric = _film(material, context.wo, interface)
            metal = metal.towards(on_metal, material.iridescence)
            interface = interface.towards(on_dielectric, material.iridescence)
            glass_interface = glass_interface.towards(on_dielectric, material.iridescence)

    # Metal and the opaque dielectric share one GGX reflection lobe. Glass has a lobe of its own.
    facets = Ggx.of(material.roughness, anisotropy, context.delta_alpha)
    metallic = remaining * material.metallic
    dielectric = remaining * (1.0 - material.metallic)
    opaque = dielectric * (1.0 - material.transmission)
    transmissive = dielectric * material.transmission
    reflectance = Reflectance(
        metallic * metal.f0 + opaque * interface.f0,
        metallic * metal.f90 + opaque * interface.f90,
    )
    specular = _specular(facets, reflectance, metallic + opaque, context.wo, albedos)
    glass = Glass(
        facets, transmissive, 1.0, glass_interface, material.base_color, glass_eta, material.thin_walled, 0.0
    )
    _finish_glass(glass, context.wo, albedos)

    # Diffuse transmission, subsurface scattering and diffuse reflection share what the interface lets in.
    base = opaque
    translucent = Translucent.zero()
    subsurface = Subsurface.zero()
    if base * largest(interface.f90) > 0.0:
        base *= _base_scale(interface, albedos.of_grazing(context.wo.z, material.roughness))
    if static(features.translucent):
        through = base * material.diffuse_transmission
        translucent = Translucent(Diffuse(through * material.diffuse_transmission_color, interface))
        base -= through
    if static(features.subsurface):
        subsurface = Subsurface(base * material.subsurface * (1.0 - largest(interface.f0)))
        base *= 1.0 - material.subsurface
    diffuse = Diffuse(base * material.base_color, interface)
    return Bsdf(context.wo, diffuse, specular, glass, sheen, clearcoat, translucent, subsurface, features)


@func
def _base_scale(interface: Reflectance, grazing_albedo: float) -> float:
    """Give the factor that keeps the diffuse base from creating energy.

    The specification's diffuse term misses what the specular lobe reflects at grazing angles.
    """
    return min((1.0 - largest(interface.at(grazing_albedo))) / max(1.0 - largest(interface.f0), 1e-6), 1.0)


@func
def _dielectric(material: Parameters, eta: float) -> Reflectance:
    """Give the dielectric's F0 and F90, as KHR_materials_specular scales them."""
    f0 = minimum(dielectric_f0(eta) * material.specular_color, 1.0)
    return Reflectance(material.specular * f0, vec3(material.specular))


@func
def _film(material: Parameters, wo: vec3, base: Reflectance) -> vec3:
    return film_reflectance(wo.z, material.iridescence_ior, material.film_thickness, base.f0)


@func
def _specular(facets: Ggx, reflectance: Reflectance, weight: float, wo: vec3, albedos: Albedos) -> Specular:
    """Make a GGX reflection lobe, with multiple-scattering energy compensation (Turquin 2019).

    `reflectance` has been scaled by `weight`. Light that meets a second microfacet is tinted again.
    """
    compensation = vec3(1.0)
    if not facets.is_delta() and largest(reflectance.f0) > 0.0:
        compensation += reflectance.f0 / weight * (1.0 / albedos.of_reflection(wo, facets) - 1.0)
    return Specular(facets, reflectance, compensation)


@func
def _finish_glass(glass: Glass, wo: vec3, albedos: Albedos) -> None:
    """Changes `glass`: settles its roughness, and sets its energy compensation."""
    # With an eta of 1 the half vector is undefined, and roughness has no effect, so it is a delta lobe.
    if not glass.is_thin and abs(glass.eta - 1.0) < 2e-3:
        glass.facets.alpha = vec2(0.0)
    # A solid is taken as isotropic, since errors in its albedo would grow with each inner reflection.
    if not glass.is_thin and glass.is_rough():
        glass.facets.alpha = vec2(0.5 * (glass.facets.alpha.x + glass.facets.alpha.y))
    if glass.weight > 0.0 and glass.is_rough():
        if glass.is_thin:
            glass.compensation = 1.0 / albedos.of_reflection(wo, glass.facets)
        else:
            albedo = albedos.of_glass(wo.z, glass.facets.roughness(), glass.eta, glass.reflectance)
            glass.compensation = 1.0 / albedo


@func
def _clearcoat(material: Parameters, context: BsdfContext, albedos: Albedos) -> Clearcoat:
    cosine = max(dot(context.wo, context.coat_normal), 0.0)
    reflected = vec3(material.clearcoat * coat_reflectance(cosine))
    facets = Ggx.of(material.clearcoat_roughness, 0.0, context.delta_alpha)
    # It reflects all that it takes from the layers below, as a white metal would.
    lobe = _specular(facets, Reflectance(reflected, reflected), reflected.x, vec3(0.0, 0.0, cosine), albedos)
    return Clearcoat(lobe, frame_around(context.coat_normal))


@func
def _sheen(material: Parameters, wo: vec3, albedos: Albedos, arriving: float) -> Sheen:
    """Make the sheen lobe. `arriving` is the share of the light that the clearcoat lets through."""
    sheen = Sheen(arriving * material.sheen_color, material.sheen_roughness, 0.0)
    if largest(sheen.color) > 0.0:
        albedo = albedos.of_sheen(wo.z, material.sheen_roughness)
        # The fitted shadowing term has an albedo above 1 at the horizon, so it is normalised there.
        sheen.color /= max(albedo, 1.0)
        sheen.albedo = largest(sheen.color) * albedo
    return sheen
