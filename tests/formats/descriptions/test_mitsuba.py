"""Mitsuba's scenes mean what they do to Mitsuba.

Numbers that are not arithmetic are from Mitsuba 3.9.1's `scalar_rgb`, for the same XML: `ray_intersect`
gave the UVs, `eval` the emitters' colours, and `traverse` the reflectances.
"""

import math
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from core import SceneError
from core.formats import load_scene
from core.formats.images import write_image
from core.settings import MAX_DEPTH
from tests.formats.descriptions.probing import (
    BLUE,
    RED,
    area_vectors,
    color_at,
    mitsuba,
    on_screen,
    sky_at,
    texel_at,
    uv_at,
    volume,
)

LAMP = '<emitter type="area"/>'
IMAGE = '<texture type="bitmap" name="reflectance"><string name="filename" value="image.png"/></texture>'
PLY = '<string name="filename" value="mesh.ply"/>'
OBJ = '<string name="filename" value="mesh.obj"/>'


def to_world(steps):
    return f'<transform name="to_world">{steps}</transform>'


def shape(kind, inside=""):
    [placed] = mitsuba(f'<shape type="{kind}">{inside}</shape>').objects
    return placed


def material(kind, inside=""):
    return shape("rectangle", f'<bsdf type="{kind}">{inside}</bsdf>').material


def serialized(*meshes, claimed_vertices=3):
    blocks = [
        struct.pack("<HH", 0x041C, 4)
        + zlib.compress(
            struct.pack("<I5sQQ", 0x1000, b"name", claimed_vertices, 1)
            + struct.pack("<9f3I", *np.ravel(positions), 0, 1, 2)
        )
        for positions in meshes
    ]
    offsets = np.cumsum([0, *map(len, blocks)])[:-1]
    return b"".join(blocks) + struct.pack(f"<{len(blocks)}QI", *offsets, len(blocks))


@pytest.fixture(autouse=True)
def obj(files):
    Path("mesh.obj").write_text("v -1 -1 0\nv 1 -1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n")


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ("", (-1 / 5, 2 / 5)),  # The sensor looks along +z, with +x on its left.
        ('<lookat origin="0,0,10" target="0,0,0" up="0,1,0"/>', (1 / 5, 2 / 5)),
        ('<scale x="-1"/><lookat origin="0,0,10" target="0,0,0" up="0,1,0"/>', (-1 / 5, 2 / 5)),
        ('<lookat origin="0,-8,0" target="0,0,0" up="0,0,1"/>', (1 / 10, 5 / 10)),
    ],
)
def test_the_image_is_not_mirrored(steps, expected):
    ball = '<shape type="sphere"><point name="center" x="1" y="2" z="5"/></shape>'
    scene = mitsuba(f'<sensor type="perspective">{to_world(steps)}</sensor>{ball}')
    assert_allclose(on_screen(scene, scene.objects[0]), expected, atol=1e-12)


@pytest.mark.parametrize(("axis", "slope"), [("x", 3 / 4), ("y", 1), ("diagonal", 3 / 5), ("larger", 3 / 4)])
def test_the_field_of_view_is_along_its_axis(axis, slope):
    fov = f'<float name="fov" value="90"/><string name="fov_axis" value="{axis}"/>'
    assert mitsuba(f'<sensor type="perspective">{fov}</sensor>').camera.half_height == pytest.approx(slope)


def test_an_offset_principal_point_is_a_shift():
    """Mitsuba's own ray through the middle of this film is (-1 / 3, -0.5, 1)."""
    values = {"fov": 90, "principal_point_offset_x": 0.125, "principal_point_offset_y": 0.25}
    floats = "".join(f'<float name="{name}" value="{value}"/>' for name, value in values.items())
    camera = mitsuba(
        f'<sensor type="perspective">{floats}<string name="fov_axis" value="y"/></sensor>'
    ).camera
    _, direction = camera.ray(0.5, 0.5, 4 / 3)
    assert_allclose(direction / direction[2], (-1 / 3, -0.5, 1))


def test_the_defaults_and_the_depth():
    scene = mitsuba('<sensor type="perspective"/>')
    assert (scene.settings.resolution, scene.settings.spp, scene.settings.depth) == ((768, 576), 4, MAX_DEPTH)
    assert 2 * math.degrees(math.atan(scene.camera.half_height * 4 / 3)) == pytest.approx(38.1848, abs=1e-4)
    path = '<integrator type="path"><integer name="max_depth" value="7"/></integrator>'
    for integrator, depth in [
        (path, 7),
        (f'<integrator type="aov">{path}</integrator>', 7),
        ('<integrator type="direct"/>', 2),
    ]:
        settings = mitsuba(f'{integrator}<sensor type="perspective"/>').settings
        assert (settings.depth, settings.glass_depth) == (depth, 0)


@pytest.mark.parametrize(
    ("kind", "inside", "point", "uv"),
    [
        ("rectangle", "", (0.5, -0.8, 0), (0.75, 0.1)),
        ("disk", "", (0, 0.6, 0), (0.6, 0.25)),
        ("sphere", "", (0, -0.6, 0.8), (0.75, 0.2048)),
        ("cylinder", "", (0, 1, 0.3), (0.25, 0.3)),
        ("cube", "", (0.5, 0.2, 1), (0.6, 0.75)),
        ("cube", "", (0.5, 0.2, -1), (0.4, 0.75)),
        ("cube", "", (0.5, 1, 0.2), (0.25, 0.4)),
        ("cube", "", (-1, 0.5, 0.2), (0.75, 0.6)),
        ("ply", PLY, (-0.5, -0.8, 0), (0.25, 0.1)),
        ("obj", OBJ, (-0.5, -0.8, 0), (0.25, 0.9)),
        ("obj", OBJ + '<boolean name="flip_tex_coords" value="false"/>', (-0.5, -0.8, 0), (0.25, 0.1)),
    ],
)
def test_uvs(kind, inside, point, uv):
    assert_allclose(uv_at(shape(kind, inside), point), uv, atol=0.001)


@pytest.mark.parametrize(
    ("kind", "inside", "z"),
    [
        ("rectangle", "", 1),
        ("rectangle", '<boolean name="flip_normals" value="true"/>', -1),
        ("rectangle", to_world('<scale x="-1"/>'), 1),
        ("rectangle", to_world('<scale z="0"/>'), 1),
        ("obj", OBJ + to_world('<scale x="-1"/>'), -1),
    ],
)
def test_an_emitter_shines_from_its_front_and_reflects_nothing(kind, inside, z):
    lamp = shape(kind, inside + LAMP)
    assert (lamp.material.double_sided, lamp.material.base_color) == (False, (0, 0, 0))
    assert (np.sign(area_vectors(lamp)[:, 2]) == z).all()


def test_a_cube_faces_out_and_steps_apply_in_order():
    cube = shape("cube", to_world('<translate x="1"/><rotate z="1" angle="90"/><scale value="2"/>'))
    assert volume(cube) == pytest.approx(64)
    assert_allclose(cube.transform[:3, 3], (0, 2, 0), atol=1e-12)


def test_a_mesh_without_normals_is_smooth_unless_it_asks_not_to_be():
    Path("mesh.obj").write_text("v 0 0 0\nv 9 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\nf 1 3 4\n")
    assert_allclose(shape("obj", OBJ).shape.normals[0], (0.5**0.5, 0, 0.5**0.5))
    assert shape("obj", OBJ + '<boolean name="face_normals" value="true"/>').shape.normals is None


def test_serialized_meshes_and_curves():
    Path("a.serialized").write_bytes(serialized(np.eye(3), 2 * np.eye(3)))
    second = '<string name="filename" value="a.serialized"/><integer name="shape_index" value="1"/>'
    assert_allclose(shape("serialized", second).shape.positions, 2 * np.eye(3))
    Path("a.txt").write_text("0 0 0 .5\n0 2 0 .5\n\n5 0 0 .5\n5 1 0 .5\n")
    tubes = shape("linearcurve", '<string name="filename" value="a.txt"/>')
    assert np.linalg.norm(area_vectors(tubes), axis=1).sum() == pytest.approx(3 * math.pi)


@pytest.mark.parametrize("count", [4, 10**8, 2**60])
def test_a_count_larger_than_its_file_is_refused(count):
    Path("a.serialized").write_bytes(serialized(np.eye(3), claimed_vertices=count))
    with pytest.raises(SceneError, match=r"ends before its|the limit is"):
        shape("serialized", '<string name="filename" value="a.serialized"/>')


def test_defaults_includes_paths_and_instances():
    Path("meshes").mkdir()
    Path("mesh.ply").rename("meshes/a_1.ply")
    Path("group.xml").write_text("""<scene version="3.0.0"><default name="stem" value="b"/>
        <shape type="shapegroup" id="g"><shape type="ply"><string name="filename" value="$stem_1.ply"/>
        <ref id="other"/></shape></shape></scene>""")
    instance = '<shape type="instance"><ref id="g"/>{}</shape>'
    first, second = mitsuba(f"""<default name="stem" value="a"/><path value="meshes"/>
        <bsdf type="conductor" id="mirror"/><alias id="mirror" as="other"/><include filename="group.xml"/>
        {instance.format("")}{instance.format(to_world('<translate y="3"/>'))}""").objects
    assert (first.shape, first.material.name, second.transform[1, 3]) == (second.shape, "mirror", 3)


def test_version_0_is_in_camel_case_and_its_constant_spectra_are_white():
    body = """<shape type="sphere"><transform name="toWorld"><translate x="2"/></transform>
        <bsdf type="dielectric"><float name="intIOR" value="2"/><float name="extIOR" value="1"/></bsdf>
        <emitter type="area"><spectrum name="radiance" value="3"/></emitter></shape>"""
    [ball] = mitsuba(body, "0.6.0").objects
    assert (ball.transform[0, 3], ball.material.ior, ball.material.emission) == (2, 2, (3, 3, 3))


def test_spectra():
    for value, color in [
        ("400:0, 500:8, 600:15.6, 700:18.4", (20.71, 10.85, 2.77)),
        ("2", (2.41, 1.90, 1.82)),
    ]:
        sky = mitsuba(f'<emitter type="constant"><spectrum name="radiance" value="{value}"/></emitter>')
        assert_allclose(sky.environment.source, color, rtol=0.02)
    Path("red.spd").write_text("# Red\n400 0.04\n500 0.06\n580 0.1\n600 0.5\n700 0.64\n")
    red = material("diffuse", '<spectrum name="reflectance" filename="red.spd"/>')
    assert_allclose(red.base_color, (0.555, 0.075, 0.038), rtol=0.04)  # The observer is a fit.


def test_materials():
    gold = material("roughconductor", '<string name="material" value="Au"/><float name="alpha" value=".25"/>')
    assert_allclose([*gold.base_color, gold.roughness], (0.967, 0.802, 0.324, 0.5), atol=0.001)
    assert (material("conductor").base_color, material("conductor").roughness) == ((1, 1, 1), 0)
    assert material("dielectric").ior == pytest.approx(1.50418, abs=1e-5)
    assert (material("plastic").base_color[0], material("plastic").ior) == (
        0.5,
        pytest.approx(1.48959, abs=1e-5),
    )
    nonlinear = material("plastic", '<boolean name="nonlinear" value="true"/>')
    assert nonlinear.base_color[0] == pytest.approx(0.5 * (1 - 0.5905) / (1 - 0.5 * 0.5905), abs=0.003)
    assert material("principled", '<float name="specular" value=".5"/>').ior == pytest.approx(1.5)
    assert material("mask", '<bsdf type="twosided"><bsdf type="diffuse"/></bsdf>').opacity == 0.5


def test_a_blend_of_paint_and_a_mirror_keeps_the_colour_of_each():
    paint = '<bsdf type="diffuse"><rgb name="reflectance" value=".8, 0, 0"/></bsdf>'
    blend = material("blendbsdf", f'<float name="weight" value=".25"/>{paint}<bsdf type="conductor"/>')
    reflected = blend.specular * 0.04 * np.array(blend.specular_color)
    assert_allclose([reflected, blend.base_color * (1 - reflected)], [[0.25] * 3, (0.6, 0, 0)])


def test_textures():
    assert_allclose(
        color_at(shape("rectangle", f'<bsdf type="diffuse">{IMAGE}</bsdf>'), (-0.5, -0.5, 0)), RED
    )
    moved = IMAGE.replace("</texture>", '<transform name="to_uv"><translate y=".5"/></transform></texture>')
    assert_allclose(
        color_at(shape("rectangle", f'<bsdf type="diffuse">{moved}</bsdf>'), (-0.5, -0.5, 0)), BLUE
    )
    checks = shape(
        "rectangle", '<bsdf type="diffuse"><texture type="checkerboard" name="reflectance"/></bsdf>'
    )
    assert_allclose([color_at(checks, (x, 0.5, 0))[0] for x in (0.5, -0.5)], (0.4, 0.2), atol=0.002)


@pytest.mark.parametrize(("kind", "inside", "y", "green"), [("obj", OBJ, 0.2, 0), ("rectangle", "", -0.5, 1)])
def test_a_normal_maps_green_is_along_the_normal_times_the_tangent(kind, inside, y, green):
    """On a rectangle that is down the image, and Wavelight's is up it. Both points show the red texel."""
    bsdf = f'<bsdf type="normalmap">{IMAGE.replace("reflectance", "normalmap")}<bsdf type="diffuse"/></bsdf>'
    assert texel_at(shape(kind, inside + bsdf), (-0.5, y, 0), "normal_texture")[1] == green


@pytest.mark.parametrize(
    "steps", ["", '<rotate y="1" angle="70"/>', '<scale x="-1"/><rotate x="1" angle="50"/>']
)
def test_an_environment_map_turns_with_its_transform(steps):
    """Each texel holds its own direction. The image's left edge is at −z, and a quarter of it at +x."""
    phi, theta = np.meshgrid((np.arange(128) + 0.5) * math.pi / 64, (np.arange(64) + 0.5) * math.pi / 64)
    directions = np.dstack([np.sin(phi) * np.sin(theta), np.cos(theta), -np.cos(phi) * np.sin(theta)])
    write_image(Path("sky.exr"), 1 + directions)
    scene = mitsuba(f"""<shape type="cube">{to_world(steps)}</shape><emitter type="envmap">{to_world(steps)}
        <string name="filename" value="sky.exr"/><float name="scale" value="2"/></emitter>""")
    for direction in [(0.6, 0, 0.8), (-0.48, 0.6, -0.64)]:
        assert_allclose(
            sky_at(scene, scene.objects[0].transform[:3, :3] @ direction) / 2 - 1, direction, atol=0.04
        )


def test_lights():
    point, spot, sun = mitsuba(f"""
        <emitter type="point"><point name="position" value="1, 2, 3"/>
        <rgb name="intensity" value="4"/></emitter>
        <emitter type="spot">{to_world('<lookat origin="0,5,0" target="0,0,0"/>')}</emitter>
        <emitter type="directional"><vector name="direction" x="1"/></emitter>""").lights
    assert (point.position, point.intensity) == ((1, 2, 3), (4, 4, 4))
    assert (spot.position, spot.direction, spot.outer_angle) == ((0, 5, 0), (0, -1, 0), 20)
    assert (sun.direction, sun.irradiance) == ((1, 0, 0), (1, 1, 1))


def test_media():
    Path("a.vol").write_bytes(struct.pack("<3sBi3ii24x2f", b"VOL", 3, 1, 2, 1, 1, 1, 1.0, 3.0))
    box = to_world('<scale value="2"/><translate value="-1"/>')
    grid = f'<volume type="gridvolume" name="sigma_t"><string name="filename" value="a.vol"/>{box}</volume>'
    inside = (
        f'<bsdf type="null"/><medium type="heterogeneous" name="interior">{grid}<phase type="hg"/></medium>'
    )
    smoke = shape("cube", inside).material.filling
    assert (smoke.sigma_s[0], smoke.sigma_a[0], smoke.g) == (0.75, 0.25, 0.8)
    assert smoke.grid.values.tolist() == [[[1, 3]]]
    fog = '<medium type="homogeneous" id="fog"><float name="scale" value=".1"/></medium>'
    assert mitsuba(f'{fog}<sensor type="perspective"><ref id="fog"/></sensor>').medium.density == 0.1


def test_what_is_lost_is_said_once(caplog):
    lost = """<shape type="sdfgrid"/><emitter type="point"><float name="wobble" value="1"/></emitter>
        <shape type="cube"><bsdf type="roughplastic"/></shape>"""
    mitsuba(lost * 3)
    assert caplog.messages == [
        'scene.xml: not supported, so ignored: "wobble" of emitter "point", shape "sdfgrid"',
        'scene.xml: approximated: the distribution "beckmann" as GGX',
    ]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('<shape type="cube">', "line 2: not valid XML: mismatched tag"),
        ("<shape/>", 'line 2: "shape" has no type'),
        ('<shape type="cube">\n<ref id="x"/></shape>', 'line 3: nothing has the id "x"'),
        ('<shape type="$x"/>', r'line 2: "\$x" has no <default>'),
        ('<shape type="sphere"><float name="radius" value="1,5"/></shape>', "must hold 1 number, not 2"),
        ('<shape type="cube"><bsdf type="twosided" id="a"><ref id="a"/></bsdf></shape>', "refers to itself"),
        ('<shape type="obj"><string name="filename" value="gone.obj"/></shape>', "line 2: gone.obj: no such"),
    ],
)
def test_an_error_names_its_line_and_cause(body, cause):
    with pytest.raises(SceneError, match=f"^scene.xml: .*{cause}"):
        mitsuba(body)


@pytest.mark.parametrize(("near_clip", "kept"), [(0.5, 0), (2.5, 2.5)])
def test_the_near_plane_is_kept_if_it_hides_something(tmp_path, near_clip, kept):
    sensor = f"""<sensor type="perspective"><float name="near_clip" value="{near_clip}"/>
        <transform name="to_world"><lookat origin="0, 0, 3" target="0, 0, 0" up="0, 1, 0"/></transform>
    </sensor>"""
    (path := tmp_path / "a.xml").write_text(f'<scene version="3.0.0">{sensor}<shape type="cube"/></scene>')
    assert load_scene(path).camera.near == kept
