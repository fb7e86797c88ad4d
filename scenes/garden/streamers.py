"""Carp streamers in a wind along +X. The carp are skinned, the ribbons morph, and the wheels turn."""

from dataclasses import replace

import numpy as np

from core.scene import SPHERE, Material, Mesh, SceneObject, Texture
from core.scene.animation import Binding, Clip, Keys, ModelAnimation, Rig, RiggedParts, Skin, Track
from core.scene.animation.rig import NO_PARENT
from core.scene.arrays import Color, Floats
from core.scene.deformation import Deformer, Influences, Pose
from core.scene.transforms import compose, euler_rotation, quaternion_rotation
from scenes.modelling.meshes import box, merge, repeated, smooth_grid
from scenes.modelling.placing import at
from scenes.modelling.sweeps import lathe, tube
from scenes.modelling.textures import color_texture, mix, palette_texture, texel_centres
from scenes.modelling.vectors import vectors

SECONDS = 4  # Of the loop. Every wave has a whole number of periods in it.
TIMES = np.linspace(0, SECONDS, 30 * SECONDS + 1)
HEIGHT = 7.0
JOINTS = 12  # Along each carp.
TETHER = 0.35  # From the pole to a mouth.
# The height, the length and the colour of each carp.
CARP = (5.6, 3.7, (0.015, 0.02, 0.05)), (4.4, 3.1, (0.75, 0.03, 0.02)), (3.4, 2.5, (0.02, 0.2, 0.7))
RIBBONS = (0.02, 0.3, 0.7), (0.8, 0.04, 0.03), (0.9, 0.65, 0.03), (0.88, 0.88, 0.85), (0.03, 0.45, 0.15)
WHITE, GOLD = (0.88, 0.86, 0.8), (0.9, 0.6, 0.12)
BRASS = Material.metal((0.95, 0.72, 0.3), 0.3, "brass")
WOOD = Material(name="pole", base_color=(0.45, 0.3, 0.14), roughness=0.55)


class _Rigger:
    """It gathers nodes, which rest at their first keys."""

    def __init__(self) -> None:
        self.tracks: list[Track] = []
        self._parents: list[int] = []
        self._transforms: list[Floats] = []

    def node(self, parent: int, translation: tuple[float, float, float], turns: Floats) -> int:
        """Add one that turns by these rotation vectors, in radians, at `TIMES`."""
        angles = np.linalg.norm(turns, axis=1, keepdims=True)
        quaternions = np.c_[turns * np.sinc(angles / (2 * np.pi)) / 2, np.cos(angles / 2)]
        self.tracks.append(Track("node", len(self._parents), "rotation", Keys(TIMES, quaternions)))
        self._parents.append(parent)
        self._transforms.append(compose(translation, quaternion_rotation(quaternions[0]), (1, 1, 1)))
        return len(self._parents) - 1

    def rig(self) -> Rig:
        clip = Clip("breeze", tuple(self.tracks))
        return Rig(parents=np.array(self._parents), transforms=np.array(self._transforms), clips=(clip,))


def carp_streamers(rng: np.random.Generator, detail: float = 1.0) -> RiggedParts:
    """`detail` multiplies the triangles of the carp."""
    rigger = _Rigger()
    skins = [_spine(rigger, rng, height, length) for height, length, _ in CARP]
    spins = np.outer(TIMES / SECONDS, (0, 0, 2 * np.pi))
    wheels = [rigger.node(NO_PARENT, (0, HEIGHT, z), turns * spins) for z, turns in ((0.12, -3), (-0.12, 2))]
    hoop = rigger.node(NO_PARENT, (0, HEIGHT - 0.55, 0), vectors(0, 0.1 * _wave(1, 0), 0.04 * _wave(2, 1)))
    weights = np.stack([_wave(periods, phase) for periods in (5, 8) for phase in (0, -np.pi / 2)], axis=1)
    rigger.tracks.append(Track("node", hoop, "weights", Keys(TIMES, weights)))
    rig = rigger.rig()
    rest = rig.rest.transforms

    bound: list[tuple[SceneObject, Binding | None]] = []
    for skin, (_, length, color) in zip(skins, CARP, strict=True):
        mesh = _carp(length, detail)
        deformer = _along_spine(mesh, length)
        cloth = Material(name="carp", base_color=(1, 1, 1), roughness=0.55, base_color_texture=_scales(color))
        posed = SceneObject(mesh, pose=Pose(deformer, joints=rest[skin.joints] @ skin.inverse_binds))
        binding = Binding(rig, int(skin.joints[0]), offset=None, deformer=deformer, skin=skin)
        bound.append((SceneObject(posed.posed_shape, cloth, name="carp"), binding))

    mesh, deformer = _ribbons()
    silk = Material(
        name="ribbons", base_color=(1, 1, 1), roughness=0.5, base_color_texture=palette_texture(*RIBBONS)
    )
    ribbons = SceneObject(mesh, pose=Pose(deformer, weights[0])).posed_shape
    bound.append((SceneObject(ribbons, silk, rest[hoop], "ribbons"), Binding(rig, hoop, deformer=deformer)))

    wheel = _wheel()
    bound += [(SceneObject(wheel, BRASS, rest[node], "wheel"), Binding(rig, node)) for node in wheels]
    pole = lathe([(0.16, 0), (0.16, 0.5), (0.075, 0.6), (0.04, HEIGHT + 0.5)])
    bound.append((SceneObject(pole, WOOD, name="pole"), None))
    bound.append((SceneObject(SPHERE, BRASS, at(y=HEIGHT + 0.6, scale=0.24), "finial"), None))
    parts, bindings = zip(*bound, strict=True)
    return RiggedParts(parts, ModelAnimation(rig=rig, objects=bindings))


def _wave(periods: int, phase: float) -> Floats:
    return np.asarray(np.sin(2 * np.pi * periods * TIMES / SECONDS - phase))


def _spine(rigger: _Rigger, rng: np.random.Generator, height: float, length: float) -> Skin:
    """Add a chain of joints, down which waves travel and grow."""
    step = length / (JOINTS - 1)
    sway, flutter, gust = rng.uniform(0, 2 * np.pi, 3)
    turns = vectors(0.15 * _wave(2, sway), 0.14 * _wave(1, gust), 0.07 * _wave(1, flutter) - 0.04)
    joints = [rigger.node(NO_PARENT, (0, height, 0), turns)]
    for number in range(1, JOINTS):
        strength = 0.04 + 0.2 * number / JOINTS
        sideways = strength * _wave(4, sway + 0.65 * number)
        upwards = 0.55 * strength * _wave(3, flutter + 0.6 * number) - 0.008
        turns = vectors(0.05 * _wave(3, gust + 0.4 * number), sideways, upwards)
        joints.append(rigger.node(joints[-1], (step + TETHER * (number == 1), 0, 0), turns))
    places = np.r_[0, TETHER + step * np.arange(1, JOINTS)]
    return Skin(np.array(joints), np.array([at(x=-place) for place in places]))


def _along_spine(mesh: Mesh, length: float) -> Deformer:
    """Weigh each vertex's four nearest joints by a cubic B-spline, so that it bends without creases."""
    along = (mesh.positions[:, :1] - TETHER) / length * (JOINTS - 1) - 0.5
    joints = np.floor(along) + np.arange(-1, 3)
    distances = abs(joints - along)
    weights = (2 - distances).clip(0) ** 3 - 4 * (1 - distances).clip(0) ** 3
    influences = Influences(joints.clip(0, JOINTS - 1).astype(int), weights).normalized()
    return Deformer(mesh.positions, mesh.normals, influences=influences)


def _carp(length: float, detail: float) -> Mesh:
    """Make a sleeve along +X, with an open mouth and a forked tail, and the cords that hold it."""
    u = np.linspace(0, 1, round(128 * detail**0.5))[:, None]
    v = np.linspace(0, 1, round(48 * detail**0.5) + 1)
    up, across = np.cos(2 * np.pi * v), np.sin(2 * np.pi * v)
    tail = (u - 0.8).clip(0) / 0.2
    body = 0.045 + 0.085 * np.sin(np.pi * (u / 0.9).clip(0, 1) ** 0.62)
    dorsal_fin = 0.05 * np.exp(-(((u - 0.46) / 0.11) ** 4)) * up.clip(0) ** 60
    lower_fins = 0.04 * np.exp(-(((u - 0.62) / 0.05) ** 2)) * (-up).clip(0) ** 40
    ripples = 0.0025 * u * np.sin(46 * u + 5 * up)
    height = body + dorsal_fin + lower_fins + 0.085 * tail**1.6
    width = (0.8 * body + ripples) * (1 - 0.85 * tail)
    x = u - 0.08 * tail**2 * (1 - up**2)
    sleeve = smooth_grid(length * vectors(x, height * up, width * across) + (TETHER, 0, 0), vectors(u, v))

    rim = length * 0.045 * np.array([(0, 1, 0), (0, -0.5, 0.7), (0, -0.5, -0.7)]) + (TETHER, 0, 0)
    cords = tube(np.linspace(0, 1, 3)[:, None] * rim[:, None], 0.004, sides=4)
    return merge(sleeve, replace(cords, uvs=np.zeros((len(cords.positions), 2))))


def _scales(color: Color) -> Texture:
    """Paint a carp. u runs from the mouth to the tail, and v from the back, round the belly, to the back."""
    u, v = texel_centres(768)
    down = 1 - abs(1 - 2 * v)

    # Each scale lies over those behind it, and has a pale rim.
    rows = 14 * down
    columns = 40 * u
    radius = np.ones_like(u)
    for back in (1, 0, -1):
        column = np.floor(columns) + back
        distance = (
            np.hypot((columns - column) / 1.9, 1.25 * ((rows / 2 + column / 2) % 1 - 0.5) * 1.15) / 0.72
        )
        radius = np.where(distance < 1, distance, radius)
    image = mix(color, WHITE, (radius - 0.78).clip(0, 0.05) / 0.05)
    image = mix(image, GOLD, (radius > 0.62) * (radius < 0.7) * 0.8)
    image = mix(image, WHITE, ((down - 0.8) / 0.04).clip(0, 1))

    # The fins have rays, and the head has a gill, an eye and a lip.
    image = mix(image, mix(color, WHITE, 1.0 * (np.sin(70 * down) > 0.55)), 1.0 * (u > 0.8))
    image = mix(image, mix(color, WHITE, 1.0 * (np.sin(330 * u) > 0.55)), 1.0 * (down < 0.075))
    gill = u - 0.15 - 0.05 * np.sin(np.pi * down)
    image = mix(image, color, 1.0 * (gill < 0))
    image = mix(image, WHITE, 1.0 * (abs(gill) < 0.005))
    image = mix(image, GOLD, 1.0 * (abs(gill + 0.016) < 0.004) + (u < 0.014))
    eye = np.hypot((u - 0.085) / 0.04, (down - 0.42) / 0.14)
    for size, ring in ((1.0, WHITE), (0.8, GOLD), (0.66, WHITE), (0.48, (0.01, 0.01, 0.01))):
        image = mix(image, ring, 1.0 * (eye < size))
    return color_texture(image)


def _ribbons() -> tuple[Mesh, Deformer]:
    """Make ribbons round a hoop. A sine and a cosine for each of two waves make those travel."""
    number = np.arange(2 * len(RIBBONS))[:, None, None]
    along = np.linspace(0, 1, 64)[:, None]
    angle = 2 * np.pi * (number + np.linspace(0, 1, 3)) / len(number)
    radius = 0.17 * (1 + 0.6 * along) * np.minimum(0.1 + along / 0.06, 1)
    middle = 2 * np.pi * (number + 0.5) / len(number)
    angle = middle + (angle - middle) * (1 - 0.5 * along)
    points = vectors(3.6 * along, radius * np.cos(angle) - 0.12 * along**2, radius * np.sin(angle))
    uvs = vectors(number % len(RIBBONS) / (len(RIBBONS) - 1) * (63 / 64) + 1 / 128, 0.5)
    mesh = smooth_grid(points, uvs)

    steps = []
    for waves, direction in ((1.7, (0, 0.1, 0.2)), (2.9, (0, 0.09, -0.05))):
        phase = 2 * np.pi * waves * along + 2.4 * number * along
        steps += [(along**1.3 * wave(phase) + 0 * angle)[..., None] * direction for wave in (np.cos, np.sin)]
    normals = [np.asarray(smooth_grid(points + step).normals) - np.asarray(mesh.normals) for step in steps]
    targets = np.reshape(steps, (len(steps), -1, 3))
    return mesh, Deformer(
        mesh.positions, mesh.normals, position_targets=targets, normal_targets=np.array(normals)
    )


def _wheel() -> Mesh:
    """Make a wheel of arrows about Z."""
    vane = repeated(box((-0.045, 0.22, -0.002), (0.045, 0.42, 0.002)), [at(turn=35)])
    arrow = merge(box((-0.006, 0, -0.006), (0.006, 0.42, 0.006)), vane)
    return repeated(arrow, [compose((0, 0, 0), euler_rotation((0, 0, 45 * n)), (1, 1, 1)) for n in range(8)])
