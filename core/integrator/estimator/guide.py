"""Path guiding at one vertex: learnt densities for its light sample and its direction, and learnt roulette.

Guiding changes only how the samples are drawn, and divides each by its true density. The MIS weights between
light samples, scattered rays and photons stay those of unguided sampling. They still sum to 1, so the image
stays unbiased, and each technique learns just the light that is left to it.
"""

from core.device import Record, Static, func
from core.device.language import static, u32, uvec4, vec3
from core.device.math import BELOW_ONE, TINY, divide, largest
from core.guiding.field import NO_FIELD, NOT_LEARNT, TILES, GuidingField
from core.guiding.histogram import HistogramSample
from core.guiding.log import NO_DIRECTION, NO_LOG, Bins, LoggedVertex, TrainingLog
from core.guiding.partition import ON_FILM, Site
from core.integrator.state.context import ShadeContext
from core.integrator.state.path import Path
from core.integrator.state.wave import Wave
from core.shading.sampling.sampler import to_unit_interval


class Guide(Record):
    """What a wave is guided by. Shading is compiled with it and without, since it costs registers."""

    field: GuidingField
    log: TrainingLog  # Or `NO_LOG`, unless the paths are training.
    is_on: Static[bool]

    @func
    def at(self, site: Site, path: Path, context: ShadeContext) -> "VertexGuide":
        here = VertexGuide(self, site, 0, 0.0, 0.0, NOT_LEARNT, 1.0, Bins(NO_DIRECTION, 0, 0))
        if static(self.is_on):
            here.cell = self.field.partition.cell_at(site)
            here.weight = largest(path.throughput) * importance_of(path.id, context.wave, self.field)
            cell = self.field.cells[here.cell]
            here.share = cell.share
            if context.bounce.roulette:
                here.survival, here.light_survival = cell.survivals(here.weight, context.bounce.index)
        return here


NO_GUIDE = Guide(NO_FIELD, NO_LOG, False)


class VertexGuide(Record):
    """Its methods note what they have sampled. With `NO_GUIDE`, they leave sampling as it is."""

    guide: Guide
    site: Site
    cell: int
    weight: float  # The path's throughput on arrival, times its pixel's importance.
    share: float  # The probability that the direction comes from the field.
    survival: float  # The path's probability, or `NOT_LEARNT`.
    light_survival: float  # That of its light sample.
    bins: Bins

    @func
    def warp_light_sample(self, bits: uvec4) -> tuple[uvec4, float]:
        """Give a light sample's random words, and its weight, which is 0 if roulette has dropped it."""
        weight = 1.0
        if static(self.guide.is_on):
            weight = 0.0
            u = to_unit_interval(bits).z
            if u < self.light_survival:
                choice = self.guide.field.choices.sample(self.cell, _to_bits(u / self.light_survival), u32(0))
                point = self.guide.field.points.sample(self.cell, bits.x, bits.y)
                bits = uvec4(point.x, point.y, choice.x, bits.w)
                weight = 1.0 / (self.light_survival * choice.density * point.density)
                self.bins.choice = choice.bin
                self.bins.point = point.bin
        return bits, weight

    @func
    def propose(self, u: vec3, wide_lobe_share: float) -> tuple[vec3, vec3]:
        """Give a direction from the field. Or else give zero, and random numbers to sample another with.

        The field gets at most `wide_lobe_share` of the samples, since narrow lobes sample better themselves.
        """
        direction = vec3(0.0)
        if static(self.guide.is_on):
            self.share *= wide_lobe_share
            if u.z < self.share:
                direction = self.guide.field.sample_direction(self.cell, _to_bits(u.x), _to_bits(u.y))
            u.z = min(max(u.z - self.share, 0.0) / (1.0 - self.share), BELOW_ONE)
        return direction, u

    @func
    def reweigh(self, wi: vec3, pdf: float, wide_lobe_share: float) -> float:
        """Give the factor on the weight of a direction. `pdf` is its unguided one, or 0 for a delta lobe.

        This is one-sample MIS of the field and the BSDF or phase function, by the balance heuristic.
        """
        factor = 1.0
        if static(self.guide.is_on):
            factor = 1.0 / (1.0 - self.share)
            if wide_lobe_share > 0.0 and pdf > 0.0:
                self.bins.direction = self.guide.field.bin_of(wi)
                guided_pdf = self.guide.field.direction_pdf(self.cell, self.bins.direction)
                factor = pdf / max(self.share * guided_pdf + (1.0 - self.share) * pdf, TINY)
        return factor

    @func
    def log(self, path: int, bounce: int) -> None:
        """A training path notes what it has done here."""
        if static(self.guide.is_on):
            log = self.guide.log
            if log.takes(bounce):
                log.vertices[log.index(path, bounce)] = LoggedVertex.of(self.site, self.bins)
                log.weights[log.index(path, bounce)] = self.weight


@func
def importance_of(path: int, wave: Wave, field: GuidingField) -> float:
    """Noise counts against the brightness of its pixel."""
    on_film = film_site(path, wave).position
    return field.importances[int(on_film.y * TILES) * TILES + int(on_film.x * TILES)]


@func
def sample_camera_distance(path: int, bits: u32, wave: Wave, field: GuidingField) -> HistogramSample:
    """Warp the random word of a camera ray's first flight, towards the parts of a medium that are lit."""
    return field.choices.sample(field.partition.cell_at(film_site(path, wave)), bits, u32(0))


@func
def film_site(path: int, wave: Wave) -> Site:
    index, _ = divide(path, wave.samples)
    column, row = wave.coordinates(wave.pixel(index).pixel)
    return Site(vec3((column + 0.5) / wave.width, (row + 0.5) / wave.height, 0.0), ON_FILM)


@func
def _to_bits(u: float) -> u32:
    return u32(min(u, BELOW_ONE) * 2.0**32)
