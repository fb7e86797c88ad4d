"""Lenses for the tests."""

from core.formats.lenses import shipped_lens
from core.scene import Camera
from core.scene.lens import LensSurface, Prescription

DOUBLE_GAUSS, WIDE_ANGLE = shipped_lens("double-gauss"), shipped_lens("wide-angle")
SINGLET_TABLE = "# A singlet behind its stop.\n0 2 0 10\n50 5 1.5 20\n-50 0 1 20\n"


def singlet(front=50.0, back=-50.0, thickness=5.0, index=1.5):
    rows = [(0, 2, 1, 10), (front, thickness, index, 20), (back, 0, 1, 20)]
    return Prescription(tuple(LensSurface(*row) for row in rows))


def looking_down_z(lens, **fields):
    """At the origin, with +x on its right, and focused at 2 unless `fields` say otherwise."""
    return Camera(eye=(0, 0, 0), look_at=(0, 0, -2), lens=lens, **fields)
