"""Warps from the unit square to simple shapes, and the weight of multiple importance sampling."""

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
    """Sample the unit disk uniformly, with pdf 1 / π by area."""
    return sqrt(u.x) * on_circle(u.y)


@func
def in_triangle(u: vec2) -> vec2:
    """Sample a triangle uniformly by area. Returns the barycentric coordinates of its last two vertices."""
    return sqrt(u.x) * vec2(1.0 - u.y, u.y)


@func
def cosine_hemisphere(u: vec2) -> vec3:
    """Sample the hemisphere around +z, with pdf z / π by solid angle."""
    return vec3(in_disk(u), sqrt(1.0 - u.x))


@func
def on_cap(height: float, u: vec2) -> vec3:
    """Sample the spherical cap above z = 1 - height uniformly, with pdf 1 / (2π · height) by solid angle."""
    drop = u.x * height
    return vec3(safe_sqrt(drop * (2.0 - drop)) * on_circle(u.y), 1.0 - drop)


@func
def power_heuristic(pdf: float, other_pdf: float) -> float:
    """Give the MIS weight of a sample that was drawn with `pdf` (Veach and Guibas 1995).

    Both pdfs must have the same measure.
    """
    ratio = min(other_pdf / pdf, 1e18)
    return 1.0 / (1.0 + ratio * ratio)
