"""The environment's image, and the distribution that it is sampled with."""

import numpy as np

from core.device import Array
from core.scene import Environment
from core.scene.arrays import LUMINANCE, Floats
from core.scene.panorama import solid_angles
from core.shading.lights.environment import EnvironmentLight, Texel
from core.upload.cdf import upload_cdfs

# If less than this share of the light is above the mean, the map is nearly uniform, and is not compensated.
MIN_EXCESS = 0.05


class UploadedEnvironment:
    """An environment's source on the device. Its strength and rotation can change without another upload."""

    def __init__(self, environment: Environment, compensated: bool) -> None:
        radiance = environment.radiance_map()
        self._height, self._width = radiance.shape[:2]

        # Find the function that samples are to follow.
        luminance = _as_filtered(radiance @ np.array(LUMINANCE, np.float32))
        self.luminance_integral = _integral(luminance)
        if compensated:
            luminance = _compensated(luminance, self.luminance_integral)
        self.peak_pdf = float(luminance.max()) / (_integral(luminance) or 1.0)  # By solid angle.

        # Make the marginal and the conditional CDFs. Each upload changes its weights into its pmf.
        rows = luminance.sum(axis=1, dtype=float) * solid_angles(self._height, self._width)
        self._rows = upload_cdfs(rows[None])
        self._columns = upload_cdfs(luminance)

        # Store each texel with its pdf, by area of the image as a unit square.
        luminance *= luminance.size * rows[:, None]
        texels = Texel.table(luminance.size)
        texels["radiance"] = radiance.reshape(-1, 3)
        texels["density"] = luminance.ravel()
        self._texels = Array[Texel].of(texels)

    def light(self, environment: Environment) -> EnvironmentLight:
        turn = environment.rotation / 360 % 1
        size = self._width, self._height
        return EnvironmentLight(self._texels, self._rows, self._columns, *size, environment.strength, turn)


def _integral(image: Floats) -> float:
    """The integral of an image over all directions, by solid angle."""
    return float(image.sum(axis=1, dtype=float) @ solid_angles(*image.shape))


def _compensated(luminance: Floats, integral: float) -> Floats:
    """MIS compensation (Karlík et al. 2019): BSDF samples cover the mean, so only the excess is sampled."""
    excess = np.maximum(luminance - integral / (4 * np.pi), 0)
    return excess if _integral(excess) > MIN_EXCESS * integral else luminance


def _as_filtered(image: Floats) -> Floats:
    """The mean of the bilinear lookup over each texel. A bright texel spills into its neighbours."""
    across = np.roll(image, 1, axis=1) / 8 + 0.75 * image + np.roll(image, -1, axis=1) / 8
    padded = np.pad(across, ((1, 1), (0, 0)), mode="edge")
    return np.asarray(padded[:-2] / 8 + 0.75 * across + padded[2:] / 8)
