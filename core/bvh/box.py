"""Axis-aligned bounding boxes (AABBs)."""

from core.device import Record, func
from core.device.language import maximum, minimum, vec3


class Box(Record):
    low: vec3
    high: vec3

    @func
    def union(self, other: "Box") -> "Box":
        return Box(minimum(self.low, other.low), maximum(self.high, other.high))

    @func
    def center(self) -> vec3:
        return 0.5 * (self.low + self.high)

    @func
    def half_area(self) -> float:
        """Give half the surface area. The surface area heuristic (SAH) needs only ratios of areas."""
        size = self.high - self.low
        return size.x * size.y + size.y * size.z + size.z * size.x
