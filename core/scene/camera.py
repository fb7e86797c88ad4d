"""Where the picture is taken from."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, cast, get_args

import numpy as np

from core.errors import SceneError
from core.scene.arrays import Floats, Vector, as_vector
from core.scene.calibration import Convention, intrinsic_fields, intrinsic_matrix, pose_fields, pose_matrix
from core.scene.checks import (
    LARGEST,
    check_number,
    check_positive,
    settle_number,
    settle_scalar,
    settle_vector,
)
from core.scene.lens import Focusing, Prescription
from core.scene.lens.distortion import distortion

IdealLens = Literal["pinhole", "thin"]
Lens = IdealLens | Prescription
IDEAL_LENSES: tuple[IdealLens, ...] = get_args(IdealLens)

# The least and the greatest of each.
FOCAL_LENGTHS = (0.1, 1e5)
SENSOR_HEIGHTS = (0.1, 1e3)
F_NUMBERS = (0.1, 128.0)
BLADES = (3, 32)
UNITS_PER_METER = (1e-6, 1e9)
SHIFTS = (-100.0, 100.0)

F_NUMBER_ROUNDING = 1.05  # A lens that is sold as f/2 may measure f/2.1.
# The keys and flags that a real lens overrules, and what serves in place of each.
UNUSED_BY_A_REAL_LENS = {"fovy": "sensor_height", "focal_length": "sensor_height", "aperture": "f_number"}


class _UnstatedLens(str):
    """A lens that nobody chose: it is a pinhole until the camera has an aperture, and then a thin lens."""


UNSTATED_LENS = cast(IdealLens, _UnstatedLens("pinhole"))


@dataclass(frozen=True, kw_only=True)
class Camera:
    """A camera in world space.

    The view and the aperture can each be given in the scene's terms, or in a photographer's, which then take
    their place. A real lens has a focal length and a stop of its own, so of these it heeds only `f_number`.
    """

    eye: Vector  # Of a real lens, the centre of the entrance pupil.
    look_at: Vector
    up: Vector = (0.0, 1.0, 0.0)

    fov_y: float = 45.0  # The full vertical angle, in degrees.
    focal_length: float | None = None  # In millimetres, in place of `fov_y`.
    view_height: float | None = None  # If set, the view is orthographic and this high, and `fov_y` is unused.
    sensor_height: float = 24.0  # In millimetres. Its width follows the image's aspect.
    shift: tuple[float, float] = (0.0, 0.0)  # Lens shift: the view moves right and up, by picture heights.

    lens: Lens = UNSTATED_LENS  # Unless it is given, an `aperture` or an `f_number` makes it "thin".
    aperture: float = 0.0  # The radius of a thin lens; a pinhole ignores it.
    f_number: float | None = None  # In place of `aperture`. Without it, a real lens is wide open.
    blades: int = 0  # 0 for a round aperture.
    blade_rotation: float = 0.0  # In degrees, anticlockwise from a corner at the top.
    focus: float | None = None  # The distance to the plane of focus; None keeps `look_at` sharp.
    units_per_meter: float = 1.0  # It relates the millimetres to the scene.

    near: float = 0.0  # The depth of the near plane. The camera sees nothing before it.
    aspect: float | None = None  # Width over height, where the file states one.
    name: str = ""

    def __post_init__(self) -> None:
        for name in ("fov_y", "aperture", "blades", "blade_rotation", "near"):
            settle_scalar(self, name, name)
        for name in ("view_height", "f_number", "focus", "aspect"):
            if getattr(self, name) is not None:
                settle_scalar(self, name, name)
        if isinstance(self.lens, _UnstatedLens) and (self.aperture or self.f_number):
            object.__setattr__(self, "lens", "thin")
        self._check_view()
        self._check_lens()
        if self.real_lens:
            self._check_real_lens(self.real_lens)

    @property
    def real_lens(self) -> Prescription | None:
        return self.lens if isinstance(self.lens, Prescription) else None

    @property
    def files(self) -> tuple[Path, ...]:
        """The file of its lens, if it has one."""
        return (self.real_lens.file,) if self.real_lens and self.real_lens.file else ()

    @property
    def lens_settings(self) -> tuple[object, ...]:
        """What a photographer sets, and flying leaves alone."""
        lens = self.files or lens_name(self.lens)  # A file that changes on disk is still the same choice.
        opening = self.aperture, self.f_number, self.blades, self.blade_rotation
        view = self.focal_length, self.sensor_height, self.shift
        return lens, *opening, *view, self.focus, self.units_per_meter

    @property
    def units_per_millimeter(self) -> float:
        return self.units_per_meter / 1000

    @property
    def focus_distance(self) -> float:
        return math.dist(self.eye, self.look_at) if self.focus is None else self.focus

    @property
    def nearest_focus(self) -> float:
        return self.real_lens.nearest_focus * self.units_per_millimeter if self.real_lens else 0.0

    @property
    def effective_focal_length(self) -> float:
        """The focal length in millimetres, however the view is given."""
        if self.real_lens:
            return self.real_lens.focal_length
        return self.focal_length or self.sensor_height / 2 / math.tan(math.radians(self.fov_y) / 2)

    @property
    def aperture_radius(self) -> float:
        """The radius of a thin lens in scene units, however it is given."""
        if self.f_number is None:
            return self.aperture
        return self.effective_focal_length / (2 * self.f_number) * self.units_per_millimeter

    @property
    def half_height(self) -> float:
        """Half the picture's height at distance 1. It leaves out the distortion of a real lens."""
        if self.real_lens:
            return self.sensor_height / 2 / self.focusing(self.real_lens).scale
        if self.focal_length:
            return self.sensor_height / 2 / self.focal_length
        return self.view_height / 2 if self.view_height else math.tan(math.radians(self.fov_y) / 2)

    @property
    def view_center(self) -> tuple[float, float]:
        """How far the middle of the picture is to the right of the axis and above it, at distance 1."""
        height = 2 * self.half_height
        return height * self.shift[0], height * self.shift[1]

    @property
    def vertical_angle(self) -> float:
        """The full angle of a perspective view, in degrees, however it is given, and without shift."""
        if self.real_lens:
            return 2 * math.degrees(distortion(self.real_lens).angle_of(self.half_height))
        return 2 * math.degrees(math.atan(self.half_height)) if self.focal_length else self.fov_y

    @property
    def up_is_along_view(self) -> bool:
        """Whether `up` fails to say which way is up in the image."""
        view = np.subtract(self.look_at, self.eye)
        return math.hypot(*_cross(view, self.up)) <= 1e-6 * math.hypot(*view) * math.hypot(*self.up)

    @staticmethod
    def from_pose(
        pose: Any,
        intrinsics: Any = None,
        resolution: tuple[int, int] | None = None,
        *,
        convention: Convention,
        pixel_center: float = 0.5,
        **fields: Any,
    ) -> "Camera":
        """Make the camera that has this `pose`, and these `intrinsics` if any. `fields` are its others."""
        if intrinsics is not None:
            fields |= intrinsic_fields(intrinsics, resolution, pixel_center)
        return Camera(**pose_fields(pose, convention, fields.get("focus") or 1.0), **fields)

    def pose(self, convention: Convention) -> Floats:
        """Give the 4×4 matrix from camera space to world space.

        Its x is right. With "opencv", y is down and z forward; with "opengl", y is up and z backward.
        """
        return pose_matrix(self.eye, self.basis(), convention)

    def intrinsics(self, resolution: tuple[int, int], pixel_center: float = 0.5) -> Floats:
        """Give the 3×3 matrix from "opencv" camera space to pixels, of which the first has this centre."""
        if self.view_height or self.real_lens:
            raise SceneError("no intrinsics describe an orthographic view, or the distortion of a real lens")
        return intrinsic_matrix(self.half_height, self.shift, resolution, pixel_center)

    def with_lens(self, lens: Lens) -> "Camera":
        """Give the camera with another lens. A real lens makes an orthographic view a perspective one."""
        return replace(self, lens=lens, view_height=self.view_height if isinstance(lens, str) else None)

    def transformed(self, transform: Floats) -> "Camera":
        """Give the camera that sees the same, once a 4×4 matrix has turned, moved and evenly scaled all."""
        linear = transform[:3, :3]
        scale = math.hypot(*linear[:, 0])
        return replace(
            self,
            eye=as_vector(linear @ self.eye + transform[:3, 3]),
            look_at=as_vector(linear @ self.look_at + transform[:3, 3]),
            up=as_vector(linear @ self.up / scale),
            view_height=self.view_height and self.view_height * scale,
            near=self.near * scale,
            aperture=self.aperture * scale,
            focus=self.focus and self.focus * scale,
        )

    def focusing(self, lens: Prescription) -> Focusing:
        return lens.focused_at(self.focus_distance / self.units_per_millimeter)

    def ray(self, x: float, y: float, aspect: float) -> tuple[Floats, Floats]:
        """Give the chief ray's origin and unit direction, in world space, for a point of the picture.

        (0, 0) is its top left corner, and (1, 1) its bottom right.
        """
        right, up, forward = self.basis()
        across = (2 * x - 1) * aspect + 2 * self.shift[0]
        above = 1 - 2 * y + 2 * self.shift[1]
        offset = self.half_height * (across * right + above * up)
        if self.view_height:
            return self.eye + offset, forward
        if self.real_lens and (field := math.hypot(*offset)):
            angle = distortion(self.real_lens).angle_of(field)
            return np.array(self.eye, float), math.cos(angle) * forward + math.sin(angle) * offset / field
        return np.array(self.eye, float), (forward + offset) / math.hypot(1, *offset)

    def basis(self) -> tuple[Floats, Floats, Floats]:
        """Give right, up and forward in world space. An `up` along the view is replaced by a world axis."""
        forward = np.subtract(self.look_at, self.eye) / math.dist(self.eye, self.look_at)
        up = self.up
        if self.up_is_along_view:
            up = (0, 0, -1) if abs(forward[1]) > 0.9 else (0, 1, 0)
        right = _cross(forward, up)
        right /= math.hypot(*right)
        return right, _cross(right, forward), forward

    def _check_view(self) -> None:
        settle_vector(self, "eye", "the eye")
        settle_vector(self, "look_at", "the point to look at")
        settle_vector(self, "up", "the up direction")
        if math.dist(self.eye, self.look_at) < 1 / LARGEST:
            raise SceneError("the eye and the point to look at are the same, so the view has no direction")
        if not 0 < math.radians(self.fov_y) / 2 < math.pi / 2:
            raise SceneError(f"the field of view must be above 0 and below 180 degrees, not {self.fov_y}")
        if self.focal_length is not None:
            settle_number(self, "focal_length", "the focal length in millimetres", *FOCAL_LENGTHS)
        settle_number(self, "sensor_height", "the sensor's height in millimetres", *SENSOR_HEIGHTS)
        settle_vector(self, "shift", "the lens shift", length=2)
        for component in self.shift:
            check_number("the lens shift", component, *SHIFTS)
        if self.view_height is not None:
            check_positive("the height of an orthographic view", self.view_height)
            if self.focal_length or self.real_lens:
                raise SceneError("an orthographic view can have neither a focal length nor a real lens")
        check_number("the near plane", self.near, low=0)
        if self.aspect is not None:
            check_positive("the aspect ratio", self.aspect)

    def _check_lens(self) -> None:
        if not self.real_lens and self.lens not in IDEAL_LENSES:
            raise SceneError(f"the lens must be {', '.join(IDEAL_LENSES)} or a real one, not {self.lens!r}")
        settle_number(self, "units_per_meter", "the number of units in a metre", *UNITS_PER_METER)
        if self.f_number is not None:
            settle_number(self, "f_number", "the f-number", *F_NUMBERS)
        for radius in (self.aperture, self.aperture_radius):
            check_number("the aperture", radius, low=0)
        if self.blades != 0 and self.blades not in range(BLADES[0], BLADES[1] + 1):
            raise SceneError(f"there must be 0 blades, or {BLADES[0]} to {BLADES[1]}, not {self.blades}")
        check_number("the rotation of the blades", self.blade_rotation)
        if self.focus is not None:
            check_positive("the focus distance", self.focus)

    def _check_real_lens(self, lens: Prescription) -> None:
        if self.f_number and self.f_number * F_NUMBER_ROUNDING < lens.widest_f_number:
            raise SceneError(
                f"{lens.name} cannot open to f/{self.f_number:g}: its widest is f/{lens.widest_f_number:.3g}"
            )
        if self.focus_distance < self.nearest_focus:
            subject = "at" if self.focus else "on the point to look at, at"
            enough = 1.001 * self.nearest_focus  # So that the number works as it is printed.
            raise SceneError(
                f"{lens.name} cannot focus {subject} {self.focus_distance:.4g}: its nearest is "
                f"{enough:.4g}, where a metre is {self.units_per_meter:g}"
            )


def lens_name(lens: Lens) -> str:
    return lens if isinstance(lens, str) else lens.name


def _cross(a: Floats | Vector, b: Floats | Vector) -> Floats:
    """Give the cross product. numpy's is many times slower, and a moving camera needs several a frame."""
    (ax, ay, az), (bx, by, bz) = a, b
    return np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx], float)
