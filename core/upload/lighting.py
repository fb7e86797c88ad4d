"""Putting the lights of all kinds together."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.device import Array
from core.device.language import u32, vec3
from core.scene import DirectionalLight, Environment, Light, SceneObject
from core.settings import RenderSettings
from core.shading.lights.local import LocalLights
from core.shading.lights.selection import ENVIRONMENT, FIRST_SUN, Lights, Source
from core.shading.lights.sun import Sun
from core.upload.environment import UploadedEnvironment
from core.upload.lamps import sun_and_source


class Lighting:
    """A scene's own lights, to which any environment can be added cheaply."""

    def __init__(
        self,
        local: LocalLights,
        groups: list[Source],
        lights: Sequence[Light],
        objects: Sequence[SceneObject],
    ) -> None:
        suns = [sun_and_source(light) for light in lights if isinstance(light, DirectionalLight)]
        self._local, self._suns = local, Array[Sun].of([sun for sun, _ in suns])
        self._sources = [source for _, source in suns] + groups
        self._masks = Array[u32].of(np.array([placed.light_mask | 1 for placed in objects]))
        self._uploaded: tuple[float, Array[Source]] | None = None

    @property
    def is_dark(self) -> bool:
        return not any(source.strength for source in self._sources)

    def under(
        self, uploaded: UploadedEnvironment, environment: Environment, settings: RenderSettings
    ) -> Lights:
        # On average over its orientations, a surface receives a quarter of the integral.
        irradiance = environment.strength * uploaded.luminance_integral / 4
        sources = self._with_environment(irradiance * settings.env_nee)
        return Lights(
            environment=uploaded.light(environment),
            suns=self._suns,
            local=replace(self._local, uses_tree=settings.light_picking == "tree"),
            sources=sources,
            first_lit=ENVIRONMENT if irradiance else FIRST_SUN,
            first_group=FIRST_SUN + len(self._suns),
            source_count=len(sources),
            masks=self._masks,
        )

    def _with_environment(self, irradiance: float) -> Array[Source]:
        """A moving camera asks every frame, and gets the same array."""
        if not self._uploaded or self._uploaded[0] != irradiance:
            everywhere = Source(vec3(0.0), irradiance, 1.0, False, 0, 0.0)
            self._uploaded = irradiance, Array[Source].of([everywhere, *self._sources])
        return self._uploaded[1]
