"""The `Lights` of a scene file."""

from collections.abc import Sequence
from typing import Any

from core.errors import located
from core.formats.limits import Size
from core.formats.scene_json.light_schema import LIGHT_TYPES


def count_lights(values: Sequence[Any]) -> Size:
    """The entries are not checked yet, so that too many are refused before that work is done."""
    infinite_kinds = {kind for kind, entry in LIGHT_TYPES.items() if entry.makes.is_infinite}
    kinds = (value.get("TYPE") for value in values if isinstance(value, dict))
    infinite = sum(isinstance(kind, str) and kind.lower() in infinite_kinds for kind in kinds)
    with located("Lights"):
        return Size(lights=len(values), directional_lights=infinite)
