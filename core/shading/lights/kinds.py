"""The dispatch among the kinds of analytic light.

A new kind is a field here, a record beside this file, a class in `core/scene/lights.py`, an entry for scene
files, and controls for the window. docs/extending.md shows all five.

Each kind has an array of its own, and the lights are numbered through the arrays in turn. The loops over
kinds are unrolled while compiling.
"""

from typing import Any

from core.device import Array, Record, Static, func
from core.device.language import static, vec2, vec3
from core.shading.lights.lamp import Lamp
from core.shading.lights.light import BulbDeviceLight, DeviceLight, InfiniteDeviceLight, LocalDeviceLight
from core.shading.lights.sample import LightSample, LightSampleContext
from core.shading.lights.sun import Sun
from core.shading.surface import Surface


class Kinds(Record):
    """Every field that a subclass adds is the array of one kind of record."""

    starts: Array[int]  # The number of each array's first light, and then the count of all.

    @classmethod
    def array_types(cls) -> "list[type[Array[Any]]]":
        return [array_type for name, array_type in cls.fields.items() if name not in Kinds.fields]

    @classmethod
    def record_types(cls) -> list[type[DeviceLight]]:
        return [array_type.element for array_type in cls.array_types()]

    def _arrays(self) -> list[tuple[int, Any]]:
        return list(enumerate(getattr(self, name) for name in self.fields if name not in Kinds.fields))

    def _start(self, kind: int) -> int:
        return self.starts[kind] if kind else 0

    @func
    def _is_of(self, kind: Static[int], light: int) -> bool:
        """A lone kind needs no test, so that its dispatch compiles away."""
        if static(len(self._arrays()) == 1):
            return True
        return self._start(kind) <= light < self._start(kind + 1)


class LocalKinds(Kinds):
    lamps: Array[Lamp]

    def arrays(self) -> "list[tuple[int, Array[LocalDeviceLight]]]":
        return self._arrays()

    def arrays_with_bulbs(self) -> "list[tuple[int, Array[BulbDeviceLight]]]":
        return [(kind, array) for kind, array in self._arrays() if hasattr(array.element, "on_bulb")]

    @func
    def sample(self, light: int, context: LightSampleContext, u: vec2) -> LightSample:
        result = LightSample.zero()
        for kind, array in static(self.arrays()):
            if self._is_of(kind, light):
                result = array[light - self._start(kind)].sample(context, u)
        return result

    @func
    def on_bulb(self, light: int, context: LightSampleContext, surface: Surface, to_receiver: vec3) -> float:
        factor = 0.0
        for kind, array in static(self.arrays_with_bulbs()):
            if self._is_of(kind, light):
                factor = array[light - self._start(kind)].on_bulb(context, surface, to_receiver)
        return factor


class InfiniteKinds(Kinds):
    suns: Array[Sun]

    def arrays(self) -> "list[tuple[int, Array[InfiniteDeviceLight]]]":
        return self._arrays()

    @func
    def sample(self, light: int, u: vec2) -> LightSample:
        result = LightSample.zero()
        for kind, array in static(self.arrays()):
            if self._is_of(kind, light):
                result = array[light - self._start(kind)].sample(u)
        return result

    @func
    def evaluate(self, light: int, context: LightSampleContext, wi: vec3) -> tuple[vec3, float]:
        """A light that is not linked to the receiver gives it nothing."""
        radiance = vec3(0.0)
        pdf = 0.0
        for kind, array in static(self.arrays()):
            if self._is_of(kind, light):
                index = light - self._start(kind)
                if context.is_linked_to(array[index].group):
                    radiance, pdf = array[index].evaluate(wi)
        return radiance, pdf
