"""A procedural daylight sky with a sun."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Sky:
    sun_elevation: float = 40.0
    sun_azimuth: float = 50.0
