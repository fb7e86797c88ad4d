"""Russian roulette.

Terminating a path saves its further bounces, and adds variance with the square of what it could still have
found. The two balance when the probability of survival is in proportion to its throughput (Rath et al. 2022).

The usual rule, Mitsuba's, takes the throughput itself. Twice that is slower a sample, but leaves less error
in the same time. Where a guiding field has learnt what there is to find, that decides instead.
"""

from core.device import func
from core.device.language import select
from core.device.math import largest
from core.guiding.field import NOT_LEARNT
from core.integrator.state.context import Bounce
from core.integrator.state.path import TERMINATED, Path
from core.integrator.state.path_state import InteriorState

FIRST_SEGMENT = 3  # Any earlier, the noise outweighs the time that is saved.
SURVIVAL_PER_THROUGHPUT = 2.0
MAX_SURFACE_SURVIVAL = 0.95  # So that paths that lose nothing end too.
# A path may scatter hundreds of times in a cloud. Any toll on each would leave few, with huge weights.
MAX_VOLUME_SURVIVAL = 1.0


@func
def play_roulette(
    path: Path, interior: InteriorState, bounce: Bounce, u: float, learnt: float, max_survival: float
) -> None:
    """Terminates `path` at the depth or at random, and else divides by the survival probability."""
    # Refraction into glass scales the throughput by 1 / eta² only until the path leaves, so that is undone.
    throughput = largest(path.throughput) * path.eta * path.eta
    segments = bounce.segments(interior)
    survival = select(throughput > 0.0, 1.0, 0.0)
    # A path that has only passed through panes may still settle its pixel's alpha, of which no field knows.
    if learnt != NOT_LEARNT and not (bounce.transparent and segments == 0):
        survival *= min(learnt, select(segments >= FIRST_SEGMENT, max_survival, 1.0))
    elif bounce.roulette and segments >= FIRST_SEGMENT:
        survival = min(SURVIVAL_PER_THROUGHPUT * throughput, max_survival)
    if u < survival and segments < bounce.depth + interior.glass_bounces():
        path.throughput /= survival
    else:
        path.id = TERMINATED
