import numpy as np
import pytest

from core.device import Array, kernel
from core.device.language import vec3
from core.scene import Material
from core.shading.bsdf import SMOOTH_PDF, Bsdf, BsdfSample
from core.shading.lobes.results import Evaluation
from core.shading.material import Materials
from core.shading.sampler import Sampler
from core.upload.materials import upload_materials
from tests.shading.chi_square import SAMPLES, directions_fit, sphere_grid
from tests.stage import unit

pytestmark = pytest.mark.usefixtures("device")

WHITE, ORANGE = (1.0, 1.0, 1.0), (0.9, 0.5, 0.1)
OPAQUE = {
    "lambert": Material.diffuse(ORANGE),
    "metal": Material.metal(ORANGE, 0.5),
    "very rough metal": Material.metal(ORANGE, 1.0),
    "plastic": Material(base_color=ORANGE, roughness=0.45),
    "half metal": Material(base_color=ORANGE, metallic=0.4, roughness=0.7, ior=2.2),
    "tinted highlight": Material(
        base_color=ORANGE, roughness=0.6, specular=0.7, specular_color=(3.0, 1.0, 0.2)
    ),
}
ROUGH = OPAQUE | {
    "glass": Material.glass(ORANGE, 1.5, 0.6),
    "very rough diamond": Material.glass(WHITE, 2.4, 1.0),
    "everything": Material(base_color=ORANGE, metallic=0.3, transmission=0.5, roughness=0.7),
}


@kernel
def _sample(samples: Array[BsdfSample], materials: Materials, wo: vec3, from_front: bool) -> None:
    for i in range(SAMPLES):
        samples[i] = Bsdf.of(materials.parameters[0], wo, from_front).sample(Sampler(i, 0, 0).uniform(0).xyz)


@kernel
def _evaluate(
    results: Array[Evaluation], wi: Array[vec3], n: int, materials: Materials, wo: vec3, from_front: bool
) -> None:
    for i in range(n):
        results[i] = Bsdf.of(materials.parameters[0], wo, from_front).evaluate(wi[i])


def sample(material, wo, from_front=True):
    samples = Array[BsdfSample].empty(SAMPLES)
    _sample(samples, upload_materials([material]), vec3(*wo), from_front)
    return samples.to_numpy()


def evaluate(material, wo, wi, from_front=True):
    results = Array[Evaluation].empty(len(wi))
    _evaluate(
        results, Array[vec3].of(np.asarray(wi)), len(wi), upload_materials([material]), vec3(*wo), from_front
    )
    return results.to_numpy()


def at_angle(degrees):
    angle = np.radians(degrees)
    return np.array([0.6 * np.sin(angle), 0.8 * np.sin(angle), np.cos(angle)])


CASES = [(name, angle, True) for name in ROUGH for angle in (0, 50, 80)]
CASES += [(name, angle, False) for name in ROUGH.keys() - OPAQUE.keys() for angle in (20, 65)]


@pytest.mark.parametrize(("name", "angle", "from_front"), sorted(CASES))
def test_samples_follow_the_pdf_and_their_weights_add_up_to_the_integral(name, angle, from_front):
    material, wo = ROUGH[name], at_angle(angle)
    samples = sample(material, wo, from_front)
    everywhere = evaluate(material, wo, sphere_grid(), from_front)
    assert directions_fit(samples["wi"], lambda _: everywhere["pdf"])
    integral = 4 * np.pi * everywhere["value"].mean(axis=0, dtype=float)
    np.testing.assert_allclose(samples["weight"].mean(axis=0, dtype=float), integral, rtol=0.01)


def gltf_brdf(m, v, light):
    """Appendix B of the glTF 2.0 specification, with KHR_materials_specular and KHR_materials_ior."""
    h = unit(v + light)
    n_v, n_l, n_h, v_h = v[2], light[:, 2:], h[:, 2:], (h @ v)[:, None]
    a2, base = m.roughness**4, np.array(m.base_color)
    distribution = a2 / (np.pi * (n_h**2 * (a2 - 1) + 1) ** 2)
    visibility = 0.5 / (n_l * np.sqrt(n_v**2 * (1 - a2) + a2) + n_v * np.sqrt(n_l**2 * (1 - a2) + a2))
    specular = distribution * visibility
    f0 = np.minimum(((1 - m.ior) / (1 + m.ior)) ** 2 * np.array(m.specular_color), 1)
    fresnel = m.specular * (f0 + (1 - f0) * (1 - v_h) ** 5)
    dielectric = (1 - fresnel.max(axis=1, keepdims=True)) * base / np.pi + fresnel * specular
    metal = specular * (base + (1 - base) * (1 - v_h) ** 5)
    return dielectric + (metal - dielectric) * m.metallic


@pytest.mark.parametrize("name", OPAQUE)
@pytest.mark.parametrize("angle", [10, 75])
def test_opaque_materials_are_those_of_the_gltf_specification(name, angle):
    wi = unit(np.random.default_rng(0).normal(size=(2000, 3)))
    above = wi[:, 2] > 0
    values = evaluate(OPAQUE[name], at_angle(angle), wi)["value"]
    expected = gltf_brdf(OPAQUE[name], at_angle(angle), wi[above]) * wi[above, 2:]
    np.testing.assert_allclose(values[above], expected, rtol=1e-3)
    assert not values[~above].any()


def test_rough_glass_is_reciprocal_but_for_eta_squared():
    glass, outside, inside = Material.glass(WHITE, 1.5, 0.6), at_angle(50), -at_angle(25)
    entering = evaluate(glass, outside, [inside])["value"][0] / -inside[2]
    leaving = evaluate(glass, -inside, [-outside], from_front=False)["value"][0] / outside[2]
    assert entering[0] > 0.1
    np.testing.assert_allclose(leaving, entering * 1.5**2, rtol=1e-3)


@pytest.mark.parametrize(("angle", "eta"), [(1, 1.5), (56.31, 1.5), (85, 1.5), (30, 1 / 1.5)])
def test_smooth_glass_obeys_snell_and_fresnel(angle, eta):
    wo, incident = at_angle(angle), np.radians(angle)
    refracted = np.arcsin(np.sin(incident) / eta)
    less, more = incident - refracted, incident + refracted
    reflectance = ((np.sin(less) / np.sin(more)) ** 2 + (np.tan(less) / np.tan(more)) ** 2) / 2

    samples = sample(Material.glass(ORANGE, 1.5), wo, from_front=eta > 1)
    reflected, through = samples[samples["wi"][:, 2] > 0], samples[samples["wi"][:, 2] < 0]
    assert len(reflected) / SAMPLES == pytest.approx(reflectance, abs=4 * np.sqrt(reflectance / SAMPLES))
    assert (samples["pdf"] == SMOOTH_PDF).all()
    assert np.allclose(reflected["wi"], wo * (-1, -1, 1), atol=1e-5)
    assert np.allclose(reflected["weight"], 1)
    assert np.allclose(through["wi"], -at_angle(np.degrees(refracted)), atol=1e-5)
    assert np.allclose(through["weight"], np.array(ORANGE) / eta**2)


def test_past_the_critical_angle_glass_reflects_everything():
    samples = sample(Material.glass(ORANGE, 1.5), at_angle(42.5), from_front=False)
    assert (samples["wi"][:, 2] > 0).all()
    assert np.allclose(samples["weight"], 1)


def test_a_polished_dielectric_reflects_four_percent_as_a_mirror():
    samples = sample(Material(base_color=ORANGE, roughness=0.0), at_angle(0))
    mirrored = samples["weight"][samples["pdf"] == SMOOTH_PDF].sum(axis=0, dtype=float) / SAMPLES
    np.testing.assert_allclose(mirrored, 0.04, rtol=0.04)
    np.testing.assert_allclose(
        samples["weight"].mean(axis=0, dtype=float), 0.04 + 0.96 * np.array(ORANGE), rtol=0.015
    )


@pytest.mark.parametrize("roughness", [0.0, 0.01, 0.0317, 0.2, 1.0])
@pytest.mark.parametrize("ior", [1.0, 1.003, 0.7, 1e4])
def test_extreme_materials_at_a_grazing_angle_stay_finite(roughness, ior):
    material = Material(base_color=WHITE, metallic=0.2, transmission=0.5, roughness=roughness, ior=ior)
    samples = sample(material, at_angle(89.94))
    assert all(np.isfinite(samples[name]).all() for name in BsdfSample.fields)
    assert samples["weight"].min() >= 0
