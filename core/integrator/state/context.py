"""How far along the paths are, and the settings that depend on that."""

from core.device import Record, func
from core.device.language import select, vec3
from core.device.math import TINY, largest
from core.integrator.state.queues import Journey

DIRECT_SEGMENTS = 2


class Bounce(Record):
    index: int
    depth: int
    nee: bool
    roulette: bool
    clamp: float
    transparent: bool  # Whether the camera sees no environment.

    @func
    def segments(self, journey: Journey) -> int:
        """From the camera to where a path has now arrived. Passing straight through starts no new one."""
        return self.index + 1 - journey.passes

    @func
    def clamped(self, gain: vec3, segments: int) -> vec3:
        """For light that takes that many segments to the camera. Its colour is kept."""
        too_bright = segments > DIRECT_SEGMENTS and largest(gain) > self.clamp
        return select(too_bright, gain * (self.clamp / max(largest(gain), TINY)), gain)
