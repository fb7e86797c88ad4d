"""Motion blur. Each sample number has one time, at which all of its pixels see the scene.

That time follows from the number and the seed alone, so parts of a render add up to the whole. The scene on
the device is moved there before the sample is traced, and nothing in a kernel knows of time.
"""

from core.scene import Scene

GOLDEN = 0x9E3779B9  # 2³² over the golden ratio. It spreads the seeds.


def shutter_share(number: int, seed: int) -> float:
    """Give a sample's time, from 0 up to 1: the van der Corput sequence, with a rotation by the seed."""
    radical_inverse = int(f"{number % 2**32:032b}"[::-1], 2)
    return (radical_inverse + (seed + 1) * GOLDEN) % 2**32 / 2**32


class Shutter:
    """It keeps the last scene that it gave, since a sample may take many waves."""

    def __init__(self) -> None:
        self._last: tuple[tuple[Scene, int, int], Scene] | None = None

    def seen_by(self, scene: Scene, number: int | None, seed: int) -> Scene:
        """Give the scene at the time of a sample, or with None as the shutter opens."""
        moment = scene.moment
        if number is None or not (moment and moment.shutter):
            self._last = None
            return scene
        if self._last is None or self._last[0] != (scene, number, seed):
            seconds = moment.seconds + shutter_share(number, seed) * moment.shutter
            self._last = (scene, number, seed), scene.at(seconds, moment.animation)
        return self._last[1]
