"""The section for the environment."""

from dataclasses import replace

from imgui_bundle import imgui

from core.scene import Environment, EnvironmentMap, Sky, Studio
from core.scene.arrays import Color
from core.scene.environment import Source
from ui.panels.widgets import choice, field, slider

BLACK = Environment().source
WHITE = (1.0, 1.0, 1.0)


def edit_environment(environment: Environment, original: Source) -> Environment:
    """Draw the environment, and return it as the user leaves it. The scene's `original` stays on offer."""
    # One source of each kind: the one in use, else the scene's own, else a default.
    sources = {
        _kind(source): source for source in (BLACK, WHITE, Sky(), Studio(), original, environment.source)
    }
    names = {kind: _name(source) for kind, source in sources.items()}
    source = sources[choice("Source", _kind(environment.source), names, "What lies beyond the scene.")]

    if isinstance(source, Sky):
        elevation = slider(
            "Sun height", source.sun_elevation, (0, 90), "Its angle above the horizon.", form="%.0f°"
        )
        azimuth = slider(
            "Sun bearing",
            source.sun_azimuth,
            (-180, 180),
            "Its angle around the vertical, from +Z towards +X.",
            limits=(-360, 360),
            form="%.0f°",
        )
        source = replace(source, sun_elevation=elevation, sun_azimuth=azimuth)
    elif isinstance(source, tuple):
        source = _edit_color(source)
    strength = slider(
        "Strength",
        environment.strength,
        (0.01, 100),
        "Multiplies the environment's light.",
        limits=(0, 1e6),
        logarithmic=True,
    )
    rotation = environment.rotation
    if not isinstance(source, tuple):
        rotation = slider(
            "Rotation",
            rotation,
            (-180, 180),
            "Turns it about the vertical.",
            limits=(-360, 360),
            form="%.0f°",
        )
    return replace(environment, source=source, strength=strength, rotation=rotation)


def _edit_color(color: Color) -> Color:
    flags = imgui.ColorEditFlags_.no_inputs | imgui.ColorEditFlags_.float
    changed, edited = imgui.color_edit3(field("Colour", "Linear radiance, all around."), list(color), flags)
    red, green, blue = (max(0.0, channel) for channel in edited)
    return (red, green, blue) if changed else color


def _kind(source: Source) -> str:
    if isinstance(source, tuple):
        return "none" if source == BLACK else "colour"
    return {Sky: "sky", Studio: "studio"}.get(type(source), "map")


def _name(source: Source) -> str:
    return source.name if isinstance(source, EnvironmentMap) and source.name else _kind(source)
