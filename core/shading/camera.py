"""The pinhole, thin-lens and orthographic camera."""

from core.bvh.ray import Ray
from core.device import Record, func
from core.device.language import select, vec2, vec3
from core.device.math import HUGE, Matrix, normalize
from core.shading.sampling import in_disk


class ThinLens(Record):
    """A pinhole is a thin lens of radius zero."""

    eye: vec3
    basis: Matrix  # Right, up and forward.
    half_view: vec2  # Half the width and height of the picture, at distance 1.
    radius: float
    focus: float
    orthographic: bool  # Each point of the picture then has a lens of its own, straight behind it.

    @func
    def ray(self, film: vec2, u: vec2) -> Ray:
        """The ray through a point of the film, which runs from (0, 0) at the top left to (1, 1)."""
        on_picture = self.half_view * vec2(2.0 * film.x - 1.0, 1.0 - 2.0 * film.y)
        lens_center = select(self.orthographic, on_picture, 0.0)
        on_lens = self.radius * in_disk(u)
        # All rays through one point of the film meet on the plane of focus.
        direction = normalize(vec3(on_picture - lens_center - on_lens / self.focus, 1.0))
        origin = self.eye + self.basis.transposed_times(vec3(lens_center + on_lens, 0.0))
        return Ray(origin, self.basis.transposed_times(direction), HUGE)
