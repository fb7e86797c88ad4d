"""A scene's shadow catchers on the device."""

from dataclasses import dataclass

from core.device import Array
from core.shading.material import Materials


@dataclass(frozen=True)
class Catchers:
    flags: Array[int]  # For each material, whether its objects catch shadows.
    # With these, all but the catchers and the lights is cut away by alpha, so the bare scene needs no
    # geometry of its own. It samples the same lights with the same numbers, so it has the same noise.
    bare_materials: Materials
