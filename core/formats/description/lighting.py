"""Spot lights, and the lights that surround a scene."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from core.errors import SceneError
from core.formats.description.placing import inverse, mirrors, unit
from core.formats.images import LINEAR_SUFFIXES, RADIANCE_SUFFIXES, load_environment_map, read_radiance
from core.formats.notes import Notes
from core.formats.reading import read_file
from core.formats.texture_images import TextureImages
from core.scene import Environment, EnvironmentMap, Sky, SpotLight, panorama
from core.scene.arrays import LUMINANCE, Color, Floats, as_vector
from core.scene.checks import ROUNDING
from core.scene.color import from_srgb

MIN_MAP_HEIGHT = 64
BAND_TEXELS = 2**16  # A map is resampled a band of rows at a time, which stays in the processor's cache.


def spot_light(to_world: Floats, intensity: Color, inner: float, outer: float, notes: Notes) -> SpotLight:
    """Give a spot that shines along +z, and fades between two angles in degrees."""
    notes.approximate("the falloff of spot lights")
    if outer > 90:
        notes.approximate("spot lights wider than 90° as that wide")
    outer = min(outer, 90.0)
    cos_inner, cos_outer = (math.cos(math.radians(angle)) for angle in (min(max(inner, 0), outer), outer))
    # The formats' rim passes half of its light, and Wavelight's a third. A narrower one keeps the power.
    inner = min(math.degrees(math.acos(cos_outer + 0.75 * (cos_inner - cos_outer))), outer)
    spot = SpotLight(
        position=(0, 0, 0), direction=(0, 0, 1), intensity=intensity, inner_angle=inner, outer_angle=outer
    )
    return spot.transformed(to_world)


def latitude_longitude(x: Floats, y: Floats, z: Floats) -> tuple[Floats, Floats]:
    """Give the place of unit directions in Mitsuba's panorama, from its top left."""
    return np.arctan2(x, -z) / math.tau % 1, np.arccos(y.clip(-1, 1)) / math.pi


def equal_area(x: Floats, y: Floats, z: Floats) -> tuple[Floats, Floats]:
    """Give their place in pbrt's: the octahedral map of Clarberg (2008), with +z in the middle."""
    radius = np.sqrt((1 - abs(z)).clip(min=0))
    v = radius * np.arctan2(abs(y), abs(x)) * (2 / math.pi)
    u = radius - v
    u, v = np.where(z < 0, 1 - v, u), np.where(z < 0, 1 - u, v)
    return (np.copysign(u, x) + 1) / 2, (np.copysign(v, y) + 1) / 2


@dataclass(frozen=True, eq=False)
class Panorama:
    file: Path
    projection: Callable[[Floats, Floats, Floats], tuple[Floats, Floats]]
    to_world: Floats
    strength: float
    illuminance: float | None = None  # If given, the map is first scaled to cast this on a plane facing +z.


@dataclass(frozen=True, eq=False)
class Daylight:
    sun: Floats | None  # The direction towards it in the file's space, if that is stated.


EnvironmentLight = Color | Panorama | Daylight


def environment_of(
    lights: Sequence[EnvironmentLight], frame: Floats, file: Path, notes: Notes
) -> Environment:
    """Give the sum of the infinite lights. `frame` is from the space of their `file` to the scene's."""
    colors = [each for each in lights if isinstance(each, tuple)]
    uniform = np.sum([(0.0, 0.0, 0.0), *colors], axis=0)
    others = [each for each in lights if not isinstance(each, tuple)]
    if not others:
        return Environment(as_vector(uniform))
    first, *rest = others
    if rest or (colors and isinstance(first, Daylight)):
        notes.ignore("further environments")
    if isinstance(first, Daylight):
        if first.sun is None:
            return Environment(Sky())
        x, y, z = unit(frame[:3, :3] @ first.sun, "the direction of the sun")
        elevation = math.degrees(math.asin(min(max(y, 0), 1)))
        return Environment(Sky(sun_elevation=elevation, sun_azimuth=math.degrees(math.atan2(x, z))))

    to_world = frame @ first.to_world
    if not colors and _needs_only_a_turn(first, to_world):
        x, _, z = to_world[:3, 0]
        turn = 90 + math.degrees(math.atan2(z, x))
        return Environment(load_environment_map(first.file), first.strength, turn)
    pixels = _resampled(first, to_world, file)
    pixels += uniform.astype(np.float32)
    # No file holds these pixels, so a saved scene names the description for them.
    return Environment(EnvironmentMap(pixels, first.file.name, file.absolute()))


def _needs_only_a_turn(source: Panorama, to_world: Floats) -> bool:
    x, y, z = to_world[:3, 1]
    is_upright = math.hypot(x, z) < 10 * ROUNDING * y and not mirrors(to_world)
    is_native = source.projection is latitude_longitude and source.file.suffix.lower() in LINEAR_SUFFIXES
    return is_upright and is_native


def _resampled(source: Panorama, to_world: Floats, file: Path) -> Floats:
    """Give the panorama as Wavelight lays one out, with as many texels for a degree at the horizon."""
    pixels = np.ascontiguousarray(_read_panorama(source.file, file))
    is_square = source.projection is equal_area
    if is_square and pixels.shape[0] != pixels.shape[1]:
        raise SceneError(
            f"{source.file}: pbrt-v4's environment maps are square; `imgtool makeequiarea` converts one"
        )
    height = max(round(len(pixels) * (math.sqrt(math.pi) / 2 if is_square else 1)), MIN_MAP_HEIGHT)
    to_map = inverse(to_world)[:3, :3]
    polar = panorama.polar_angles(height)[:, None]
    azimuth = ((np.arange(2 * height) + 0.5) / (2 * height) - 0.5) * math.tau
    solid_angles = panorama.solid_angles(height, 2 * height)[:, None]

    result = np.empty((height, 2 * height, 3), np.float32)
    illuminance = 0.0
    step = max(BAND_TEXELS // (2 * height), 1)
    for rows in (slice(top, top + step) for top in range(0, height, step)):
        sine, cosine = np.sin(polar[rows]), np.cos(polar[rows])
        directions = np.broadcast_arrays(sine * np.cos(azimuth), cosine, sine * np.sin(azimuth))
        local = np.tensordot(to_map, directions, 1)
        local = (local / np.linalg.norm(local, axis=0)).astype(np.float32)
        result[rows] = _bilinear(pixels, *source.projection(*local), wraps=not is_square)
        illuminance += float((result[rows] @ LUMINANCE * local[2].clip(min=0) * solid_angles[rows]).sum())
    result *= source.strength * (
        source.illuminance / illuminance if source.illuminance and illuminance else 1
    )
    return result


def _read_panorama(path: Path, file: Path) -> Floats:
    if path.suffix.lower() in RADIANCE_SUFFIXES:
        return read_radiance(path)
    decoder = TextureImages(file)
    decoder.load({str(path): lambda: read_file(path)})
    pixels = decoder.pixels(str(path), "emission_texture")
    assert pixels is not None
    return from_srgb(np.arange(256, dtype=np.float32) / 255)[pixels[..., :3]]


def _bilinear(pixels: Floats, u: Floats, v: Floats, wraps: bool) -> Floats:
    height, width, _ = pixels.shape
    x, y = u * width - 0.5, v * height - 0.5
    left, top = np.floor(x), np.floor(y)
    across, down = (x - left)[..., None], (y - top)[..., None]
    columns = (left.astype(int) + step for step in (0, 1))
    first, second = (each % width if wraps else each.clip(0, width - 1) for each in columns)
    starts = (width * (top.astype(int) + step).clip(0, height - 1) for step in (0, 1))
    texels = pixels.reshape(-1, 3)
    upper, lower = (
        texels.take(start + first, axis=0) * (1 - across) + texels.take(start + second, axis=0) * across
        for start in starts
    )
    return np.asarray(upper * (1 - down) + lower * down)
