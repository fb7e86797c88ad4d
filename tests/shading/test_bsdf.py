import numpy as np
import pytest

from core.scene import Material
from core.shading.bsdf import DELTA_PDF, BsdfSample
from tests.shading.chi_square import SAMPLES, directions_fit, sphere_grid
from tests.shading.probing import at_angle, evaluate, sample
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
OPAQUE |= {
    "brushed metal": Material(base_color=ORANGE, metallic=1.0, roughness=0.45, anisotropy=0.7),
    "velvet": Material(base_color=(0.1, 0.0, 0.2), specular=0.0, sheen_color=ORANGE, sheen_roughness=0.6),
    "only sheen": Material(base_color=(0.0, 0.0, 0.0), specular=0.0, sheen_color=WHITE, sheen_roughness=0.4),
    "lacquer": Material(base_color=ORANGE, metallic=1.0, clearcoat=1.0, clearcoat_roughness=0.45),
    "oil": Material(base_color=ORANGE, metallic=0.5, roughness=0.5, iridescence=1.0),
}
ROUGH = OPAQUE | {
    "frosted pane": Material(base_color=ORANGE, transmission=1.0, thin_walled=True, roughness=0.5),
    "tinted, iridescent glass": Material(
        transmission=1.0, roughness=0.6, specular=0.6, specular_color=(4.0, 1.0, 0.0), iridescence=0.5
    ),
    "brushed glass": Material(transmission=1.0, roughness=0.6, anisotropy=0.6),
    "leaf": Material(
        base_color=ORANGE, roughness=0.5, diffuse_transmission=0.4, diffuse_transmission_color=(0.2, 0.9, 0.1)
    ),
    "glass": Material.glass(ORANGE, 1.5, 0.6),
    "very rough diamond": Material.glass(WHITE, 2.4, 1.0),
    "everything": Material(
        base_color=ORANGE,
        metallic=0.3,
        transmission=0.5,
        roughness=0.7,
        clearcoat=0.8,
        clearcoat_roughness=0.5,
        sheen_color=ORANGE,
        sheen_roughness=0.7,
    ),
}


CASES = [(name, angle, True) for name in ROUGH for angle in (10, 75)]
CASES += [(name, angle, False) for name in ROUGH.keys() - OPAQUE.keys() for angle in (20, 65)]


@pytest.mark.parametrize(("name", "angle", "from_front"), sorted(CASES))
def test_samples_follow_the_pdf_and_their_weights_add_up_to_the_integral(name, angle, from_front):
    material, wo = ROUGH[name], at_angle(angle)
    samples = sample(material, wo, from_front)
    everywhere = evaluate(material, wo, sphere_grid(), from_front)
    assert directions_fit(samples["wi"], lambda _: everywhere["pdf"])
    integral = 4 * np.pi * everywhere["value"].mean(axis=0, dtype=float)
    np.testing.assert_allclose(samples["weight"].mean(axis=0, dtype=float), integral, rtol=0.01)


def test_rough_glass_is_reciprocal_but_for_eta_squared():
    glass, outside, inside = Material.glass(WHITE, 1.5, 0.6), at_angle(50), -at_angle(25)
    entering = evaluate(glass, outside, [inside], compensated=False)["value"][0] / -inside[2]
    leaving = (
        evaluate(glass, -inside, [-outside], from_front=False, compensated=False)["value"][0] / outside[2]
    )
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
    assert (samples["pdf"] == DELTA_PDF).all()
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
    mirrored = samples["weight"][samples["pdf"] == DELTA_PDF].sum(axis=0, dtype=float) / SAMPLES
    np.testing.assert_allclose(mirrored, 0.04, rtol=0.04)
    np.testing.assert_allclose(
        samples["weight"].mean(axis=0, dtype=float), 0.04 + 0.96 * np.array(ORANGE), rtol=0.015
    )


@pytest.mark.parametrize("roughness", [0.0, 0.0317, 0.2, 1.0])
@pytest.mark.parametrize("ior", [1.0, 1.003, 0.7, 1e4])
@pytest.mark.parametrize("thin_walled", [False, True])
def test_extreme_materials_at_a_grazing_angle_stay_finite(roughness, ior, thin_walled):
    material = Material(
        base_color=(1.0, 0.5, 0.0),
        metallic=0.2,
        transmission=0.5,
        thin_walled=thin_walled,
        ior=ior,
        iridescence=0.5,
        iridescence_ior=ior,
        clearcoat=0.5,
        sheen_color=(0.1, 0.1, 0.0),
        anisotropy=float(thin_walled),
        **dict.fromkeys(("roughness", "clearcoat_roughness", "sheen_roughness"), roughness),
    )
    samples = sample(material, at_angle(89.94))
    assert all(np.isfinite(samples[name]).all() for name in BsdfSample.fields)
    assert samples["weight"].min() >= 0


def test_a_tilted_clearcoat_samples_its_pdf():
    material, wo, tilted = OPAQUE["lacquer"], at_angle(40), unit([0.3, -0.2, 1])
    pdf = evaluate(material, wo, sphere_grid(), coat_normal=tilted)["pdf"]
    assert directions_fit(sample(material, wo, coat_normal=tilted)["wi"], lambda _: pdf)


def test_a_smooth_pane_lets_light_straight_through():
    wo = at_angle(0)
    samples = sample(
        Material(base_color=ORANGE, transmission=1.0, thin_walled=True, roughness=0.0), wo, False
    )
    through = samples[samples["wi"][:, 2] < 0]
    assert len(through) / SAMPLES == pytest.approx(0.96, abs=0.002)
    assert np.allclose(through["wi"], -wo)
    assert np.allclose(through["weight"], ORANGE)


@pytest.mark.parametrize("roughness", [0.1, 0.3, 0.55, 0.8, 1.0])
@pytest.mark.parametrize("angle", [0, 35, 60, 85])
@pytest.mark.parametrize(
    ("changes", "from_front"),
    [
        ({"metallic": 1.0}, True),
        ({"transmission": 1.0, "thin_walled": True}, True),
        ({"transmission": 1.0}, True),
        ({"transmission": 1.0}, False),
        ({"transmission": 1.0, "ior": 2.42}, False),
    ],
    ids=["metal", "pane", "into glass", "out of glass", "out of diamond"],
)
def test_white_lobes_scatter_all_power_at_every_angle(changes, from_front, angle, roughness):
    samples = sample(Material(base_color=WHITE, roughness=roughness, **changes), at_angle(angle), from_front)
    assert np.mean(samples["weight"][:, 0] * samples["eta"] ** 2, dtype=float) == pytest.approx(1, abs=0.01)
