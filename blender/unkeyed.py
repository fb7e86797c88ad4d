"""Keeping the changes that have no key yet, such as a pose in progress. Setting the frame drops them."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import bpy

CUSTOM_PROPERTY = re.compile(r'(.*)\["((?:[^"\\]|\\.)*)"\]')


@contextmanager
def keeping_unkeyed_changes() -> Iterator[None]:
    values = []
    for block in _animated_blocks():
        for curve in _curves(block.animation_data):
            with suppress(ValueError, IndexError):  # An action may hold curves for other blocks too.
                values.append((block, curve, _get(block, curve)))
    try:
        yield
    finally:
        for block, curve, value in values:
            if _get(block, curve) != value:
                _set(block, curve, value)


def _animated_blocks() -> Iterator[Any]:
    for owner in bpy.data.user_map():
        for block in (owner, getattr(owner, "node_tree", None)):
            if getattr(block, "animation_data", None):
                yield block


def _curves(animation: Any) -> Iterator[Any]:
    strips = (strip for track in animation.nla_tracks for strip in track.strips)
    for action in filter(None, (animation.action, *(strip.action for strip in strips))):
        if layers := getattr(action, "layers", None):  # They came with Blender 4.4.
            bags = (bag for layer in layers for strip in layer.strips for bag in strip.channelbags)
            yield from (curve for bag in bags for curve in bag.fcurves)
        else:
            yield from getattr(action, "fcurves", ())


def _is_array(value: Any) -> bool:
    return hasattr(value, "__setitem__") and not isinstance(value, set)


def _get(block: Any, curve: Any) -> Any:
    value = block.path_resolve(curve.data_path)
    return value[curve.array_index] if _is_array(value) else value


def _set(block: Any, curve: Any, value: Any) -> None:
    def resolved(path: str) -> Any:
        return block.path_resolve(path) if path else block

    if _is_array(array := resolved(curve.data_path)):
        array[curve.array_index] = value
    elif custom := CUSTOM_PROPERTY.fullmatch(curve.data_path):
        resolved(custom[1])[bpy.utils.unescape_identifier(custom[2])] = value
    else:
        path, _, name = curve.data_path.rpartition(".")
        setattr(resolved(path), name, value)
