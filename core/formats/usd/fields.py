"""The time samples of lights and cameras, which are read anew at each frame."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from pxr import Usd

from core.formats.usd import lights
from core.formats.usd.animation_limits import UnplayableError
from core.formats.usd.cameras import read_camera
from core.formats.usd.placements import PrimInstance
from core.formats.usd.stage import Stage, samples_of
from core.formats.usd.timeline import Timeline
from core.scene import Light
from core.scene.arrays import Floats
from core.scene.transforms import is_invertible

STRENGTHS = ("intensity", "irradiance", "radius")  # A scale changes these, and a node does not.


def light_at(stage: Stage, lamp: PrimInstance, transform: Floats, space: Floats, brightness: float) -> Light:
    """Give a lamp with the strength that it has under `transform`, but in its place at rest.

    That is in the model's space, to which `space` leads, or for a hidden one in the prim's own.
    """
    if lamp.is_hidden:
        light = lights.Lamp(stage, lamp.prim, np.eye(4)).light()
    else:
        light = lights.placed(lights.Lamp(stage, lamp.prim, lamp.transform).light(), space, brightness)
    if not is_invertible(transform):
        return lights.placed(light, np.eye(4), brightness=0.0)
    scaled = lights.placed(lights.Lamp(stage, lamp.prim, transform).light(), space, brightness)
    return replace(light, **{name: value for name, value in vars(scaled).items() if name in STRENGTHS})


def key_light(timeline: Timeline, target: int, codes: list[float], read: Callable[[Stage], Light]) -> None:
    states = timeline.key_fields("light", target, codes, lambda stage: vars(read(stage)))
    _require_one_kind(states, ("outer_angle",), "a light gains or loses its cone")


def key_camera(timeline: Timeline, target: int, view: PrimInstance) -> None:
    def read(stage: Stage) -> Mapping[str, Any]:
        camera = read_camera(stage, view.prim, view.transform)
        return vars(camera) | {"focus": camera.focus or stage.value(view.prim, "focusDistance") or None}

    codes = timeline.stage.codes(own_samples(view.prim), in_every_frame=True)
    states = timeline.key_fields("camera", target, codes, read)
    _require_one_kind(states, ("view_height",), "a camera's projection changes")


def _require_one_kind(states: Sequence[Mapping[str, Any]], names: Collection[str], cause: str) -> None:
    if any(len({state.get(name) is None for state in states}) > 1 for name in names):
        raise UnplayableError(cause)


def own_samples(prim: Usd.Prim) -> list[float]:
    """List the time codes of the samples that a node does not play."""
    played = ("xformOp", "visibility")
    return samples_of(each for each in prim.GetAuthoredAttributes() if not each.GetName().startswith(played))
