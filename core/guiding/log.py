"""What a training path notes at its first vertices, since it learns only at its end what they were worth."""

from core.device import Array, Record, func
from core.device.language import vec2, vec3
from core.device.layout import size_of
from core.guiding.field import CHOICES, DIRECTIONS, POINTS
from core.guiding.partition import Site

LOGGED_BOUNCES = 5
NO_DIRECTION = DIRECTIONS.bins  # In place of the bin of a direction that guiding could not have chosen.


class Bins(Record):
    """Where a vertex's three samples have fallen in its cell's histograms."""

    direction: int
    choice: int
    point: int


class LoggedVertex(Record):
    position: vec3
    packed: int

    @staticmethod
    @func
    def of(site: Site, bins: Bins) -> "LoggedVertex":
        packed = site.facing * (NO_DIRECTION + 1) + bins.direction
        return LoggedVertex(site.position, (packed * CHOICES.bins + bins.choice) * POINTS.bins + bins.point)

    @func
    def site(self) -> Site:
        return Site(self.position, self.packed // (POINTS.bins * CHOICES.bins * (NO_DIRECTION + 1)))

    @func
    def bins(self) -> Bins:
        direction = self.packed // (POINTS.bins * CHOICES.bins) % (NO_DIRECTION + 1)
        return Bins(direction, self.packed // POINTS.bins % CHOICES.bins, self.packed % POINTS.bins)


class TrainingLog(Record):
    """Each array has an element for each path of a wave at each of `LOGGED_BOUNCES`."""

    vertices: Array[LoggedVertex]
    weights: Array[float]  # The throughput on arrival times the pixel's importance, or 0 for no vertex.
    radiances: Array[vec2]  # What the path had found before the vertex's light sample, and after it.
    paths: int

    @staticmethod
    def empty(paths: int) -> "TrainingLog":
        count = paths * LOGGED_BOUNCES
        return TrainingLog(
            Array[LoggedVertex].empty(count), Array[float].zeros(count), Array[vec2].zeros(count), paths
        )

    @func
    def takes(self, bounce: int) -> bool:
        return self.paths > 0 and bounce < LOGGED_BOUNCES

    @func
    def index(self, path: int, bounce: int) -> int:
        return bounce * self.paths + path


NO_LOG = TrainingLog(Array[LoggedVertex](0), Array[float](0), Array[vec2](0), 0)
LOG_BYTES_PER_PATH = LOGGED_BOUNCES * size_of(LoggedVertex, float, vec2)
