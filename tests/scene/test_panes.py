"""Which solid glass shadow rays may go straight through."""

from dataclasses import replace

import numpy as np
import pytest

from core.scene import Medium, Mesh, Texture
from core.scene.lamps import Lamps, may_hold_a_lamp
from core.scene.panes import GLOBE, NOT_A_PANE, WALL, pane_kinds
from core.scene.shapes import CUBE
from tests.integrator.caustics.rigs import (
    GLASS,
    GOBLET,
    THIN_GLASS,
    WATER,
    arc,
    ball,
    block,
    box,
    joined,
    lathe,
    pane,
    panel,
    point,
    sheet,
    shell,
)

ORIGIN = (0, 0, 0)


def kind_of(placed, *lamps):
    return pane_kinds([placed], [point(position) for position in lamps])[0]


def with_normal_map(red):
    pixels = np.full((4, 4, 4), (red, 128, 255, 255), np.uint8)
    return replace(GLASS, normal_texture=Texture(pixels))


def wedge(degrees):
    """A sheet of 1 × 1 whose faces meet at that angle."""
    x, y, z = CUBE.positions.T
    return Mesh(np.c_[x, y * (0.001 + (x + 0.5) * np.tan(np.radians(degrees))), z], CUBE.triangles)


WINDOWS = joined(*(Mesh(CUBE.positions * (1, 1, 0.01) + (0, 0, z), CUBE.triangles) for z in (-2, 2)))
WALLS = {
    "window": pane(),
    "tilted": pane(turn=(20, 30, 40)),
    "mirrored": box(GLASS, ORIGIN, (-1, 0.01, 1)),
    "tiny": pane(thickness=1e-6, side=1e-4),
    "nearly smooth": pane(replace(GLASS, roughness=0.1)),
    "flat normal map": pane(with_normal_map(127)),
    "two in one mesh": box(GLASS, ORIGIN, 1, shape=WINDOWS),
    "windscreen": box(GLASS, ORIGIN, 1, shape=shell(0.001, end=20)),
}
OTHERS = {
    "block": block(),
    "ball": ball(GLASS, ORIGIN, 1),
    "lens": box(GLASS, ORIGIN, (1, 0.04, 1), shape=lathe(arc(0.5))),
    "wedge": box(GLASS, ORIGIN, 1, shape=wedge(2)),
    "goblet": box(GLASS, ORIGIN, 1, shape=GOBLET),
    "thick shell": box(GLASS, ORIGIN, 1, shape=shell(0.1)),
    "open sheet": sheet(GLASS, ORIGIN, 1),
    "rough": pane(replace(GLASS, roughness=0.2)),
    "patterned": pane(with_normal_map(150)),
    "murky": pane(replace(GLASS, medium=Medium(sigma_s=(1, 1, 1)))),
    "cut by alpha": pane(replace(GLASS, alpha_mode="blend", opacity=0.5)),
    "thin-walled": pane(THIN_GLASS),
}


@pytest.mark.parametrize("name", WALLS)
def test_glass_whose_faces_undo_each_other_is_a_wall(name):
    assert kind_of(WALLS[name]) == WALL


@pytest.mark.parametrize("name", OTHERS)
def test_glass_that_bends_or_scatters_light_is_no_pane(name):
    assert kind_of(OTHERS[name]) == NOT_A_PANE


def test_a_goblet_is_no_pane_for_a_lamp_beside_it_or_in_it():
    assert kind_of(OTHERS["goblet"], (1, 1, 0)) == kind_of(OTHERS["goblet"], (0, 0.8, 0)) == NOT_A_PANE


def test_a_bulb_is_a_wall_only_around_its_lamp():
    bulb = box(GLASS, (3, 2, 1), 0.1, shape=shell(0.02))
    assert kind_of(bulb, (3, 2, 1)) == kind_of(bulb, (3, 2.01, 1)) == WALL
    assert kind_of(bulb) == kind_of(bulb, (9, 2, 1)) == NOT_A_PANE


def test_windows_stay_walls_with_a_lamp_between_them():
    assert kind_of(WALLS["two in one mesh"], ORIGIN) == WALL


@pytest.mark.parametrize(
    "globe", [ball(GLASS, ORIGIN, 1), box(GLASS, ORIGIN, 1, shape=lathe(arc(0.5)))], ids=["sphere", "mesh"]
)
def test_a_solid_ball_is_a_globe_only_for_a_small_lamp_at_its_centre(globe):
    assert kind_of(globe, ORIGIN) == GLOBE
    assert pane_kinds([globe, panel(ORIGIN, 0.1)], []).tolist() == [GLOBE, NOT_A_PANE]
    assert kind_of(globe, (0.2, 0, 0)) == kind_of(globe, ORIGIN, (0.2, 0, 0)) == NOT_A_PANE
    assert pane_kinds([globe], [point(ORIGIN, radius=0.3)])[0] == NOT_A_PANE
    assert kind_of(replace(globe, transform=np.diag([1, 1.5, 1, 1])), ORIGIN) == NOT_A_PANE


def test_a_lamp_within_the_glass_of_a_slab_makes_it_no_pane():
    assert kind_of(pane(WATER, thickness=0.2), (0, 1, 0)) == NOT_A_PANE


def test_a_verdict_does_not_depend_on_which_copy_was_seen_first():
    """Wedges near the limit are judged by the luck of a few rays."""
    turns = np.random.default_rng(0).uniform(0, 360, (6, 3))
    for degrees in np.linspace(0.5, 0.65, 16):
        assert len({kind_of(box(GLASS, ORIGIN, 1, turn, wedge(degrees))) for turn in turns}) == 1


@pytest.mark.parametrize(
    ("water", "lamp", "expected"),
    [
        (block(WATER), (0, 1, 0), True),
        (block(WATER), (0, 0.1, 0), False),
        (sheet(WATER, (0, 1, 0), 2), (0, 0.5, 0), True),
        (sheet(WATER, (0, 1, 0), 2), (0, 1.5, 0), False),
    ],
)
def test_a_lamp_is_under_water_within_a_body_or_below_a_surface(water, lamp, expected):
    assert may_hold_a_lamp([water], Lamps.of([water], [point(lamp)])) == expected
