"""The lobes, before compensation, against the formulas of glTF 2.0 and its extensions in numpy."""

from dataclasses import replace

import numpy as np
import pytest

from core.scene import Material
from core.shading.lobes.albedo import ALBEDO_FILE
from core.shading.lobes.tabulate import tabulate
from tests.shading.chi_square import sphere_grid
from tests.shading.probing import at_angle, evaluate
from tests.stage import unit

pytestmark = pytest.mark.usefixtures("device")

ORANGE, BLACK = (0.9, 0.5, 0.1), (0.0, 0.0, 0.0)
LIGHTS = unit(
    np.abs(np.random.default_rng(0).normal(size=(2000, 3))) * np.resize([(1, 1, 1), (-1, -1, 1)], (2000, 3))
)
PLASTIC = Material(base_color=ORANGE, roughness=0.45)
METAL = Material.metal(ORANGE, 0.5)
RECIPROCAL = {
    "lambert": Material.diffuse(ORANGE),
    "metal": METAL,
    "plastic": PLASTIC,
    "half metal": replace(PLASTIC, metallic=0.4, roughness=1.0, ior=2.2),
    "tinted highlight": replace(PLASTIC, specular=0.7, specular_color=(30.0, 1.0, 0.2)),
    "brushed": replace(METAL, roughness=0.3, anisotropy=0.8),
    "sheen": Material(base_color=BLACK, specular=0.0, sheen_color=ORANGE, sheen_roughness=0.6),
}
# These layer by the viewing angle alone.
LAYERED = {
    "velvet": replace(PLASTIC, sheen_color=(0.2, 0.4, 0.8), sheen_roughness=0.5),
    "lacquer": replace(PLASTIC, clearcoat=0.7, clearcoat_roughness=0.3),
    "tempered steel": replace(METAL, iridescence=0.8, iridescence_ior=1.8),
    "oil": replace(PLASTIC, iridescence=1.0, iridescence_thickness=(0.0, 650.0), specular=0.9),
}


def mix(a, b, share):
    return a + (b - a) * share


def schlick(f0, cosine):
    return f0 + (1 - f0) * (1 - cosine) ** 5


def microfacets(v, light, roughness, anisotropy=0.0):
    """D times V."""
    along, across = mix(roughness**2, 1, anisotropy**2), roughness**2
    h = unit(v + light)
    distribution = 1 / (np.pi * along * across * np.sum((h / (along, across, 1)) ** 2, axis=1) ** 2)
    length_v, length_l = (np.linalg.norm(w * (along, across, 1), axis=-1) for w in (v, light))
    return (distribution * 0.5 / (light[:, 2] * length_v + v[2] * length_l))[:, None]


def charlie(v, light, roughness):
    alpha = roughness**2
    rough = np.array([21.5473, 3.82987, 0.19823, -1.97760, -4.32054])
    a, b, c, d, e = mix(rough, np.array([25.3245, 3.32435, 0.16801, -1.27393, -4.85967]), (1 - alpha) ** 2)

    def fit(x):
        return a / (1 + b * x**c) + d * x + e

    def shadowed(x):
        return np.exp(np.where(x < 0.5, fit(x), 2 * fit(0.5) - fit(1 - x)))

    distribution = (2 + 1 / alpha) * (1 - unit(v + light)[:, 2] ** 2) ** (0.5 / alpha) / (2 * np.pi)
    return (distribution / ((1 + shadowed(v[2]) + shadowed(light[:, 2])) * 4 * v[2] * light[:, 2]))[:, None]


def thin_film(m, cosine, f0):
    def response(path, shift):
        phase = 2 * np.pi * path * 1e-9
        height = np.array([5.4856e-13, 4.4201e-13, 5.2481e-13, 9.7470e-14])
        mean, variance = np.array(
            [[1.6810e6, 1.7953e6, 2.2084e6, 2.2399e6], [4.3278e9, 9.3046e9, 6.6121e9, 4.5282e9]]
        )
        waves = np.cos(mean * phase + shift[[0, 1, 2, 0]]) * np.exp(-(phase**2) * variance)
        x, y, z, more_x = height * np.sqrt(2 * np.pi * variance) * waves / 1.0685e-7
        to_xyz = [
            [0.4124564, 0.3575761, 0.1804375],
            [0.2126729, 0.7151522, 0.072175],
            [0.0193339, 0.119192, 0.9503041],
        ]
        return np.linalg.solve(to_xyz, [x + more_x, y, z])

    n, base = m.iridescence_ior, (1 + np.sqrt(f0 + 1e-4)) / (1 - np.sqrt(f0 + 1e-4))
    inside = np.sqrt(1 - (1 - cosine**2) / n**2)
    r12, r23 = schlick(((n - 1) / (n + 1)) ** 2, cosine), schlick(((base - n) / (base + n)) ** 2, inside)
    r123 = np.clip(r12 * r23, 1e-5, 0.9999)
    rs, path, shift = (
        (1 - r12) ** 2 * r23 / (1 - r123),
        2 * n * m.iridescence_thickness[1] * inside,
        np.pi * (1 + (base < n)),
    )
    fringes = sum((rs - 1 + r12) * r123 ** (k / 2) * 2 * response(k * path, k * shift) for k in (1, 2))
    return np.clip(r12 + rs + fringes, 0, 1)


def brdf(m, v, light):
    base, v_h = np.array(m.base_color), (unit(v + light) @ v)[:, None]
    specular = microfacets(v, light, m.roughness, m.anisotropy)
    f0 = np.minimum(((1 - m.ior) / (1 + m.ior)) ** 2 * np.array(m.specular_color), 1)
    fresnel = mix(
        m.specular * schlick(f0, v_h), thin_film(m, v[2], np.minimum(m.specular * f0, 0.999)), m.iridescence
    )
    dielectric = (1 - fresnel.max(axis=1, keepdims=True)) * base / np.pi + fresnel * specular
    metal = specular * mix(schlick(base, v_h), thin_film(m, v[2], base), m.iridescence)
    result = mix(dielectric, metal, m.metallic)
    if any(m.sheen_color):
        above = sphere_grid()[sphere_grid()[:, 2] > 0]
        albedo = 2 * np.pi * np.mean(charlie(v, above, m.sheen_roughness) * above[:, 2:])
        result = m.sheen_color * charlie(v, light, m.sheen_roughness) + result * (
            1 - max(m.sheen_color) * albedo
        )
    if m.clearcoat:
        result = mix(result, microfacets(v, light, m.clearcoat_roughness), m.clearcoat * schlick(0.04, v[2]))
    return result


@pytest.mark.parametrize("name", RECIPROCAL | LAYERED)
@pytest.mark.parametrize("angle", [10, 75])
def test_opaque_materials(name, angle):
    material, v = (RECIPROCAL | LAYERED)[name], at_angle(angle)
    values = evaluate(material, v, LIGHTS, compensated=False)["value"]
    np.testing.assert_allclose(values, brdf(material, v, LIGHTS) * LIGHTS[:, 2:], rtol=3e-3, atol=1e-6)
    assert not evaluate(material, v, -LIGHTS)["value"].any()


@pytest.mark.parametrize("name", [*RECIPROCAL, "glass", "pane"])
def test_reflection_is_reciprocal(name):
    material = RECIPROCAL.get(name) or replace(PLASTIC, transmission=1.0, thin_walled=name == "pane")
    for a, b in LIGHTS[LIGHTS[:, 2] > 0.3][:12].reshape(6, 2, 3):
        there, back = (
            evaluate(material, v, [w], compensated=False)["value"] / w[2] for v, w in ((a, b), (b, a))
        )
        np.testing.assert_allclose(there, back, rtol=1e-3)


def fresnel(cosine, eta):
    g = np.sqrt(eta**2 - 1 + cosine**2)
    return (
        0.5
        * ((g - cosine) / (g + cosine)) ** 2
        * (1 + ((cosine * (g + cosine) - 1) / (cosine * (g - cosine) + 1)) ** 2)
    )


def test_a_thin_wall_transmits_the_mirror_image_of_its_reflection():
    pane, v = replace(PLASTIC, transmission=1.0, thin_walled=True), at_angle(50)
    reflected, lobe = (
        fresnel(unit(v + LIGHTS) @ v, 1.5)[:, None],
        microfacets(v, LIGHTS, 0.45) * LIGHTS[:, 2:],
    )
    above, below = (evaluate(pane, v, LIGHTS * (1, 1, z), compensated=False)["value"] for z in (1, -1))
    np.testing.assert_allclose(above, np.tile(reflected * lobe, 3), rtol=2e-3)
    np.testing.assert_allclose(below, (1 - reflected) * lobe * ORANGE, rtol=2e-3)


def test_a_solid_refracts_by_walters_btdf():
    v, light, alpha2, eta = at_angle(50), -LIGHTS, 0.6**4, 1.5
    h = -unit(v + eta * light)
    v_h, l_h = h @ v, np.sum(h * light, axis=1)
    valid = (h[:, 2] > 0) & (v_h > 0.01) & (l_h < -0.01)
    distribution = alpha2 / (np.pi * (h[:, 2] ** 2 * (alpha2 - 1) + 1) ** 2)
    masking = 2 / sum(np.sqrt(1 + alpha2 * (1 / z**2 - 1)) for z in (v[2], light[:, 2]))
    btdf = v_h * -l_h / v[2] * (1 - fresnel(v_h, eta)) * masking * distribution / (v_h + eta * l_h) ** 2
    values = evaluate(Material.glass(ORANGE, eta, 0.6), v, light, compensated=False)["value"]
    assert valid.sum() > 500
    np.testing.assert_allclose(values[valid], btdf[valid, None] * ORANGE, rtol=3e-3)


def test_fully_rough_white_metal_seen_head_on_scatters_one_minus_log_two_at_its_first_facet():
    """For alpha 1, D is 1/π and G2 is 2c/(1 + c), which leaves the integral of c/(1 + c) from 0 to 1."""
    values = evaluate(Material.metal((1.0, 1.0, 1.0), 1.0), at_angle(0), sphere_grid(), compensated=False)[
        "value"
    ]
    assert 4 * np.pi * values.mean(dtype=float) == pytest.approx(1 - np.log(2), rel=1e-3)


def test_the_shipped_albedo_tables_are_those_of_the_lobes():
    shipped = np.load(ALBEDO_FILE)
    entries = np.arange(0, len(shipped), 97)
    np.testing.assert_allclose(tabulate(entries), shipped[entries], rtol=3e-3, atol=1e-4)
