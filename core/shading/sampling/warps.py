"""From uniform numbers to points on simple shapes."""

from math import pi, tau

from core.device import func
from core.device.intrinsics import sqrt
from core.device.language import cos, sin, vec2, vec3
from core.device.math import safe_sqrt


@func
def on_circle(u: float) -> vec2:
    angle = tau * u - pi  # The fast sine is most accurate around zero.
    return vec2(cos(angle), sin(angle))


@func
def in_disk(u: vec2) -> vec2:
    return sqrt(u.x) * on_circle(u.y)


@func
def in_triangle(u: vec2) -> vec2:
    """The weights of the second and third corners."""
    return sqrt(u.x) * vec2(1.0 - u.y, u.y)


@func
def cosine_hemisphere(u: vec2) -> vec3:
    """Around +z, with pdf z / π."""
    return vec3(in_disk(u), sqrt(1.0 - u.x))


@func
def on_cap(height: float, u: vec2) -> vec3:
    """Uniform on the top of the unit sphere, down to z = 1 - height, with pdf 1 / (2π · height)."""
    drop = u.x * height
    return vec3(safe_sqrt(drop * (2.0 - drop)) * on_circle(u.y), 1.0 - drop)


@func
def power_heuristic(pdf: float, other_pdf: float) -> float:
    """The share of a sample that the other technique could have made too (Veach and Guibas 1995)."""
    ratio = min(other_pdf / pdf, 1e18)
    return 1.0 / (1.0 + ratio * ratio)
