"""Warnings about what no conversion reads."""

from collections.abc import Iterator
from typing import Any

from .nodes import feeder, output_node
from .placement import Warn

RAYS = ("diffuse", "glossy", "transmission", "shadow")
# The nodes that Blender's glTF exporter reads, in the arrangements that it knows.
EXPORTED_NODES = {
    *("BSDF_PRINCIPLED", "BSDF_TRANSPARENT", "EMISSION", "BACKGROUND", "MIX_SHADER", "ADD_SHADER"),
    *("TEX_IMAGE", "NORMAL_MAP", "TANGENT", "UVMAP", "TEX_COORD", "MAPPING", "VERTEX_COLOR", "ATTRIBUTE"),
    *("RGB", "VALUE", "MIX", "MATH", "SEPARATE_COLOR"),
}


def check_scene(scene: Any, view_layer: Any, warn: Warn) -> None:
    render, view = scene.render, scene.view_settings
    sky = getattr(scene.world, "cycles_visibility", None)
    for lost, what in (
        (render.film_transparent and _has_transparent_glass(scene), "The film's Transparent Glass"),
        (not all(getattr(sky, ray, True) for ray in ("camera", *RAYS)), "The world's ray visibility"),
        (render.use_border, "The render region"),
        (view_layer.material_override, "The view layer's material override"),
        (view.gamma != 1, "The view's gamma"),
        (view.use_curve_mapping, "The view's curve"),
    ):
        if lost:
            warn(f"{what} is ignored")


def check_object(thing: Any, warn: Warn) -> None:
    is_light = thing.type == "LIGHT"
    rays = RAYS[:-1] if is_light else (*RAYS, "camera")
    is_matte = not is_light and (thing.holdout_get() or thing.indirect_only_get())
    for lost, what in (
        (not all(getattr(thing, f"visible_{ray}") for ray in rays), "its ray visibility is ignored"),
        (is_matte, "it is drawn in full, not as a holdout or indirect only"),
        (thing.light_linking.blocker_collection, "its shadow linking is ignored"),
        (is_light and not thing.data.use_shadow, "it casts shadows, though they are switched off"),
        (any(map(_draws_strands, thing.particle_systems)), "its hair is left out"),
    ):
        if lost:
            warn(f'Object "{thing.name}": {what}')


def check_material(material: Any, warn: Warn) -> None:
    if output := output_node(material):
        lost = {node.name for node in _upstream(output, set()) if node.type not in EXPORTED_NODES}
        if lost:
            warn(f'Material "{material.name}": glTF may not carry {", ".join(sorted(lost))}')


def _has_transparent_glass(scene: Any) -> bool:
    return bool(scene.render.engine == "CYCLES" and scene.cycles.film_transparent_glass)


def _draws_strands(particles: Any) -> bool:
    return bool(particles.settings.render_type == "PATH")


def _upstream(node: Any, seen: set[str]) -> Iterator[Any]:
    for earlier in filter(None, map(feeder, node.inputs)):
        if earlier.name not in seen:
            seen.add(earlier.name)
            yield earlier
            yield from _upstream(earlier, seen)
