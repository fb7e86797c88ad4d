"""Blender's world, as `Environment`."""

import math
from collections.abc import Callable
from typing import Any

from .nodes import constant, feeder, output_node, source
from .placement import Entry, Warn

SaveImage = Callable[[Any], str | None]  # Gives the path for the scene file, or None if there are no pixels.


def environment_entry(world: Any, save_image: SaveImage, warn: Warn) -> Entry:
    if world is None:
        return {}
    if (output := output_node(world)) is None:
        return {"RGB": list(world.color)}
    if source(output.inputs["Volume"]):
        warn("World: its volume is ignored")
    if (shader := feeder(output.inputs["Surface"])) is None:
        return {}
    if shader.type in ("BACKGROUND", "EMISSION"):
        color, strength = shader.inputs["Color"], constant(shader.inputs["Strength"])
        if strength is not None and (light := _light(color, save_image, warn)):
            return light | {"STRENGTH": max(strength, 0)}
    warn("World: Wavelight's sky replaces it, since it is no Background with a colour or a panorama")
    return {"SKY": {}}


def _light(color: Any, save_image: SaveImage, warn: Warn) -> Entry | None:
    if (rgb := constant(color)) is not None:
        return {"RGB": [max(channel, 0) for channel in rgb[:3]]}
    texture = feeder(color)
    if texture.type != "TEX_ENVIRONMENT" or texture.projection != "EQUIRECTANGULAR" or not texture.image:
        return None
    if (file := save_image(texture.image)) is None:
        warn(f'World: the image "{texture.image.name}" cannot be read')
        return None
    own = texture.texture_mapping
    if any(own.rotation) or any(own.translation) or tuple(own.scale) != (1, 1, 1):
        warn("World: its image's Texture Mapping is ignored; use a Mapping node")
    return {"FILE": file, "ROTATION": math.degrees(_rotation(texture.inputs["Vector"], warn))}


def _rotation(vector: Any, warn: Warn) -> float:
    """About Blender's Z, of the direction that is looked up. That is the same turn about Wavelight's Y."""
    output = source(vector)
    if output is None or (output.node.type, output.name) == ("TEX_COORD", "Generated"):
        return 0.0
    node, lost = output.node, "World: of its image's mapping, only a rotation about Z is kept"
    if node.type != "MAPPING" or (rotation := constant(node.inputs["Rotation"])) is None:
        warn(lost)
        return 0.0
    scale, is_moved = constant(node.inputs["Scale"]), False
    if node.vector_type in ("POINT", "TEXTURE"):
        is_moved = (location := constant(node.inputs["Location"])) is None or any(location)
    if is_moved or any(rotation[:2]) or scale is None or not 0 < min(scale) == max(scale):
        warn(lost)
    turn: float = -rotation[2] if node.vector_type == "TEXTURE" else rotation[2]
    return turn + _rotation(node.inputs["Vector"], warn)
