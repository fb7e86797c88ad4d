"""pbrt's scenes mean what its file format's reference says. The answers are arithmetic."""

import gzip
import math
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

from core import Renderer, SceneError
from core.formats.images import write_image
from core.formats.lenses import shipped_lens
from core.scene import SPHERE, Sky
from core.scene.arrays import LUMINANCE
from tests.formats.descriptions.probing import (
    BLUE,
    GREEN,
    PLY,
    RED,
    TEXELS,
    WHITE,
    area_vectors,
    color_at,
    corners,
    on_screen,
    pbrt,
    sky_at,
    texel_at,
    volume,
)

SQUARE = 'Shape "plymesh" "string filename" "mesh.ply"\n'
IMAGE = 'Texture "t" "spectrum" "imagemap" "string filename" "image.png"'
TEXTURED = '\nMaterial "diffuse" "texture reflectance" "t"\n'
LAMP = 'AreaLightSource "diffuse"\n'
CAMERA = 'Camera "perspective"'


def material(text):
    return pbrt(f"Material {text}\n{SQUARE}").objects[0].material


@pytest.mark.parametrize(
    ("view", "expected"),
    [
        ("", (1 / 5, 2 / 5)),  # The camera looks along +z, with +x on its right.
        ("LookAt 0 0 10  0 0 0  0 1 0", (-1 / 5, 2 / 5)),
        ("Scale -1 1 1 LookAt 0 0 10  0 0 0  0 1 0", (1 / 5, 2 / 5)),
        ("LookAt 0 -8 0  0 0 0  0 0 1", (-1 / 10, 5 / 10)),
        ("Rotate 90 0 0 1", (-2 / 5, 1 / 5)),
    ],
)
def test_the_image_is_not_mirrored(view, expected):
    scene = pbrt('Translate 1 2 5 Shape "sphere"', f"{view} {CAMERA}")
    assert_allclose(on_screen(scene, scene.objects[0]), expected, atol=1e-12)


def test_a_scene_with_z_up_is_stood_upright():
    scene = pbrt('Translate 0 0 5 Shape "sphere"', f"LookAt 3 -8 2  0 0 0  0 0 1 {CAMERA}")
    assert_allclose(scene.objects[0].transform[:3, 3], (0, 5, 0))


@pytest.mark.parametrize(("width", "height", "slope"), [(200, 100, 1), (100, 200, 2)])
def test_the_field_of_view_is_that_of_the_shorter_side(width, height, slope):
    scene = pbrt(SQUARE, f'Film "rgb" "integer xresolution" {width} "integer yresolution" {height} {CAMERA}')
    assert (scene.settings.resolution, scene.camera.half_height) == ((width, height), pytest.approx(slope))


def test_a_screen_window_off_the_axis_is_a_shift():
    camera = pbrt(SQUARE, f'{CAMERA} "float screenwindow" [0 32 -18 0]').camera
    assert camera.view_center == pytest.approx((16, -9))


def test_other_cameras():
    window = '"float screenwindow" [-16 16 -9 9]'
    assert pbrt(SQUARE, f'Scale .5 .5 .5 Camera "orthographic" {window}').camera.view_height == 36
    thin = pbrt(SQUARE, f'{CAMERA} "float lensradius" .2 "float focaldistance" 7').camera
    assert (thin.lens, thin.aperture, thin.focus) == ("thin", 0.2, 7)

    lens = shipped_lens("double-gauss")
    Path("a.dat").write_text(
        "".join(f"{s.radius} {s.thickness} {s.index} {s.diameter}\n" for s in lens.surfaces)
    )
    real = pbrt(SQUARE, 'Camera "realistic" "string lensfile" "a.dat" "float aperturediameter" 4').camera
    assert real.lens.stop_radius(real.f_number) == pytest.approx(2)
    assert math.hypot(real.sensor_height, real.sensor_height * 16 / 9) == pytest.approx(35)


@pytest.mark.parametrize("bounces", [0, 2])
def test_a_glowing_sphere_shows_each_stated_bounce(arch, bounces):
    """Each bounce adds the albedo's next power."""
    options = f"""Film "rgb" "integer xresolution" 8 "integer yresolution" 8 {CAMERA}
        Integrator "path" "integer maxdepth" {bounces} Sampler "sobol" "integer pixelsamples" 64"""
    scene = pbrt(f'{LAMP} ReverseOrientation Shape "sphere"', options)
    renderer = Renderer(scene, scene.settings, arch=arch)
    renderer.render()
    assert renderer.image().mean() == pytest.approx(sum(0.5**n for n in range(bounces + 1)), rel=0.02)


def test_blocks_restore_the_state_and_instances_share_a_mesh():
    Path("moved.pbrt").write_text("Translate 0 0 7")
    scene = pbrt(f"""
        AttributeBegin Material "conductor" Translate 9 9 9 CoordinateSystem "far" AttributeEnd
        TransformBegin Scale 3 3 3 TransformEnd
        ObjectBegin "a" Translate 1 0 0 {SQUARE} ObjectEnd
        Import "moved.pbrt" ObjectInstance "a"
        Include "moved.pbrt" Rotate 90 0 0 1 ObjectInstance "a"
        CoordSysTransform "far" ObjectInstance "a"
    """)
    assert_allclose(
        [o.transform[:3, 3] for o in scene.objects], [(1, 0, 0), (0, 1, 7), (10, 9, 9)], atol=1e-12
    )
    assert {(o.shape, o.material.metallic) for o in scene.objects} == {(scene.objects[0].shape, 0)}


def test_attribute_gives_defaults_and_names_may_be_defined_later():
    scene = pbrt("""Attribute "shape" "float radius" 3 NamedMaterial "late" Shape "sphere"
        Shape "sphere" "float radius" 1 MakeNamedMaterial "late" "string type" "conductor" """)
    assert [(o.shape, o.bounds()[1][0], o.material.name) for o in scene.objects] == [
        (SPHERE, 3, "late"),
        (SPHERE, 1, "late"),
    ]


TRIANGLE = 'Shape "trianglemesh" "point3 P" [0 0 0  1 0 0  0 1 0]'


@pytest.mark.parametrize(
    ("shape", "z"),
    [
        (TRIANGLE, 1),
        (f"ReverseOrientation {TRIANGLE}", -1),
        (f"Scale -1 1 1 {TRIANGLE}", 1),
        (f'{TRIANGLE} "normal N" [0 0 -2  0 0 -2  0 0 -2]', -1),
        ('Shape "disk"', 1),
        ('Shape "bilinearmesh" "point3 P" [0 0 0  1 0 0  0 1 0  1 1 0]', 1),
    ],
)
def test_an_area_light_shines_from_its_front(shape, z):
    [lamp] = pbrt(LAMP + shape).objects
    assert not lamp.material.double_sided
    assert (np.sign(area_vectors(lamp)[:, 2]) == z).all()


@pytest.mark.parametrize(
    ("shape", "area"),
    [
        ('"disk" "float radius" 2 "float innerradius" 1 "float phimax" 90', 3 * math.pi / 4),
        ('"cylinder" "float radius" 2 "float zmin" 1 "float zmax" 4', 12 * math.pi),
        ('"sphere" "float radius" 2 "float zmin" 1', 4 * math.pi),
        ('"curve" "point3 P" [0 0 0  1 0 0  2 0 0  3 0 0] "float width" .5', 1.5 * math.pi),
        ('"curve" "string basis" "bspline" "integer degree" 2 "point3 P" [0 0 0 1 0 0 2 0 0]', math.pi),
    ],
)
def test_a_surface_has_its_area(shape, area):
    [placed] = pbrt(f"Shape {shape}").objects
    assert np.linalg.norm(area_vectors(placed), axis=1).sum() == pytest.approx(area, rel=1e-3)


def test_a_head_of_hair_is_one_mesh():
    strands = "".join(f'Shape "curve" "point3 P" [{x} 0 0 {x} 1 0 {x} 2 0 {x} 3 0]\n' for x in range(50))
    assert len(pbrt(strands).objects) == 1


@pytest.mark.parametrize("levels", [0, 3])
def test_loop_subdivision_ends_on_the_limit_surface(levels):
    """A vertex with 3 neighbours ends at 2/5 of itself and 1/5 of each, and these four sum to 0."""
    [placed] = (
        pbrt(f"""Shape "loopsubdiv" "integer levels" {levels} "point3 P" [1 1 1  1 -1 -1  -1 1 -1  -1 -1 1]
        "integer indices" [0 1 2  0 3 1  0 2 3  1 3 2]""").objects
    )
    assert (len(placed.shape.triangles), volume(placed) > 0) == (4 * 4**levels, True)
    assert_allclose(placed.shape.positions[0], [0.2] * 3)


@pytest.mark.parametrize(
    ("mapping", "shape", "point", "color"),
    [
        ("", SQUARE, (-0.5, 0.5, 0), RED),  # v runs up the image.
        ("", SQUARE, (0.5, -0.5, 0), WHITE),
        ('"float udelta" .5 "float vscale" .5', SQUARE, (0.5, 0.5, 0), BLUE),
        ('"string mapping" "planar" "vector3 v1" [0 1 0] "vector3 v2" [1 0 0]', SQUARE, (0.7, 0.2, 0), RED),
        ("", 'Shape "sphere"', (0, 0.6, 0.8), RED),
        ("", 'Shape "sphere"', (0, -0.6, 0.8), GREEN),
        ("", 'Shape "cylinder"', (0, 1, -0.5), BLUE),
        ("", 'Shape "disk"', (0, -0.2, 0), GREEN),
        ('"bool invert" true', SQUARE, (-0.5, 0.5, 0), (0, 1, 1)),
        ('"float scale" .25', SQUARE, (-0.5, 0.5, 0), (0.25, 0, 0)),
    ],
)
def test_an_image_lies_as_in_pbrt(mapping, shape, point, color):
    [placed] = pbrt(f"{IMAGE} {mapping} {TEXTURED} {shape}").objects
    assert_allclose(color_at(placed, point), color, atol=0.005)


def test_a_checkerboard_starts_with_its_first_colour():
    checks = '"checkerboard" "float uscale" 4 "float vscale" 3 "rgb tex1" [.8 .2 0] "rgb tex2" [.1 .4 0]'
    [placed] = pbrt(f'Texture "t" "spectrum" {checks} {TEXTURED} {SQUARE}').objects
    colors = [color_at(placed, (x, y, 0)) for x, y in [(-0.9, -0.9), (-0.4, -0.9), (-0.4, 0)]]
    assert_allclose(colors, [(0.8, 0.2, 0), (0.1, 0.4, 0), (0.8, 0.2, 0)], atol=0.005)


@pytest.mark.parametrize("name", ["a.tga", "a.bmp", "a.exr", "a.pfm"])
def test_other_image_formats(name):
    if name == "a.pfm":
        Path(name).write_bytes(b"PF\n2 2\n-1\n" + (TEXELS[::-1] / 255).astype("<f4").tobytes())
    elif name == "a.exr":
        write_image(Path(name), TEXELS / np.float32(255))
    else:
        Image.fromarray(TEXELS).save(name)
    [placed] = pbrt(f"{IMAGE.replace('image.png', name)} {TEXTURED} {SQUARE}").objects
    assert_allclose(color_at(placed, (0.5, 0.5, 0)), GREEN, atol=0.005)


def test_alpha_comes_from_an_images_alpha_and_keeps_the_colour():
    Image.fromarray(np.dstack([TEXELS, [(0, 255), (51, 255)]]).astype(np.uint8)).save("image.png")
    mask = IMAGE.replace("spectrum", "float")
    [placed] = pbrt(f'{IMAGE} {mask} {TEXTURED} {SQUARE} "texture alpha" "t"').objects
    assert (placed.material.alpha_mode, placed.material.opacity) == ("blend", 1)
    assert_allclose(texel_at(placed, (-0.5, -0.5, 0), "base_color_texture"), (*BLUE, 0.2))


def test_a_bump_map_tilts_the_normal_by_its_slope_in_world_space():
    Image.fromarray(np.tile(np.arange(256, dtype=np.uint8), (4, 1))).save("ramp.png")
    [placed] = pbrt(f"""Texture "h" "float" "imagemap" "string filename" "ramp.png" "string encoding" "linear"
        "float scale" 3 Material "diffuse" "texture displacement" "h" Scale 3 3 3 {SQUARE}""").objects
    x, y, z = 2 * texel_at(placed, (0, 0, 0), "normal_texture")[:3] - 1
    assert_allclose(placed.material.normal_scale * np.array([x, y]) / z, (-3 / 6, 0), atol=0.015)


def test_materials():
    metal = material('"conductor" "rgb eta" [1 2 3] "rgb k" [2 0 4] "float roughness" .0625')
    assert_allclose([*metal.base_color, metal.metallic, metal.roughness], (1 / 2, 1 / 9, 5 / 8, 1, 0.5))
    brushed = material(
        '"conductor" "float uroughness" .04 "float vroughness" .28 "bool remaproughness" false'
    )
    assert_allclose([brushed.roughness, brushed.anisotropy, brushed.anisotropy_rotation], (0.2, 0.5, 90))
    glass = material('"dielectric" "spectrum eta" [400 1.6 700 1.5]')
    assert (glass.is_solid_glass, glass.ior) == (True, pytest.approx(1.6 - 187.56 / 3000))
    assert 20 / glass.dispersion == pytest.approx((glass.ior - 1) / (170.14 / 3000))
    pane = material('"thindielectric"')
    assert (pane.thin_walled, 0.04 * pane.specular_color[0]) == (True, pytest.approx(0.08 / 1.04))
    leaf = material('"diffusetransmission" "rgb reflectance" [.1 .2 0] "rgb transmittance" [.3 .6 0]')
    assert_allclose(np.multiply(leaf.base_color, 1 - leaf.diffuse_transmission), (0.1, 0.2, 0))
    assert_allclose(np.multiply(leaf.diffuse_transmission_color, leaf.diffuse_transmission), (0.3, 0.6, 0))
    # Inside glass of index 1.5, the surface turns 59.6% of diffuse light back.
    coated = material('"coateddiffuse" "rgb reflectance" [1 .5 0] "float thickness" 0')
    assert_allclose(coated.base_color, (1, 0.5 * 0.404 / (1 - 0.5 * 0.596), 0), atol=0.001)
    skin = material('"subsurface" "rgb sigma_s" [1 2 4] "rgb sigma_a" [0 0 0] "float scale" 10')
    assert_allclose([skin.subsurface_radius, skin.base_color], [(0.1, 0.05, 0.025), WHITE])


def test_a_bubble_in_ice_is_air():
    ice, bubble = pbrt("""Material "dielectric" "float eta" 1.31 Shape "sphere"
        Material "dielectric" "float eta" 0.7634 Shape "sphere" "float radius" .1""").objects
    assert (ice.material.ior, bubble.material.ior) == (1.31, pytest.approx(1, abs=1e-3))


def test_lights():
    point, spot, sun, warm = pbrt("""Translate 1 0 0
        LightSource "point" "rgb I" [1 2 3] "float scale" 2 "point3 from" [0 4 0]
        LightSource "spot" "float power" 7 "float coneangle" 40 "point3 to" [0 -1 0]
        LightSource "distant" "float illuminance" 5 "point3 from" [0 0 1] "point3 to" [0 0 0]
        LightSource "point" "blackbody I" 2856""").lights
    assert (point.position, point.intensity) == ((1, 4, 0), (2, 4, 6))
    assert (spot.direction, spot.outer_angle) == ((0, -1, 0), 40)
    assert spot.intensity[0] * spot.power_per_intensity == pytest.approx(7)
    assert (sun.direction, sun.irradiance) == ((0, 0, -1), (5, 5, 5))
    assert_allclose(warm.intensity, (1.845, 0.826, 0.233), rtol=0.015)  # CIE A, at x 0.4476 and y 0.4074.
    assert np.dot(warm.intensity, LUMINANCE) == pytest.approx(1)
    [lamp] = pbrt(f'{LAMP} "float power" 8 "bool twosided" true Shape "disk" "float radius" 2').objects
    assert lamp.material.emission[0] * math.pi * 4 * math.pi * 2 == pytest.approx(8, rel=1e-3)


def test_only_a_scene_without_lights_gets_the_default_sky():
    assert pbrt(SQUARE).environment.source == Sky()
    assert pbrt(LAMP + SQUARE).environment.source == (0, 0, 0)
    assert pbrt('LightSource "infinite" "rgb L" [1 2 3] LightSource "infinite"').environment.source == (
        2,
        3,
        4,
    )


@pytest.mark.parametrize("view", ["", CAMERA, f"LookAt 0 -8 0  0 0 0  0 0 1 {CAMERA}"])
def test_an_equal_area_map_turns_with_the_world(view):
    """Each texel holds its own direction, by the square-to-sphere mapping of Clarberg (2008)."""
    u, v = np.meshgrid(*[(np.arange(64) + 0.5) / 32 - 1] * 2)
    inside = 1 - abs(u) - abs(v)
    r = 1 - abs(inside)
    phi = ((abs(v) - abs(u)) / r + 1) * math.pi / 4
    x, y = (np.copysign(f(phi), sign) * r * np.sqrt(2 - r * r) for f, sign in ((np.cos, u), (np.sin, v)))
    write_image(Path("sky.exr"), 1 + np.dstack([x, y, np.copysign(1 - r * r, inside)]))
    directions = [(0.6, 0, 0.8), (-0.48, 0.6, -0.64), (0, -1, 0)]
    marks = "".join(
        f'AttributeBegin Translate {x} {y} {z} Shape "sphere" AttributeEnd ' for x, y, z in directions
    )
    scene = pbrt(f'Rotate 50 1 2 3 LightSource "infinite" "string filename" "sky.exr" {marks}', view)
    assert_allclose(
        [sky_at(scene, mark.transform[:3, 3]) - 1 for mark in scene.objects], directions, atol=0.04
    )


FOG = 'MakeNamedMedium "m" "string type" "homogeneous" "rgb sigma_a" [1 2 4] "float scale" .5'


def test_media_fill_what_they_are_in():
    assert pbrt(SQUARE, f'{FOG} MediumInterface "" "m" {CAMERA}').medium.sigma_a == (1, 2, 4)
    cloud = 'Material "interface" MediumInterface "m" "" Shape "sphere"'
    scene = pbrt(cloud, f'{FOG} MediumInterface "" "m" {CAMERA}')
    assert (scene.medium, scene.objects[0].material.filling.density) == (None, 0.5)

    for interface in ('"m" ""', '"" "m" ReverseOrientation'):
        clear = (
            f'{FOG} "rgb sigma_s" [0 0 0] Material "dielectric" MediumInterface {interface} Shape "sphere"'
        )
        [tea] = pbrt(clear).objects
        absorption = -np.log(tea.material.attenuation_color) / tea.material.attenuation_distance
        assert (tea.shape, tea.material.medium) == (SPHERE, None)
        assert_allclose(absorption, (0.5, 1, 2))


def test_a_grid_keeps_its_place_in_a_larger_boundary():
    [placed] = pbrt("""MakeNamedMedium "m" "string type" "uniformgrid" "integer nx" 2 "float density" [1 3]
        Material "interface" MediumInterface "m" "" Shape "sphere" "float radius" 2""").objects
    values = placed.material.medium.grid.values
    local = (np.indices(values.shape)[::-1].T + 0.5) / values.shape[::-1] - 0.5
    points = local.reshape(-1, 3) @ placed.transform[:3, :3].T
    assert values.mean() * 4**3 == pytest.approx(2)
    assert_allclose(np.average(points, axis=0, weights=values.T.ravel()), (0.615, 0.5, 0.5), atol=0.005)


def test_files_may_be_gzipped():
    Path("a.ply.gz").write_bytes(gzip.compress(PLY.encode()))
    Path("a.pbrt.gz").write_bytes(gzip.compress(b'Shape "plymesh" "string filename" "a.ply.gz"'))
    assert_allclose(corners(pbrt('Include "a.pbrt.gz"').objects[0]), corners(pbrt(SQUARE).objects[0]))


def test_what_is_lost_is_said_once(caplog):
    lost = """Shape "hyperboloid" Material "measured" "string filename" "a.bsdf"
        Shape "sphere" "float wobble" 1 LightSource "spot" """
    pbrt(lost * 3)
    assert caplog.messages == [
        'scene.pbrt: not supported, so ignored: "wobble" of Shape "sphere", Material "measured", '
        'Shape "hyperboloid"',
        "scene.pbrt: approximated: the falloff of spot lights",
    ]


@pytest.mark.parametrize(
    ("world", "cause"),
    [
        ("Shpae", 'line 3: expected a directive of pbrt-v4, but found "Shpae"'),
        ('Shape "sphere"\n"float radius" [1,5]', 'line 4: expected a number .* found "1,5"'),
        ("Shape “sphere”", "line 3: expected a string in .straight quotation marks"),
        ('Shape "sphere" "float radius" [1', "the file ends in the middle of a statement"),
        ("AttributeEnd", "line 3: this AttributeEnd has no AttributeBegin"),
        (f'Material "matte" {SQUARE}', "is of pbrt-v3; `pbrt --upgrade`"),
        (f'NamedMaterial "x" {SQUARE}', 'line 3: the material "x" is not defined'),
        (f'{TRIANGLE} "integer indices" [0 1 3]', "line 3: index 3 is out of range"),
        (f'Texture "t" "spectrum" "scale" "texture tex" "t" {TEXTURED} {SQUARE}', "refers to itself"),
        ('Include "gone.pbrt"', "line 3: gone.pbrt: no such file"),
        (SQUARE.replace("mesh.ply", "gone.ply"), "line 3: gone.ply: no such file"),
    ],
)
def test_an_error_names_its_line_and_cause(world, cause):
    with pytest.raises(SceneError, match=f"^scene.pbrt: .*{cause}"):
        pbrt(world)
