"""How much a stage's animation may ask for. Past a limit, its model is seen only at rest."""

from core.errors import SceneError
from core.formats.limits import Limit

TRIANGLES = Limit(2**25, "triangles in all the frames of the meshes that are read anew")
INSTANCES = Limit(100_000, "animated point instances")
TRANSFORMS = Limit(2**23, "transforms of instances in all its frames")
IMAGE_BYTES = Limit(2**31, "bytes of images in all its frames")
FRAMES = Limit(2**14, "frames in which a prim is read anew")


class UnplayableError(Exception):
    """A valid animation that cannot be played. Its model is refused at any time, and not drawn wrongly."""


def require_playable(limit: Limit, count: int) -> None:
    try:
        limit.check(count)
    except SceneError as error:
        raise UnplayableError(f"it {error}") from error


class Budget:
    """A running total, which raises `UnplayableError` once it is past a limit."""

    def __init__(self, limit: Limit) -> None:
        self._limit = limit
        self._total = 0

    def spend(self, count: int) -> None:
        self._total += count
        if self._total > self._limit.most:
            limit = self._limit
            raise UnplayableError(
                f"it has at least {self._total:,} {limit.unit}; the limit is {limit.most:,}"
            )
