"""Glass, mirrors and lamps over a floor at y = 0, and ways to measure the light that reaches it."""

from contextlib import contextmanager
from dataclasses import replace
from unittest.mock import patch

import numpy as np

from core.render.caustics import photon_mapper
from core.render.caustics.batches import PhotonPlan
from core.render.caustics.emission import LearntEmission
from core.scene import CUBE, SPHERE, Camera, DirectionalLight, Material, Mesh, PointLight, SceneObject
from core.scene.transforms import euler_rotation
from tests.integrator.volumes import WHITE
from tests.stage import GREY, QUAD, placement, render, scene_of

GLASS = Material.glass(WHITE)
WATER = Material.glass(WHITE, 1.33)
MIRROR = Material.metal(WHITE)
THIN_GLASS = replace(GLASS, thin_walled=True)
SOOT_ALBEDO = 1e-4  # No light that such a floor reflects comes back to it.
DARK = 1e-3  # Lux. Less is only what soot has reflected.
SOOT = Material.diffuse((SOOT_ALBEDO,) * 3)

UP, DOWN, RIGHT = (-90, 0, 0), (90, 0, 0), (0, 90, 0)  # Turns that make a sheet face that way.


def box(material, center, size, turn=(0, 0, 0), shape=CUBE, **more):
    transform = placement(center, np.asarray(size, float), euler_rotation(turn))
    return SceneObject(shape, material, transform, **more)


def ball(material, center, diameter, **more):
    return box(material, center, diameter, shape=SPHERE, **more)


def sheet(material, center, side, turn=UP, **more):
    return box(material, center, side / 2, turn, QUAD, **more)


def pane(material=GLASS, height=1.0, thickness=0.01, side=6.0, turn=(0, 0, 0), **more):
    return box(material, (0, height, 0), (side, thickness, side), turn, **more)


def floor(material=GREY, side=8.0, **more):
    return sheet(material, (0, 0, 0), side, **more)


def panel(center, side, turn=DOWN, **more):
    """An emissive square of about 1 candela."""
    return sheet(Material.emitter((side**-2,) * 3), center, side, turn, **more)


def point(position, **more):
    return PointLight(position=position, intensity=WHITE, **more)


def sun(degrees=0.0, **more):
    """A sun of 1 lux, which shines towards -x at that angle from the vertical."""
    angle = np.radians(degrees)
    return DirectionalLight(direction=(-np.sin(angle), -np.cos(angle), 0), irradiance=WHITE, **more)


def tinted(material, transmittance, distance=1.0):
    return replace(material, attenuation_color=(transmittance,) * 3, attenuation_distance=distance)


def lathe(profile, sides=48, is_smooth=True):
    """Turn (radius, height) pairs about the y axis. Going up, the profile's outside is away from the axis."""
    profile = np.asarray(profile, float)
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)

    def turned(pairs):
        radii, heights = pairs.T[:, :, None]
        coordinates = np.broadcast_arrays(radii * np.cos(angles), heights, -radii * np.sin(angles))
        return np.stack(coordinates, axis=-1).reshape(-1, 3)

    rings, columns = np.mgrid[: len(profile) - 1, :sides]
    a, b = rings * sides + columns, rings * sides + (columns + 1) % sides
    triangles = np.stack([a, b, b + sides, a, b + sides, a + sides], axis=-1).reshape(-1, 3)
    normals = np.gradient(profile, axis=0) @ [(0, -1), (1, 0)]
    normals[profile[:, 0] == 0, 0] = 0
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    return Mesh(turned(profile), triangles, turned(normals) if is_smooth else None)


def arc(radius, start=0, end=180, steps=24):
    """A circle's profile, by degrees from its bottom."""
    angles = np.radians(np.linspace(start, end, steps + 1))
    return radius * np.c_[np.sin(angles), -np.cos(angles)].round(12)


def joined(*meshes):
    starts = np.cumsum([0] + [len(mesh.positions) for mesh in meshes])
    return Mesh(
        np.concatenate([mesh.positions for mesh in meshes]),
        np.concatenate([mesh.triangles + start for mesh, start in zip(meshes, starts, strict=False)]),
        None if meshes[0].normals is None else np.concatenate([mesh.normals for mesh in meshes]),
    )


def shell(thickness, end=180):
    """A hollow ball of diameter 1, or with a lower `end` the bottom part of one."""
    outer, inner = arc(0.5, end=end), arc(0.5 - thickness, end=end)[::-1]
    rim = [lathe([outer[-1], inner[0]])] if end < 180 else []
    return joined(lathe(outer), lathe(inner), *rim)


# It is 1 high, and its bowl is thick at the bottom.
GOBLET = lathe(
    [
        *[(0, 0), (0.25, 0), (0.25, 0.02), (0.04, 0.06), (0.03, 0.4), (0.2, 0.5), (0.3, 0.7), (0.28, 1)],
        *[(0.26, 1), (0.27, 0.72), (0.17, 0.56), (0, 0.5)],
    ],
    sides=16,
    is_smooth=False,
)


def from_above(x=0.0, width=1.0, height=0.01):
    """An orthographic view of a square of the floor, with +x to the right, from below all else."""
    return Camera(eye=(x, height, 0), look_at=(x, -1, 0), up=(0, 0, -1), view_height=width)


# A speck under the floor, which casts no caustic, so that these tests share one set of kernels.
_SPECK = ball(replace(THIN_GLASS, specular=0.0), (0, -0.5, 0), 1e-3)


def lit(*objects, lights=(), camera=None, **more):
    return scene_of(*objects, _SPECK, lights=lights, camera=camera or from_above(), **more)


def brightness(scene, side=16, spp=64, **settings):
    return render(scene, resolution=(side, side), spp=spp, **settings).mean(axis=2, dtype=float)


def irradiance(scene, **settings):
    """Give the image of the lux on a floor of `SOOT`."""
    return brightness(scene, **settings) * np.pi / SOOT_ALBEDO


def floor_points(camera, side=16):
    """Give the middle of each pixel of a view `from_above`."""
    offsets = ((np.arange(side) + 0.5) / side - 0.5) * camera.view_height
    x, z = np.meshgrid(camera.eye[0] + offsets, offsets)
    return np.stack([x, 0 * x, z], axis=-1)


def from_point(position, points):
    """Give the lux on the floor from a point of 1 candela."""
    return position[1] / np.linalg.norm(np.subtract(position, points), axis=-1) ** 3


def reflectance(cosine, ior=1.5):
    """Apply Fresnel's equations for unpolarised light."""
    refracted = np.sqrt(np.maximum(1 - (1 - np.square(cosine)) / ior**2, 0))
    across = (cosine - ior * refracted) / (cosine + ior * refracted)
    along = (ior * cosine - refracted) / (ior * cosine + refracted)
    return (across**2 + along**2) / 2


def through_slabs(cosine, count=1, ior=1.5):
    """Give the transmittance of clear slabs, with all reflections between their faces (Stokes 1862)."""
    reflected = reflectance(cosine, ior)
    return (1 - reflected) / (1 + (2 * count - 1) * reflected)


def tiles(image, count=2):
    rows, columns = image.shape
    return image.reshape(count, rows // count, count, columns // count).mean(axis=(1, 3))


@contextmanager
def planned(**changes):
    """Run the pilot only once, and overrule it: a mean needs fewer photons than a picture does."""
    run_pilot = photon_mapper.run_pilot
    plans = []

    def plan(*given):
        plans[:] = plans or [replace(run_pilot(*given), **changes)]
        return plans[0]

    with patch.object(photon_mapper, "run_pilot", plan):
        yield


def evenly(count, side=0.25, per_gather=1.0):
    """Do without the pilot, and spread each map's photons over all casters."""
    plan = PhotonPlan(LearntEmission(), count, side, per_gather)
    return patch.object(photon_mapper, "run_pilot", return_value=plan)


def without_photons():
    return evenly(0)


def periscope(first=MIRROR, **more):
    """Two mirrors and a roof, which let only light from above (-3, 2, 0) reach the origin, 5 further on."""
    aslant = euler_rotation((0, 0, -45)) @ euler_rotation(UP)
    return (
        SceneObject(QUAD, first, placement((-3, 2, 0), 0.6, aslant), **more),
        SceneObject(QUAD, MIRROR, placement((0, 2, 0), 0.6, aslant)),
        sheet(SOOT, (-2.5, 1, 0), 4),
    )


def block(material=GLASS, **more):
    """It is 1 thick, and too narrow to be a pane."""
    return box(material, (0, 0.8, 0), (2, 1, 2), **more)
