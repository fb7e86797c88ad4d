"""The environment's image, and the distribution that it is sampled with."""

import numpy as np

from core.device import Array
from core.scene import Environment
from core.scene.arrays import LUMINANCE, Floats
from core.scene.panorama import solid_angles
from core.shading.lights.environment import EnvironmentLight, Texel
from core.upload.alias import alias_table


class Panorama:
    """An environment's source on the device. Its strength and rotation can change without another upload."""

    def __init__(self, environment: Environment) -> None:
        radiance = environment.radiance_map()
        self._height, self._width = radiance.shape[:2]
        weights = _as_filtered(radiance @ LUMINANCE) * solid_angles(self._height, self._width)[:, None]
        self.luminance_integral = float(weights.sum())  # Over all directions.
        chances = weights.ravel() / (self.luminance_integral or 1.0)
        texels = Texel.table(len(chances))
        texels["radiance"], texels["density"] = radiance.reshape(-1, 3), chances * len(chances)
        self._texels, self._choice = Array[Texel].of(texels), alias_table(chances)

    def light(self, environment: Environment) -> EnvironmentLight:
        turn = environment.rotation / 360 % 1
        return EnvironmentLight(
            self._texels, self._choice, self._width, self._height, environment.strength, turn
        )


def _as_filtered(image: Floats) -> Floats:
    """The mean of the bilinear lookup over each texel. A bright texel spills into its neighbours."""
    across = (np.roll(image, 1, axis=1) + 6 * image + np.roll(image, -1, axis=1)) / 8
    padded = np.pad(across, ((1, 1), (0, 0)), mode="edge")
    return np.asarray((padded[:-2] + 6 * across + padded[2:]) / 8)
