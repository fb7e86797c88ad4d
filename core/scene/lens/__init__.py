"""A real lens, on the host (Kolb, Mitchell and Hanrahan 1995).

- `prescription` is its table, and what paraxial optics makes of that.
- `tracing` follows exact rays through it.
- `distortion` and `exit_pupil` are what those rays show. Neither depends on the focus, the sensor or the
  camera's place, so both are worked out once and kept.

Lengths are in millimetres. The origin is the centre of the entrance pupil, which is the camera's eye, and +z
points at the scene. A point of the picture is named by its *field*: where a pinhole would see it, on a plane
at distance 1.
"""

from core.scene.lens.prescription import Focusing, LensSurface, Prescription

__all__ = ["Focusing", "LensSurface", "Prescription"]
