"""A camera that moves like the one in Unreal's editor. It knows nothing of windows."""

import math
from dataclasses import dataclass, replace

import numpy as np

from core.scene import Camera
from core.scene.arrays import Floats, Vector, as_vector
from core.scene.transforms import axis_rotation

TURN_PER_PIXEL = math.radians(0.2)
SECONDS_TO_CROSS_SCENE = 5.0
SECONDS_PER_PIXEL = 0.005  # Walking by a pixel goes as far as flying for this long.
SECONDS_PER_NOTCH = 0.15  # Likewise for a notch of the wheel.
DOLLY_PER_PIXEL = 0.005  # The share of the distance to the pivot.
ZOOM_PER_NOTCH = 1.15
SPEED_PER_NOTCH = 1.25
SHIFT_FACTOR = 3.0
EASING_SECONDS = 0.15  # In which flight reaches the velocity that the keys ask for, or stops.
FRAMING_MARGIN = 1.1
SPEED_FACTORS = (1e-3, 1e2)
PIVOT_DISTANCES = (1e-4, 1e3)  # In scene sizes.


@dataclass(frozen=True, kw_only=True)
class Controls:
    """What the user did to the view during one frame."""

    seconds: float = 0.0
    drag: tuple[float, float] = (0.0, 0.0)  # Pixels, right and down.
    wheel: float = 0.0  # Notches away from the user.
    left: bool = False
    middle: bool = False
    right: bool = False
    alt: bool = False
    shift: bool = False
    keys: Vector = (0.0, 0.0, 0.0)  # Right, up and forward, each -1, 0 or 1.
    view_height: float = 720.0  # Pixels.
    pivot: Vector | None = None  # Of an orbit, in place of the camera's `look_at`.

    @property
    def flies(self) -> bool:
        return self.right and not self.alt

    @property
    def orbits(self) -> bool:
        return self.left and self.alt and not (self.middle or self.right)


class _Easing:
    """A velocity that goes over to each new goal along a straight ramp."""

    def __init__(self) -> None:
        self._velocity: Floats = np.zeros(3)
        self._goal: Floats = np.zeros(3)
        self._seconds_left = 0.0

    def travel(self, goal: Floats, seconds: float) -> Floats:
        """The exact integral of the velocity, which is therefore the same at any frame rate."""
        if not np.array_equal(goal, self._goal):
            self._goal = goal
            self._seconds_left = EASING_SECONDS
        start = self._velocity
        ramp = min(seconds, self._seconds_left)
        if ramp < self._seconds_left:
            self._velocity = start + (goal - start) * ramp / self._seconds_left
        else:
            self._velocity = goal
        self._seconds_left -= ramp
        return (start + self._velocity) / 2 * ramp + goal * (seconds - ramp)


class FlyCamera:
    """Moves a `Camera` by mouse and keys. Its `look_at` travels with it."""

    def __init__(self, home: Camera, scene_size: float) -> None:
        self._easing = _Easing()
        self._eye = home.eye
        self.scene_size = scene_size or 1.0
        self.speed = self.scene_size / SECONDS_TO_CROSS_SCENE  # In scene units a second.
        self.speeds = self.speed * SPEED_FACTORS[0], self.speed * SPEED_FACTORS[1]  # Its limits.
        # A glTF camera's `up` tilts with its view, and turning about that would tip the horizon.
        # Only an `up` with nothing of +Y in it speaks of a world with another vertical.
        up = np.divide(home.up, np.linalg.norm(home.up))
        self._vertical: Floats = np.array([0.0, 1.0, 0.0]) if up[1] > 1e-3 else up

    def move(self, camera: Camera, controls: Controls) -> Camera:
        """Where one frame of input takes `camera`. Without any motion, that is an equal camera."""
        if camera.eye != self._eye:  # It has been put somewhere else, where it must not glide on.
            self._easing = _Easing()
        if any(controls.drag):
            camera = self._drag(camera, controls)
        if controls.wheel and controls.flies:
            self.speed = float(np.clip(self.speed * SPEED_PER_NOTCH**controls.wheel, *self.speeds))
        elif controls.wheel and camera.view_height:  # Coming closer would change nothing, so it zooms.
            least, most = (self.scene_size * limit for limit in PIVOT_DISTANCES)
            height = np.clip(camera.view_height * ZOOM_PER_NOTCH**-controls.wheel, least, most)
            camera = replace(camera, view_height=float(height))
        elif controls.wheel:
            camera = self._fly(camera, np.array([0, 0, controls.wheel * SECONDS_PER_NOTCH]))
        if (seconds := self._easing.travel(_throttle(controls), controls.seconds)).any():
            camera = self._fly(camera, seconds)
        self._eye = camera.eye
        return camera

    def frame(self, camera: Camera, centre: Floats, radius: float, aspect: float) -> Camera:
        """Look at a sphere in the same direction, from where it fills an image of that aspect."""
        radius = FRAMING_MARGIN * max(radius, self.scene_size * PIVOT_DISTANCES[0])
        narrowing = min(aspect, 1.0)
        if camera.view_height:
            camera = replace(camera, view_height=2 * radius / narrowing)
            distance = max(math.dist(camera.eye, camera.look_at), radius)
        else:
            half_angle = math.atan(narrowing * math.tan(math.radians(camera.vertical_angle) / 2))
            distance = max(radius / math.sin(half_angle), _nearest_pivot(camera))
        right, up, forward = camera.basis()
        off_axis = np.dot(camera.view_center, (right, up)) * (1 if camera.view_height else distance)
        pivot = centre - off_axis
        return replace(camera, eye=as_vector(pivot - distance * forward), look_at=as_vector(pivot))

    def _drag(self, camera: Camera, controls: Controls) -> Camera:
        dx, dy = controls.drag
        if controls.middle or (controls.left and controls.right):
            return _pan(camera, dx / controls.view_height, dy / controls.view_height)
        if controls.right and controls.alt:
            return self._dolly(camera, dx - dy)
        if controls.right:
            return self._turn(camera, dx, dy, pivot=camera.eye)
        if controls.orbits:
            return self._turn(camera, dx, dy, pivot=controls.pivot or camera.look_at)
        if controls.left:
            return self._walk(self._turn(camera, dx, 0, pivot=camera.eye), -dy)
        return camera

    def _fly(self, camera: Camera, seconds: Floats) -> Camera:
        """Go right, up and forward, each as far as in that many seconds at full speed."""
        right, _, forward = camera.basis()
        return _shift(camera, self.speed * seconds @ np.array([right, self._vertical, forward]))

    def _walk(self, camera: Camera, pixels: float) -> Camera:
        ahead = np.cross(self._vertical, camera.basis()[0])
        return _shift(camera, ahead * pixels * SECONDS_PER_PIXEL * self.speed)

    def _turn(self, camera: Camera, dx: float, dy: float, pivot: Vector) -> Camera:
        """Pitch and yaw about `pivot`. The up vector turns too, so the poles are no special case."""
        right, up, forward = camera.basis()
        pitch = math.atan2(forward @ self._vertical, up @ self._vertical)
        new_pitch = np.clip(pitch - dy * TURN_PER_PIXEL, -math.pi / 2, math.pi / 2)
        yaw = axis_rotation(self._vertical, -dx * TURN_PER_PIXEL)
        rotation = yaw @ axis_rotation(right, new_pitch - pitch)
        eye, look_at = (pivot + rotation @ np.subtract(p, pivot) for p in (camera.eye, camera.look_at))
        return replace(camera, eye=as_vector(eye), look_at=as_vector(look_at), up=as_vector(rotation @ up))

    def _dolly(self, camera: Camera, pixels: float) -> Camera:
        """Approach the pivot by a share of the distance, so as never to pass it."""
        distance = math.dist(camera.eye, camera.look_at)
        nearest, farthest = (self.scene_size * limit for limit in PIVOT_DISTANCES)
        nearest = max(nearest, _nearest_pivot(camera))
        wanted = distance * math.exp(-pixels * DOLLY_PER_PIXEL)
        distance = np.clip(wanted, min(nearest, distance), max(farthest, distance))
        return replace(camera, eye=as_vector(camera.look_at - distance * camera.basis()[2]))


def _throttle(controls: Controls) -> Floats:
    """The velocity that the keys ask for, as a multiple of the speed. A diagonal is no faster."""
    if not (controls.flies and any(controls.keys)):
        return np.zeros(3)
    factor = SHIFT_FACTOR if controls.shift else 1
    return np.array([factor * key / math.hypot(*controls.keys) for key in controls.keys])


def _nearest_pivot(camera: Camera) -> float:
    """Without a focus of its own, a lens keeps `look_at` sharp, so it must reach that, rounding and all."""
    return 1.001 * camera.nearest_focus if camera.focus is None else 0.0


def _pan(camera: Camera, dx: float, dy: float) -> Camera:
    """Slide by shares of the view's height, measured at the pivot."""
    right, up, _ = camera.basis()
    distance = math.dist(camera.eye, camera.look_at)
    height = camera.view_height or 2 * distance * camera.half_height
    return _shift(camera, height * (dx * right - dy * up))


def _shift(camera: Camera, offset: Floats) -> Camera:
    return replace(camera, eye=as_vector(camera.eye + offset), look_at=as_vector(camera.look_at + offset))
