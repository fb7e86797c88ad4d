"""What every kind of analytic light offers on the device. `kinds.py` lists the kinds.

A kind is a `DeviceLight` with the methods of one of the protocols below. What is the same for all receivers,
such as its bounds and its power, is asked of the scene's own `Light` on the host.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

import numpy as np
from numpy.typing import NDArray

from core.device import Record
from core.device.language import vec2, vec3
from core.shading.lights.sample import LightSample, LightSampleContext
from core.shading.surface import Surface


class DeviceLight(Record):
    """The record of a light. It loads fastest if its size is a multiple of 16 bytes."""

    if TYPE_CHECKING:
        kinds: ClassVar[Sequence[str]]  # Each `Light.kind` that is uploaded as this record.

    @classmethod
    def pack(cls, lights: Sequence[Any]) -> NDArray[Any]:
        """A table of the scene's lights, on the host. Each field is the light's attribute of that name."""
        table = cls.table(len(lights))
        for field in cls.fields:
            table[field] = np.reshape([getattr(light, field) for light in lights], table[field].shape)
        return table


class LocalDeviceLight(Protocol):
    """The record of a `LocalLight`."""

    def sample(self, context: LightSampleContext, u: vec2) -> LightSample:
        """Choose a point of the light for a receiver. No ray can hit that, so `uses_mis` must be False.

        This is not called for a light that has a bulb, which is sampled as a sphere.
        """


class BulbDeviceLight(LocalDeviceLight, Protocol):
    """The record of a `LocalLight` that may have a bulb. Uploading refuses a bulb without this."""

    def on_bulb(self, context: LightSampleContext, surface: Surface, to_receiver: vec3) -> float:
        """The factor on the bulb's uniform radiance, from a point of it towards a receiver."""


class InfiniteDeviceLight(Protocol):
    """The record of an `InfiniteLight`. MIS needs its two methods to agree."""

    @property
    def group(self) -> int:
        """Its link group."""

    def sample(self, u: vec2) -> LightSample:
        """Choose a direction towards the light."""

    def evaluate(self, wi: vec3) -> tuple[vec3, float]:
        """The radiance that an escaping ray finds, and the solid-angle pdf of `sample` giving its direction.

        Both are zero for a delta light.
        """
