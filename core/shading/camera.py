"""The pinhole and thin-lens camera."""

from core.bvh.ray import Ray
from core.device import Record, func
from core.device.language import vec2, vec3
from core.device.math import HUGE, Matrix, normalize
from core.shading.sampling import in_disk


class ThinLens(Record):
    """A pinhole is a thin lens of radius zero."""

    eye: vec3
    basis: Matrix  # Right, up and forward.
    half_view: vec2  # Half the width and height of the picture, at distance 1.
    radius: float
    focus: float

    @func
    def ray(self, film: vec2, u: vec2) -> Ray:
        """The ray through a point of the film, which runs from (0, 0) at the top left to (1, 1)."""
        through_center = vec3(self.half_view * vec2(2.0 * film.x - 1.0, 1.0 - 2.0 * film.y), 1.0)
        on_lens = vec3(self.radius * in_disk(u), 0.0)
        # All rays through one point of the film meet on the plane of focus.
        direction = normalize(through_center - on_lens / self.focus)
        return Ray(
            self.eye + self.basis.transposed_times(on_lens), self.basis.transposed_times(direction), HUGE
        )
