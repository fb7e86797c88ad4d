"""Russian roulette.

Ending a path saves its further bounces, and adds variance with the square of what it could still have
found. The two balance when the chance to survive is in proportion to its brightness (Rath et al. 2022).
"""

from core.device import func
from core.device.language import select
from core.device.math import largest
from core.integrator.state.context import Bounce
from core.integrator.state.queues import ENDED, Path

FIRST_SEGMENT = 3  # Any earlier, the noise outweighs the time that is saved.
SURVIVAL_PER_BRIGHTNESS = 2.0
MAX_SURVIVAL = 0.95  # At a surface, so that paths that lose nothing end too.


@func
def play_roulette(path: Path, segments: int, bounce: Bounce, u: float, max_survival: float) -> None:
    """End the path if it is too long or, by chance, if it is dim."""
    # A path inside glass is dim only until it leaves again, which is not held against it.
    brightness = largest(path.throughput) * path.eta * path.eta
    survival = select(brightness > 0.0, 1.0, 0.0)
    if bounce.roulette and segments >= FIRST_SEGMENT:
        survival = min(SURVIVAL_PER_BRIGHTNESS * brightness, max_survival)
    if u < survival and segments < bounce.depth:
        path.throughput /= survival
    else:
        path.id = ENDED
