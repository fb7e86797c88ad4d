"""The time samples of materials, lights, cameras and domes, which are read anew at each frame."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any

import numpy as np
from pxr import Usd, UsdGeom

from core.formats.limits import Limit
from core.formats.looks import Look, Materials
from core.formats.usd import lights
from core.formats.usd.cameras import read_camera
from core.formats.usd.materials import Shadings
from core.formats.usd.placements import Placed
from core.formats.usd.stage import Stage, UnplayableError, require_playable, samples_of
from core.formats.usd.timeline import Timeline
from core.scene import Environment, Light, Material, Texture
from core.scene.animation import EnvironmentAnimation, Flipbook
from core.scene.animation.fields import PROPERTIES
from core.scene.arrays import Floats
from core.scene.transforms import is_invertible

FLIPPED_TEXELS = Limit(2**29, "texels in all the frames of a material or a dome")
STRENGTHS = ("intensity", "irradiance", "radius")  # A scale changes these, and a node does not.


def material_flipbooks(
    timeline: Timeline,
    materials: Materials,
    target: int,
    prims: tuple[Usd.Prim, Usd.Prim],
    codes: list[float],
) -> tuple[Flipbook, ...]:
    """Key the numbers of what is bound to a gprim's subset, and give flipbooks of its images and modes.

    `prims` are the subset, or else the gprim, and the gprim.
    """
    texels: dict[int, int] = {}
    textures: dict[tuple[object, ...], Texture] = {}

    def read(stage: Stage) -> Mapping[str, Any]:
        look = _look(stage, *prims)
        material = materials.of([look])[look]
        state = {field.name: getattr(material, field.name) for field in fields(Material)}
        for slot, texture in material.textures.items():  # A renderer keeps an image that only moves.
            key = slot, id(texture.pixels), texture.wrap_u, texture.wrap_v
            state[slot] = textures.setdefault(key, texture).with_uv_transform(texture.uv_transform)
            texels[id(texture.pixels)] = texture.pixels[..., 0].size
        require_playable(FLIPPED_TEXELS, sum(texels.values()))
        return state

    states = timeline.key_fields("material", target, codes, read)
    others = [name for name in states[0] if name not in PROPERTIES["material"]] if states else []
    pages = {name: [state[name] for state in states] for name in others}
    if "blend" in pages.get("alpha_mode", ()):  # The opacity is below 1 between those frames too.
        pages["alpha_mode"] = ["blend" if mode == "opaque" else mode for mode in pages["alpha_mode"]]
    changing = (name for name in others if len({state[name] for state in states}) > 1)
    return tuple(timeline.flipbook(name, codes, pages[name]) for name in changing)


def _look(stage: Stage, prim: Usd.Prim, gprim: Usd.Prim) -> Look:
    if prim.GetTypeName() in lights.SURFACES:
        return lights.Lamp(stage, prim, stage.world_transform(prim)).surface()[2]
    return Shadings(stage).of(prim, gprim).look


def light_at(stage: Stage, lamp: Placed, transform: Floats, space: Floats, brightness: float) -> Light:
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


def key_camera(timeline: Timeline, target: int, view: Placed) -> None:
    def read(stage: Stage) -> Mapping[str, Any]:
        camera = read_camera(stage, view.prim, view.transform)
        return vars(camera) | {"focus": camera.focus or stage.value(view.prim, "focusDistance") or None}

    codes = timeline.stage.codes(own_samples(view.prim), in_every_frame=True)
    states = timeline.key_fields("camera", target, codes, read)
    _require_one_kind(states, ("view_height",), "a camera's projection changes")


def _require_one_kind(states: Sequence[Mapping[str, Any]], names: Collection[str], cause: str) -> None:
    if any(len({state.get(name) is None for state in states}) > 1 for name in names):
        raise UnplayableError(cause)


def environment_at(stage: Stage, domes: Sequence[Placed]) -> Environment:
    """Read the first dome that shows."""
    for dome in domes:
        if UsdGeom.Imageable(dome.prim).ComputeVisibility(stage.time) != "invisible":
            transform = dome.transform if stage.is_at_rest else stage.world_transform(dome.prim)
            return lights.Lamp(stage, dome.prim, transform).environment()
    return Environment()


def environment_animation(timeline: Timeline, domes: Sequence[Placed]) -> EnvironmentAnimation | None:
    stage = timeline.stage
    paths = (path for dome in domes for path in dome.prim.GetPath().GetPrefixes())
    attributes = (a for path in paths for a in stage.usd.GetPrimAtPath(path).GetAuthoredAttributes())
    if not (codes := stage.codes(samples_of(attributes), in_every_frame=True)):
        return None
    pages = []
    for code in codes:
        pages.append(environment_at(stage.at(code), domes))
        require_playable(FLIPPED_TEXELS, sum(each.pixels.size for each in stage.panoramas.values()))
    return EnvironmentAnimation(environment_at(stage, domes), timeline.flipbook("environment", codes, pages))


def own_samples(prim: Usd.Prim) -> list[float]:
    """List the time codes of the samples that a node does not play."""
    played = ("xformOp", "visibility")
    return samples_of(each for each in prim.GetAuthoredAttributes() if not each.GetName().startswith(played))
