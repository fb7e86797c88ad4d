"""The sections for `RenderSettings`. Labels, explanations, choices and limits come from its declarations."""

from typing import Any

from imgui_bundle import imgui

from core import RenderSettings
from core.settings import DEPTHS, LOOK, SETTINGS, WHITE_BALANCES
from ui.panels import widgets
from ui.panels.theme import em

SWITCH_KEYS = {
    "nee": imgui.Key._1,
    "roulette": imgui.Key._2,
    "sort": imgui.Key._3,
    "compact": imgui.Key._4,
    "antialias": imgui.Key._5,
    "cull_back_faces": imgui.Key._6,
    "env_nee": imgui.Key._7,
    "env_compensation": imgui.Key._8,
    "denoise": imgui.Key._9,
    "caustics": imgui.Key._0,
}
TRACING = ("nee", "caustics", "guiding", "roulette", "sort", "compact", "antialias", "cull_back_faces")
SAMPLING = ("env_nee", "env_compensation", "light_picking", "sampler", "clamp", "noise_threshold")
SCHEDULING = ("scheduler", "sort_key")
FILM = ("denoise", "transparent", "background", "aovs", *LOOK)

# The useful part of a setting's range, where that is far smaller than its limits.
SLIDER_SPANS = {
    "spp": (1, 16384),
    "depth": (1, 64),
    "glass_depth": (0, 64),
    "clamp": (0, 100),
    "noise_threshold": (0, 0.2),
    "exposure": (1 / 64, 64),
    "stops": (-8, 8),
    "tint": (-100, 100),
}


def edit_tracing(settings: RenderSettings) -> dict[str, Any]:
    """Draw the techniques and their limits, and return their values by name."""
    return _edit(settings, *TRACING, *SCHEDULING, *DEPTHS, "spp")


def edit_trees(settings: RenderSettings) -> dict[str, Any]:
    """Draw the choices of the tracer and its BVH, and return their values by name."""
    return _edit(settings, "tracer", "bvh", "instancing")


def edit_sampling(settings: RenderSettings) -> dict[str, Any]:
    """Draw the finer choices that trade noise, and return their values by name."""
    return _edit(settings, *SAMPLING)


def edit_techniques(settings: RenderSettings) -> dict[str, Any]:
    """Draw all that is worth comparing, without keys, and return the values by name."""
    switches = (
        "nee",
        "caustics",
        "guiding",
        "roulette",
        "sort",
        "compact",
        "env_nee",
        "env_compensation",
        "denoise",
    )
    values: dict[str, Any] = {}
    for name in switches:
        _, values[name] = imgui.checkbox(SETTINGS[name].label, getattr(settings, name))
        widgets.tooltip(SETTINGS[name].help)
    return values | _edit(
        settings, *SCHEDULING, "tracer", "bvh", "light_picking", "sampler", *DEPTHS, "clamp"
    )


def edit_lens_sampling(settings: RenderSettings) -> dict[str, Any]:
    """Draw what only a real lens heeds, and return the values by name."""
    return _edit(settings, "pupil_sampling")


def edit_film(settings: RenderSettings) -> dict[str, Any]:
    """Draw what turns light into screen colour, and return the values by name."""
    return _edit(settings, *FILM)


def _edit(settings: RenderSettings, *names: str) -> dict[str, Any]:
    return {name: _widget(name, getattr(settings, name)) for name in names}


def _widget(name: str, value: Any) -> Any:
    setting, default = SETTINGS[name], getattr(RenderSettings, name)
    if isinstance(default, bool):
        return _switch(name, value)
    if setting.choices:
        return widgets.choice(setting.label, value, {text: text for text in setting.choices}, setting.help)
    if name == "background":
        return widgets.color_or_off(setting.label, value, setting.help)
    if name == "white_balance":
        return widgets.kelvin_or_off(setting.label, value, WHITE_BALANCES, setting.help)
    if SLIDER_SPANS[name][0] < 0:
        span = SLIDER_SPANS[name]
        return widgets.slider(setting.label, value, span, setting.help, limits=setting.limits, form="%+.1f")
    whole = isinstance(default, int)
    number = widgets.slider(
        setting.label,
        value,
        SLIDER_SPANS[name],
        setting.help,
        limits=setting.limits,
        form="%.0f" if whole else "%.3g" + " (off)" * (value == default == 0),
        logarithmic=True,
    )
    return round(number) if whole else number


def _switch(name: str, on: bool) -> bool:
    right_edge = imgui.get_cursor_pos_x() + imgui.get_content_region_avail().x
    _, on = imgui.checkbox(SETTINGS[name].label, on)
    widgets.tooltip(SETTINGS[name].help)
    if name in SWITCH_KEYS:
        imgui.same_line(right_edge - em(0.8))
        imgui.text_disabled(imgui.get_key_name(SWITCH_KEYS[name]))
    return on
