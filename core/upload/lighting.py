"""Sharing the shadow rays between the kinds of light."""

import numpy as np

from core.scene import Environment
from core.shading.lights.area import AreaLights
from core.shading.lights.selection import Lights
from core.upload.environment import Panorama

LEAST_CHANCE = 0.1  # Power says little about what reaches a room, so neither kind of light is starved.


def combine_lights(
    area: AreaLights, emitted_power: float, panorama: Panorama, environment: Environment, scene_radius: float
) -> Lights:
    """The two kinds are sampled by power. The environment's is what falls on the scene's bounding sphere."""
    arriving = environment.strength * panorama.luminance_integral
    environment_chance = float(arriving > 0)
    if arriving > 0 and emitted_power > 0:
        arriving_power = arriving * np.pi * scene_radius**2
        share = arriving_power / (arriving_power + emitted_power)
        environment_chance = min(max(share, LEAST_CHANCE), 1 - LEAST_CHANCE)
    area_chance = 1 - environment_chance if emitted_power > 0 else 0.0
    return Lights(area, panorama.light(environment), area_chance, environment_chance)
