from dataclasses import replace

import pytest

from blender.links import Links
from tests.blender.mocks import collection, place

A, B, C = THINGS = place(name="a"), place(name="b"), place(name="c")


def lit(links, light, things=THINGS):
    return "".join(thing.name for thing in things if links.mask(thing) >> links.group(light) & 1)


@pytest.mark.parametrize(
    ("receivers", "expected"),
    [
        (None, "abc"),
        (collection(), "abc"),
        (collection([A]), "a"),
        (collection(exclude=[A]), "bc"),
        (collection([A], [B]), "a"),
        (collection([collection([A, collection([B])])]), "ab"),
        (collection([collection([A, B])], [B]), "a"),
        (collection([A, C], [collection([A])]), "c"),
        (collection([collection(exclude=[A])]), "a"),  # Only the outermost state counts.
        (collection([place(name="hidden")]), ""),
    ],
)
def test_a_light_reaches_what_is_included_and_not_excluded(receivers, expected):
    light, other = place(receivers=receivers), place(receivers=collection([B, C]))
    links = Links([other, light], THINGS, pytest.fail)
    assert (lit(links, light), lit(links, other)) == (expected, "bc")


def test_an_instance_goes_by_its_instancer_if_that_is_listed():
    listed, unlisted = place(), place()
    copies = [replace(A, instancer=parent.object) for parent in (listed, unlisted)]
    on_instancer, on_object = place(receivers=collection([listed])), place(receivers=collection([A]))
    links = Links([on_instancer, on_object], copies, pytest.fail)
    assert [lit(links, on_instancer, [copy]) for copy in copies] == ["a", ""]
    assert [lit(links, on_object, [copy]) for copy in copies] == ["", "a"]


def test_any_number_of_lights_with_the_same_receivers_share_a_group():
    lights = [place(receivers=collection([A])) for _ in range(40)] + [
        place(receivers=collection(exclude=[B, C]))
    ]
    links = Links(lights, THINGS, pytest.fail)
    assert {links.group(light) for light in lights} == {1}


def test_lights_past_the_last_group_light_everything_with_a_warning(warnings):
    things = [place(name=chr(0x100 + index)) for index in range(33)]
    lights = [place(receivers=collection([thing])) for thing in things]
    links, names = Links(lights, things, warnings.append), [thing.name for thing in things]
    assert [lit(links, light, things) for light in lights] == names[:31] + ["".join(names)] * 2
    assert len(warnings) == 2
