import pytest

from ui.session.sizing import starting_size


@pytest.mark.parametrize(
    ("resolution", "screen", "expected"),
    [
        ((1280, 720), (1920, 1080), (1280, 720)),
        ((800, 800), (1920, 1080), (800, 800)),
        ((128, 64), (1920, 1080), (1440, 720)),
        ((4000, 2000), (1920, 1080), (1920, 960)),
        ((128, 128), (1024, 640), (600, 600)),
        ((16384, 1), (1920, 1080), (1920, 1)),
    ],
)
def test_the_window_keeps_the_aspect_and_is_720_high_where_that_fits(resolution, screen, expected):
    assert starting_size(resolution, screen) == expected


def test_a_hidpi_screen_gets_a_window_of_the_same_apparent_size():
    assert starting_size((1280, 720), (3840, 2160), dpi_scale=2) == (2560, 1440)


def test_the_window_grows_by_the_panels_and_the_image_keeps_its_aspect():
    assert starting_size((1280, 720), (1920, 1080), margins=(300, 20)) == (1580, 740)
    assert starting_size((1280, 720), (1100, 1080), margins=(300, 20)) == (800 + 300, 450 + 20)
