"""An orthonormal basis around a normal."""

from core.device import func
from core.device.language import vec3
from core.device.math import Matrix


@func
def frame_around(n: vec3) -> Matrix:
    """Build the rotation that takes the unit vector `n` to +z (Duff et al. 2017). Its transpose goes back."""
    sign = 1.0 if n.z >= 0.0 else -1.0
    a = -1.0 / (sign + n.z)
    b = n.x * n.y * a
    return Matrix(
        vec3(1.0 + sign * n.x * n.x * a, sign * b, -sign * n.x), vec3(b, sign + n.y * n.y * a, -n.y), n
    )
