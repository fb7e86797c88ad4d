"""Putting the sources together: the environment, the infinite lights and the groups of local lights."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.device import Array
from core.device.language import u32, vec3
from core.scene import Environment, Light, SceneObject
from core.scene.lights import infinite_lights
from core.settings import RenderSettings
from core.shading.lights.kinds import InfiniteKinds
from core.shading.lights.local import LocalLights
from core.shading.lights.selection import ENVIRONMENT, FIRST_INFINITE, Lights, Source
from core.upload.analytic_lights import infinite_source, upload_kinds
from core.upload.environment import UploadedEnvironment


class Lighting:
    """A scene's own lights, to which any environment can be added cheaply."""

    def __init__(
        self,
        local: LocalLights,
        groups: list[Source],
        lights: Sequence[Light],
        objects: Sequence[SceneObject],
    ) -> None:
        infinite = infinite_lights(lights)
        self.has_tiny_lights = any(any(light.color) and not light.has_bulb for light in lights)
        self._local = local
        self._infinite, numbers = upload_kinds(InfiniteKinds, infinite)
        self._sources = [infinite_source(infinite[index]) for index in np.argsort(numbers)] + groups
        self._first_group = FIRST_INFINITE + len(infinite)
        self._masks = Array[u32].of(np.array([placed.effective_light_mask for placed in objects]))
        self._uploaded: tuple[float, Array[Source]] | None = None

    @property
    def is_dark(self) -> bool:
        return not any(source.strength for source in self._sources)

    def under(
        self,
        uploaded: UploadedEnvironment,
        environment: Environment,
        is_sampled: bool,
        settings: RenderSettings,
    ) -> Lights:
        """All the lights, with this environment as the first source. If not sampled, only paths find it."""
        # On average over its orientations, a surface receives a quarter of the integral.
        irradiance = environment.strength * uploaded.luminance_integral / 4
        sources = self._with_environment(irradiance * is_sampled)
        return Lights(
            environment=uploaded.light(environment),
            infinite=self._infinite,
            local=replace(self._local, uses_bvh=settings.light_picking == "tree"),
            sources=sources,
            first_lit=ENVIRONMENT if irradiance else FIRST_INFINITE,
            first_group=self._first_group,
            source_count=len(sources),
            masks=self._masks,
        )

    def _with_environment(self, irradiance: float) -> Array[Source]:
        """The table of all sources. It is kept, since a moving camera asks for it in every frame."""
        if not self._uploaded or self._uploaded[0] != irradiance:
            everywhere = Source(vec3(0.0), irradiance, 1.0, False, 0, 0.0)
            self._uploaded = irradiance, Array[Source].of([everywhere, *self._sources])
        return self._uploaded[1]
